"""Whom the robot knows and what it has learned of them: a state folder's contents, at work."""

import os
from collections.abc import Container, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from affect_node.errors import AffectError
from affect_node.face.reader import FaceSample
from affect_node.face.runtime import FacePrediction
from affect_node.learning.learner import Learner
from affect_node.learning.store import Store
from affect_node.residents.face_naming import FaceNaming
from affect_node.residents.names import checked_name
from affect_node.residents.naming import Naming
from affect_node.residents.register import Register
from affect_node.residents.reported_naming import ReportedNaming
from affect_node.scene.sighting import Sighting
from affect_node.scene.view import View
from affect_node.settings import Settings


class Household:
    """Use it from one thread at a time. A request returns what came of it, in words."""

    def __init__(
        self,
        settings: Settings,
        folder: Path | None = None,
        learn: bool = False,
        live: bool = False,
    ) -> None:
        """Without a folder, the factory model answers alone. Without `learn`, nothing is stored.

        When `live`, frames do not wait for recognition, so results are not repeatable.
        """
        with ExitStack() as held:
            store = Store(folder, learn, not settings.learning_enabled) if folder else None
            if store:
                held.callback(store.close)
            self._writable = bool(store and store.writable)
            self.register = Register(folder or Path(os.devnull))
            if self._writable:
                self.register.sweep()
            self._learner = Learner(settings, store, self.register, learn)
            held.callback(self._learner.close)
            self._naming = held.enter_context(closing(self._naming_for(settings, live)))
            for resident in self.register:
                if resident.excluded:
                    self._naming.check_recognisable(resident)
            self.close = held.pop_all().close
        self.learner = self._learner if folder and learn else None
        self._aliases: dict[str, set[str]] = {}
        self._admitted: dict[str, str | None] = {}  # the latest frame's names, by id
        self._barred: set[str] = set()  # ids that were excluded, but not yet as a resident's

    @property
    def crop_size(self) -> int:
        return self._learner.crop_size

    @property
    def model_version(self) -> int:
        return self._learner.model_version

    @property
    def state(self) -> str:
        return self._learner.state

    @property
    def problem(self) -> str:
        """What is wrong, if anything, for whoever looks after the robot."""
        return self.register.problem or self._learner.problem

    def status(self) -> dict[str, Any]:
        """The learner's, with each resident's template and opt-out."""
        status = self._learner.status()
        residents = {
            one.name: {"excluded": one.excluded, "views": len(one.views)}
            | status["residents"].get(one.name, {})
            for one in self.register
        }
        return status | {"residents": residents}

    def admit(self, sightings: Sequence[Sighting], view: View, now: float) -> list[Sighting]:
        """Those who may be read and reported, each with their name if they are a resident."""
        self._aliases |= {seen.id: seen.ids for seen in sightings}
        names = self._naming.admit(sightings, view, now)
        for seen in sightings:
            if not self._barred.isdisjoint(seen.ids):
                names.pop(seen.id, None)
                with suppress(AffectError, OSError):  # they stay barred, and it is tried again
                    self._register_opt_out(seen.id)
            elif seen.id not in names and self._admitted.get(seen.id, "") is None:
                self._learner.drop(seen.id)  # the stranger may have been someone who opted out
        self._admitted = names
        return [
            replace(seen, name=name) if (name := names[seen.id]) else seen
            for seen in sightings
            if seen.id in names
        ]

    def read(self, samples: Sequence[FaceSample], now: float) -> FacePrediction:
        return self._learner.read(list(map(self._as_resident, samples)), now)

    def keep_only(self, ids: Container[str]) -> None:
        """Forget every track that has ended."""
        self._aliases = {track: both for track, both in self._aliases.items() if track in ids}
        self._barred = {track for track in self._barred if track in ids}
        self._naming.keep_only(ids)
        self._learner.keep_only(ids)

    def remember(self, track: str, name: str) -> str:
        name = checked_name(name)
        self._learner.require_writable()
        if name in self.register and self.register[name].excluded:
            raise AffectError(f"{name} has opted out: forget them first")
        enrolment = self._naming.remember(self._track_of(track), name)
        if enrolment.former_name:
            self._learner.rename(enrolment.former_name, enrolment.resident.name)
        return str(enrolment)

    def teach(self, who: str, label: str) -> str:
        """`who` is an id or a name."""
        track = self._track_of(who)
        category = self._learner.check_lesson(track, label)
        self._learner.require_writable()
        name = self._naming.pupil(track).name
        self._learner.teach(track, name, label)
        return f"learned how {name} looks when {category}"

    def exclude(self, who: str) -> str:
        """Stop reporting a person, by id or by name, and drop what was learned of them."""
        if who not in self._aliases and who in self.register:
            return self._exclude_resident(self.register[who].name)
        track = next(iter(self._tracks_of(who)), who)
        had_samples = self._learner.drop(track)
        if track not in self._aliases:
            if had_samples:
                return "they have left, so cannot be known again, but their samples are dropped"
            raise AffectError(f"nobody has the id or name {who!r}")
        self._barred |= self._aliases[track]
        self._admitted.pop(track, None)
        return self._register_opt_out(track) or (
            f"{track} is not reported while their track lasts: it lasts longer only once they can "
            "be recognised, and the state folder written"
        )

    def forget(self, name: str) -> str:
        """Remove all that is held of a resident, an opt-out too."""
        name = self.register[name].name
        self._learner.require_writable()
        for track in self._tracks_of(name):
            self._learner.drop(track)
            self._barred -= self._aliases[track]
        self._learner.forget(name)
        self.register.forget(name)
        self._naming.refresh()
        return "forgotten"

    def erase(self) -> None:
        self._learner.require_writable()
        self._learner.erase()
        self.register.erase()
        self._barred.clear()
        self._naming.drop_pictures()
        self._naming.refresh()

    def tick(self, now: float) -> None:
        """Let the owner's clock advance, which starts a round if one is due."""
        self._learner.tick(now)

    def finish_round(self, now: float) -> str:
        """For recordings, which wait for a round that is due. Says how it went, if any."""
        rounds = self._learner.rounds
        self._learner.tick(now)
        self._learner.wait()
        last = self._learner.last_round if self._learner.rounds > rounds else None
        return f"round {self._learner.rounds} {last.verdict}: {last.reason}" if last else ""

    def apply(self, settings: Settings) -> None:
        """Take the settings that can change while running."""
        self._learner.apply(settings)

    def interrupt(self) -> None:
        """The camera fell silent."""
        self._learner.interrupt()

    def forget_faces(self) -> None:
        """Drop every picture that is held in memory."""
        self._learner.forget_faces()
        self._naming.drop_pictures()

    def _as_resident(self, sample: FaceSample) -> FaceSample:
        """A person manager names strangers too, and nothing is kept of them."""
        name = sample.name or self._naming.presumed_name(sample.track)
        name = name if name and name in self.register else None
        return sample if name == sample.name else replace(sample, name=name)

    def _naming_for(self, settings: Settings, live: bool) -> Naming:
        if settings.residents_source == "ros4hri":
            return ReportedNaming(self.register)
        return FaceNaming(self.register, settings.models_folder, self._writable, live)

    def _tracks_of(self, who: str) -> list[str]:
        """An id comes before a name. One who is being reported comes before one who is not."""
        if who in self._aliases:
            return [who]
        name = self.register[who].name if who in self.register else who
        tracks = [track for track in self._aliases if self._naming.name_of(track) == name]
        return sorted(tracks, key=lambda track: track not in self._admitted)

    def _track_of(self, who: str) -> str:
        tracks = [track for track in self._tracks_of(who) if track in self._admitted]
        if not tracks:
            raise AffectError(f"nobody in view has the id or name {who!r}")
        return tracks[0]

    def _register_opt_out(self, track: str) -> str:
        """Make a barred track's opt-out last, if it can be known again. Empty if not."""
        if not self._writable or not (resident := self._naming.opting_out(track)):
            return ""
        outcome = self._exclude_resident(resident.name)
        self._barred -= self._aliases[track]
        return outcome

    def _exclude_resident(self, name: str) -> str:
        self._learner.require_writable()
        self._naming.check_recognisable(self.register[name])
        for track in self._tracks_of(name):
            self._admitted.pop(track, None)
        self._learner.forget(name)
        self.register.exclude(name)
        self._naming.refresh()
        return f"{name} is not reported until they are forgotten"
