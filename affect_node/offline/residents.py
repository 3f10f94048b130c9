"""Changing a state folder from the command line. Nodes that run on it follow within a second."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from affect_node.categories import CATEGORIES, category_index
from affect_node.errors import AffectError
from affect_node.face.preprocess import grey_square
from affect_node.face.turning import turned
from affect_node.household.consent import why_withheld
from affect_node.household.status import report_on, upgrade_advice
from affect_node.learning.model import PersonalModel
from affect_node.learning.network import factory_for
from affect_node.learning.observations import Observations
from affect_node.learning.retraining import looks_usual
from affect_node.offline.recordings import find_recordings
from affect_node.residents.distance import ALIKE
from affect_node.residents.enrolment import check_consent, check_likeness, enrolled
from affect_node.residents.names import checked_name
from affect_node.residents.portraits import Portrait, Portraits, one_persons_views
from affect_node.residents.resident import NO_VIEWS
from affect_node.settings import Settings
from affect_node.state import changes
from affect_node.state.database import UnreadableState
from affect_node.state.folder import require_state_folder, start_over
from affect_node.state.keeper import Change, Keeper
from affect_node.state.merging import take_in
from affect_node.state.transaction import Transaction
from affect_node.state.transfer import Export
from affect_node.support.clock import StreamClock
from affect_node.support.progress import note

_LONGEST_CLIP_SECONDS = 60
_MOST_FRAMES, _TURNED_COPIES = 64, 14
_GRIMACES = [CATEGORIES.index(one) for one in ("surprise", "fear", "disgust", "anger")]
_EVENTS_SHOWN = 10


class StateEditor:
    """Each method does all of its job or none, and returns what came of it, in words."""

    def __init__(self, settings: Settings, folder: Path | None = None) -> None:
        self._settings, self._folder = settings, folder or settings.state_folder
        self._factory = factory_for(settings, with_features=True)

    def add(self, name: str, inputs: Sequence[str]) -> str:
        name, portraits = checked_name(name), self._portraits(inputs)
        views = _frontal_views(portraits)
        _account_for(portraits, views, "one face that is turned to the camera, near and well lit")
        template = one_persons_views(views)

        def with_usual(model: PersonalModel) -> PersonalModel:
            parts = [_observed(model, portraits[file]) for file in views]
            calm = [one for one in parts if looks_usual(one)]
            return model.with_usual(Observations.joined(calm)) if calm else model

        def change(state: Transaction) -> str:
            state.save_resident(resident := enrolled(state.roster().gallery, name, template, None))
            if self._factory.source:
                changes.update_model(state, resident, with_usual)
            return changes.remembered(resident)

        return self._opened(writable=True, makes=True).change(change)

    def teach(self, name: str, label: str, inputs: Sequence[str]) -> str:
        category, keeper = category_index(label), self._opened(writable=True)
        gallery = keeper.roster.gallery
        check_consent(gallery, resident := gallery.named(name))
        portraits = self._portraits(inputs)
        _account_for(portraits, {file: one for file, one in portraits.items() if one}, "one face")
        views = _frontal_views(portraits)
        for file, some in views.items():
            chances = self._factory.model.predict(
                [one.crop for one in portraits[file][::5]]
            ).probabilities
            check_likeness(gallery, resident, some, file, chances[:, _GRIMACES].sum(axis=1).mean())

        def with_lessons(model: PersonalModel) -> PersonalModel:
            for lesson in filter(None, portraits.values()):
                model = model.taught_that(category, _observed(model, lesson))
            return model

        def change(state: Transaction) -> str:
            changes.update_model(state, resident, with_lessons)
            # An expression is also a view to be known by.
            new = np.vstack([NO_VIEWS, *views.values()])
            alike = [
                resident.distance_to(one) <= ALIKE or not len(resident.template) for one in new
            ]
            changes.add_views(state, resident.id, new[np.array(alike, bool)])
            return f"learned how {resident.name} looks when {CATEGORIES[category]}"

        return keeper.change(change)

    def unteach(self, name: str, label: str | None) -> str:
        category = category_index(label) if label else None
        return self._delete(partial(changes.unteach, name=name, category=category))

    def rename(self, name: str, new_name: str) -> str:
        return self._delete(partial(changes.rename, name=name, new_name=checked_name(new_name)))

    def exclude(self, name: str) -> str:
        def change(state: Transaction) -> str:
            answer = changes.exclude(state, state.roster().gallery.named(name), NO_VIEWS)
            return f"{answer}; {why_withheld(state.roster().gallery, self._settings)}"

        return self._delete(change)

    def forget(self, name: str) -> str:
        def change(state: Transaction) -> str:
            changes.forget(state, resident := state.roster().gallery.named(name))
            return f"{resident.name} is forgotten"

        return self._delete(change)

    def listing(self) -> list[str]:
        roster = self._opened().roster
        return [_described(one.name, report_on(one, roster)) for one in roster.gallery]

    def export(self, name: str, path: Path) -> str:
        keeper = self._opened()
        if path.resolve().is_relative_to(keeper.folder):
            raise AffectError(f"{path} is inside the state folder, where `forget` would leave it")

        def gathered(state: Transaction) -> Export:
            roster = state.roster()
            resident = roster.gallery.named(name)
            if roster.gallery.opt_out_behind(resident):
                return Export(replace(resident, excluded=True), None, {})
            model = roster.models.get(resident.id)
            return Export(resident, model, state.files_of(model.network) if model else {})

        (export := keeper.look(gathered)).write(path)
        return f"{export.resident.name} is in {path}"

    def import_file(self, path: Path, replacing: bool = False) -> str:
        export = Export.read(path)

        def change(state: Transaction) -> str:
            if export.model:
                state.keep_network(export.model.network, export.network_files)
            return take_in(state, export.resident, export.model, replacing)

        return self._opened(writable=True, makes=True).change(change, deletes=True)

    def history(self) -> list[str]:
        """The versions, and the latest rounds."""
        keeper = self._opened()
        versions, log = keeper.look(Transaction.history)
        lines = [
            f"version {number}: "
            + ("the factory model" if not number else f"learned {created or 'earlier'}")
            + " (in use)" * (number == keeper.roster.version)
            for number, created in versions
        ]
        lines += [
            f"{time} {verdict}, leaving version {version}: {reason}"
            for time, verdict, reason, version in log[-_EVENTS_SHOWN:]
        ]
        advice = upgrade_advice(keeper.roster, keeper.folder)
        return lines + [f"note: {advice}"] * bool(advice)

    def roll_back(self) -> str:
        return self._delete(changes.roll_back)

    def upgrade(self, also: Sequence[str]) -> str:
        return self._delete(partial(changes.upgrade, also=also))

    def erase(self) -> str:
        try:
            return self._delete(changes.erase)
        except UnreadableState:
            start_over(self._folder)
            return self._delete(changes.erase)

    def _delete(self, change: Change[str]) -> str:
        return self._opened(writable=True).change(change, deletes=True)

    def _opened(self, writable: bool = False, makes: bool = False) -> Keeper:
        if not makes:
            require_state_folder(self._folder)
        return Keeper(self._folder, self._factory, writable)

    def _portraits(self, inputs: Sequence[str]) -> dict[str, list[Portrait]]:
        """By file. Of a clip, the first minute."""
        finder, clock = Portraits(self._settings, self._factory.model.config.size), StreamClock()
        portraits: dict[str, list[Portrait]] = defaultdict(list)
        for recording in find_recordings(inputs, False, 1.0, None):
            start = 0.0
            for frame in recording.frames(_refuse):
                clock.advance(frame.header.seconds, frame.arrival)
                start = clock.now if frame.starts_anew else start
                if clock.now - start > _LONGEST_CLIP_SECONDS:
                    note(f"used the first {_LONGEST_CLIP_SECONDS} seconds of {frame.source}")
                    break
                portrait = finder.of_picture(frame.image, clock.now, frame.starts_anew)
                portraits[frame.source] += [portrait] if portrait else []
        return portraits


def _observed(model: PersonalModel, portraits: Sequence[Portrait]) -> Observations:
    """The sides take turns, as when serving. A photograph shows one pose, so turned copies of it
    stand in for the others."""
    size, rng = model.network.model.config.size, np.random.default_rng(0)
    rows = np.linspace(0, len(portraits) - 1, min(len(portraits), _MOST_FRAMES)).astype(int)
    faces = [(grey_square(portraits[row].crop, size), portraits[row].context) for row in rows]
    if len(faces) == 1:
        ((crop, context),) = faces
        faces = faces * 2 + [(turned(crop, rng), context) for _ in range(_TURNED_COPIES)]
    crops, contexts = zip(*faces, strict=True)
    sides = [None if one.profile else turn % 2 == 1 for turn, one in enumerate(contexts)]
    return model.network.observe(crops, contexts, sides)


def _refuse(error: AffectError) -> NoReturn:
    raise error


def _frontal_views(portraits: dict[str, list[Portrait]]) -> dict[str, np.ndarray]:
    views = {
        file: [one.view for one in some if one.view is not None] for file, some in portraits.items()
    }
    return {file: np.stack(some) for file, some in views.items() if some}


def _account_for(files: dict[str, Any], usable: dict[str, Any], wanted: str) -> None:
    if not usable:
        raise AffectError(f"no input shows {wanted}")
    for file in sorted(files.keys() - usable.keys()):
        note(f"passed over {file}: it does not show {wanted}")


def _described(name: str, report: dict[str, Any]) -> str:
    facts = [f"views {report['views']}"]
    if report["excluded"]:
        return f"{name}: excluded; {facts[0]}"
    lessons = ", ".join(f"{label} {count}" for label, count in report["lessons"].items())
    facts += [f"seen {report['seconds_seen'] / 60:.1f} min", f"lessons {lessons or 'none'}"]
    if scores := report["on_lessons"]:
        facts.append(f"{scores['before']:.0%} of them read right before they were taught")
    if report["branches"]:
        facts.append(f"branches for {', '.join(report['branches'])} views")
    if report["withheld_as"]:
        facts.append(f"withheld, since the opt-out {report['withheld_as']} may be the same person")
    return f"{name}: {'; '.join(facts)}"
