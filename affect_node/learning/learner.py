"""Learning as its owner sees it: read faces, take lessons, and start rounds when they are due."""

import logging
import math
from collections.abc import Container, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from affect_node.categories import CATEGORIES, category_named
from affect_node.errors import AffectError
from affect_node.face.reader import FaceSample
from affect_node.face.runtime import FacePrediction
from affect_node.learning.backbone import Backbones
from affect_node.learning.camera.trunk import CameraTrainer
from affect_node.learning.memory import Memory
from affect_node.learning.profiles import Profiles
from affect_node.learning.reader import AdaptedReader
from affect_node.learning.rounds import Rounds, Verdict
from affect_node.learning.schedule import Schedule
from affect_node.learning.store import Store
from affect_node.learning.upkeep import Upkeep
from affect_node.learning.version import Version
from affect_node.residents.register import Register
from affect_node.settings import Settings

_KEEP_SECONDS = 3600.0
_log = logging.getLogger(__name__)


class Learner:
    """Call it from one thread at a time. A round runs beside that thread, and never blocks it."""

    def __init__(
        self,
        settings: Settings,
        store: Store | None = None,
        register: Register | None = None,
        learn: bool = False,
    ) -> None:
        """Without a store, the factory model answers alone. Without `learn`, what was learned is
        used, and only a lesson from `teach_faces` adds to it."""
        self._store, self._learn = store, learn and bool(store and store.writable)
        self._backbones = Backbones(settings, store.shelf if store else None)
        self._upkeep = None
        if store:
            register = Register(store.folder) if register is None else register
            self._upkeep = Upkeep(
                store, self._backbones, Profiles(store, register, self._backbones)
            )
        self._reader = AdaptedReader(self._backbones, self._profiles if store else None, Version())
        self._memory, self._camera = Memory(), CameraTrainer(self._backbones.factory)
        self._schedule = Schedule(store.state.rounds if store else 0)
        self._advice = self._unfit = ""
        if self._learn:
            try:
                self._backbones.get(self._backbones.factory_key)
            except AffectError as error:
                self._learn, self._unfit = False, str(error)
        self._load_version()
        self.apply(settings)

    @property
    def model_version(self) -> int:
        return self._reader.version.number

    @property
    def rounds(self) -> int:
        return self._schedule.rounds

    @property
    def last_round(self) -> Verdict | None:
        return self._schedule.last_round

    @property
    def factory_folder(self) -> Path:
        return self._backbones.factory.folder

    @property
    def crop_size(self) -> int:
        return self._reader.plain.config.size

    @property
    def state(self) -> str:
        if self._schedule.is_running:
            return "training"
        return "idle" if self._enabled else "off"

    @property
    def problem(self) -> str:
        """What is wrong, if anything, for whoever looks after the robot."""
        if self.last_round and self.last_round.verdict == "failed":
            return self.last_round.reason
        damage = (self._store.problem or self._profiles.problem) if self._store else ""
        return "; ".join(filter(None, (self._unfit, damage, self._advice)))

    def status(self) -> dict[str, Any]:
        return {
            "state": self.state,
            "rounds": self.rounds,
            "model_version": self.model_version,
            "memory": self._memory.counts(),
            "last_round": self.last_round.model_dump() if self.last_round else None,
            "residents": {name: self.report(name) for name in self._names()},
        }

    def report(self, name: str) -> dict[str, Any]:
        return self._profiles.report(name)

    def apply(self, settings: Settings) -> None:
        """Take the settings that can change while running."""
        self._enabled = self._learn and settings.learning_enabled
        self._period = settings.learning_period
        if not self._enabled:
            self.forget_faces()

    def read(self, samples: Sequence[FaceSample], now: float) -> FacePrediction:
        if not self._enabled:
            return self._reader.read(samples, now, None)
        self._memory.advance(now)
        return self._reader.read(samples, now, self._memory)

    def predict(self, crops: Sequence[np.ndarray] | np.ndarray) -> FacePrediction:
        """As for strangers, and learning nothing."""
        return self._reader.read([FaceSample("", crop) for crop in crops], 0, None)

    def keep_only(self, ids: Container[str]) -> None:
        """Every other track has ended."""
        self._reader.keep_only(ids)
        self._memory.end_all_but(ids)

    def interrupt(self) -> None:
        """The camera fell silent, so no view is recent any more."""
        self._memory.advance(math.inf)

    def check_lesson(self, track: str, label: str) -> str:
        """The category, if `teach` would accept it."""
        if not self._enabled:
            raise AffectError(self._unfit or "learning is off")
        category = _category(label)
        if not self._memory.recent(track):
            raise AffectError(
                f"no live face with the id {track!r} was seen in the last two seconds"
            )
        return category

    def teach(self, track: str, name: str, label: str) -> None:
        """The track's last two seconds show that category."""
        self.teach_faces(name, self.check_lesson(track, label), self._memory.recent(track))

    def teach_faces(self, name: str, label: str, samples: Sequence[FaceSample]) -> None:
        """One lesson. It is on disk and in effect when this returns."""
        category = CATEGORIES.index(_category(label))
        self.require_writable()
        if not (backbone := self._reader.backbone_of(name)):
            raise AffectError(self._profiles.problem)
        if not samples:
            raise AffectError("there is no face to learn from")
        self._profiles.teach(name, category, samples, backbone)

    def export_profile(self, name: str) -> dict[str, bytes]:
        return self._profiles.exported(name)

    def import_profile(self, name: str, parts: Mapping[str, bytes]) -> None:
        self.require_writable()
        self._profiles.take_in(name, parts)

    def rename(self, old: str, new: str) -> None:
        """After the register has."""
        self._schedule.cancel()
        self._memory.drop(lambda _, name: name == old)
        self._profiles.rename(old, new)

    def drop(self, track: str) -> bool:
        """Drop a track's faces, and any round that has them. Says whether there were any."""
        self._reader.drop(track)
        if remembered := self._memory.drop(lambda own, _: own == track):
            self._schedule.cancel()
            self._reader.household = self._reader.version.baseline
        return remembered

    def forget(self, name: str) -> None:
        """All that is held of a resident outside their own folder, which the register removes."""
        upkeep = self.require_writable()
        self._schedule.cancel()
        self._memory.drop(lambda _, own: own in (name, None))
        upkeep.drop_shared()
        self._camera = CameraTrainer(self._backbones.factory)  # which may try again at once
        upkeep.profiles.unload(name)
        self._load_version()

    def forget_faces(self) -> None:
        """Drop every picture that is held in memory."""
        self._schedule.cancel()
        self._memory, self._schedule.period_start = Memory(), None
        self._reader.keep_only(())

    def tick(self, now: float) -> None:
        """Let the owner's clock advance: old faces expire, and a round starts if one is due."""
        if not self._enabled:
            return
        self._memory.now = now
        self._memory.expire(before=now - max(_KEEP_SECONDS, 2 * self._period))
        self._memory.keeps_strangers = not self._names()
        if self._schedule.is_due(now, self._period) and not self._obstacle():
            self._start_round()

    def retrain(self) -> None:
        """Start a round now."""
        self._memory.cut_all()
        if obstacle := self._obstacle():
            raise AffectError(obstacle)
        self._start_round()

    def wait(self) -> None:
        self._schedule.wait()

    def roll_back(self) -> None:
        """Go back one version, and empty the memory, which would only teach the same again."""
        self._schedule.cancel()
        self.require_writable().roll_back()
        self.forget_faces()
        self._load_version()

    def upgrade(self, also: Sequence[str] = ()) -> list[str]:
        """See `Upkeep.upgrade`."""
        self.forget_faces()
        staying = self.require_writable().upgrade(also)
        self._load_version()
        return staying

    def erase(self) -> None:
        """The versions and the networks. The register removes the residents."""
        upkeep = self.require_writable()
        self.forget_faces()
        upkeep.store.erase()
        upkeep.profiles.unload()
        self._reader.version = Version()
        self._reader.household = self._reader.version.baseline
        self._schedule, self._advice = Schedule(0), ""

    def require_writable(self) -> Upkeep:
        if not (self._upkeep and self._upkeep.store.writable):
            raise AffectError("the state folder is read-only: set learning.state_dir to another")
        return self._upkeep

    def close(self) -> None:
        self.forget_faces()
        if self._store and self._store.writable:
            try:
                self._profiles.save_seen(everything=True)
            except (AffectError, OSError) as error:
                _log.warning("the residents' latest baselines could not be saved: %s", error)

    @property
    def _profiles(self) -> Profiles:
        assert self._upkeep
        return self._upkeep.profiles

    def _names(self) -> list[str]:
        return self._profiles.names() if self._upkeep else []

    def _load_version(self) -> None:
        if upkeep := self._upkeep:
            version = Version.load(upkeep.store, upkeep.store.last_good(), self._backbones)
            self._reader.version, self._reader.household = version, version.baseline
            self._advice = upkeep.advice()

    def _due(self) -> list[str | None]:
        """Shared branches are only for a home in which nobody is named."""
        names: Sequence[str | None] = self._names() or [None]
        return [name for name in names if name in self._memory.news]

    def _obstacle(self) -> str:
        if not self._enabled:
            return "learning is off"
        if self._reader.version.whole_model:
            return self._advice
        if self.state == "training":
            return "a round is already running"
        return "" if self._due() else "there is nothing new to learn from"

    def _start_round(self) -> None:
        assert self._store
        rounds = Rounds(self._store, self._backbones, self._profiles, self._reader, self._camera)
        memory, names = self._memory, self._due()
        memory.news = set()
        work = partial(rounds.run, list(memory.takes), names)
        # What a round leaves undone is tried again after a period.
        self._schedule.start(memory.now, work, lambda: memory.news.update(names))


def _category(label: str) -> str:
    if not (category := category_named(label)):
        raise AffectError(f"{label!r} is none of {', '.join(CATEGORIES)}")
    return category
