"""Frame in, people out: the one path that the node, the command line and the benchmarks share."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from affect_node.body.interactions.model import InteractionModel
from affect_node.body.interactions.pairs import Pairs
from affect_node.body.runtime import BodyModel
from affect_node.body.skeleton import Skeleton
from affect_node.errors import AffectError
from affect_node.estimation.focus import choose_focus
from affect_node.estimation.mood import level_of
from affect_node.household import Household
from affect_node.household.consent import Standing
from affect_node.household.track import Track
from affect_node.record import Event, Person, Result
from affect_node.scene import Scene
from affect_node.scene.faces import TrackedFace
from affect_node.scene.sighting import Sighting
from affect_node.scene.view import Reports, View
from affect_node.settings import Settings, folder_named
from affect_node.support.clock import StreamClock
from affect_node.support.images import checked_image
from affect_node.vision.lens import Lens
from affect_node.vision.tracker import random_names


class Perceiver:
    """Follows the people in one camera's frames. Use it from one thread at a time."""

    def __init__(
        self,
        settings: Settings | None = None,
        household: Household | None = None,
        seed: int | None = None,
    ) -> None:
        """By default it does not learn, and reads `learning.state_dir` only if that is set.

        A `seed` makes the ids repeat.
        """
        settings = settings or Settings()
        self.household = household or Household(settings, folder_named(settings.learning_state_dir))
        self.clock = StreamClock()
        self._scene = Scene(settings, self.household.factory.model.config.size, random_names(seed))
        self._body_model = None
        if settings.body_source != "none":
            self._body_model = BodyModel.load(folder_named(settings.body_model), settings.threads)
        self._size = 0, 0
        self._pairs = _pairs(settings)

    def process(
        self,
        image: np.ndarray | None,
        stamp: float,
        arrival: float | None = None,
        reports: Reports | None = None,
        lens: Lens | None = None,
        hurried: bool = False,
    ) -> Result:
        """Read a BGR or grey frame that was taken at `stamp` seconds.

        Times of `arrival`, on any clock, stand in for stamps that do not advance. `reports` serve
        the sources other than `camera`, and with them the image may be None. Without a `lens`, a
        nominal one serves. When `hurried`, people are looked at less often.
        """
        household, scene = self.household, self._scene
        pixels = None if reports and image is None else _bgr(image)
        view = View(pixels, reports or Reports(), lens, household.focus, hurried)
        follows_on = self.clock.advance(stamp, arrival)
        if view.size != self._size:
            scene.reset()
        elif not follows_on:
            scene.interrupt()
        self._size, now = view.size, self.clock.now
        tracks = household.follow(scene.observe(view, now), scene.ids, view, scene.split, now)
        read = [track for track in tracks if track.standing.is_read]
        due = [one for one in read if one.seen.face and one.faces.is_due(one.seen.face, now)]
        household.learner.read(due, household.roster, now, stamp, both_sides=False)
        result = _result(household, tracks, view.size, view.lens, self._body_model)
        if self._pairs:
            return replace(result, interactions=self._pairs.update(_flat_skeletons(read), now))
        return result

    def apply(self, settings: Settings) -> None:
        """Take the settings that can change while running."""
        if settings.body_interactions != bool(self._pairs):
            self._pairs = _pairs(settings)
        self._scene.apply(settings)
        self.household.apply(settings)

    def interrupt(self) -> None:
        """The camera fell silent. Whoever is there when it resumes may keep their id."""
        self._scene.interrupt()
        self.household.focus, self.household.is_watching = None, False

    def reset(self) -> None:
        """End every track: the next frame is unrelated to those before."""
        self._scene.reset()
        self.household.end(list(self.household.tracks.values()))
        self.household.focus = None
        if self._pairs:
            self._pairs.reset()


class CropPerceiver:
    """The same for tight face crops, which all show one person until the next `reset`."""

    def __init__(self, household: Household, seed: int | None = None) -> None:
        if reason := household.why_withheld:
            raise AffectError(f"--crops recognises nobody, and {reason}: analyse whole pictures")
        self.household = household
        self.clock = StreamClock()
        self._names = random_names(seed)
        self.reset()

    def process(self, image: np.ndarray, stamp: float, arrival: float | None = None) -> Result:
        height, width = checked_image(image).shape[:2]
        self.clock.advance(stamp, arrival)
        household, now = self.household, self.clock.now
        seen = Sighting(self._name, (0, 0, width, height), TrackedFace(None, image))
        tracks = household.follow([seen], [seen.id], View(None, Reports()), lambda one: one, now)
        read = [track for track in tracks if track.standing.is_read]
        household.learner.read(read, household.roster, now, stamp, both_sides=True)
        return _result(household, tracks, (width, height), None, None)

    def reset(self) -> None:
        self._name = next(self._names)


def _result(
    household: Household,
    tracks: Sequence[Track],
    size: tuple[int, int],
    lens: Lens | None,
    body_model: BodyModel | None,
) -> Result:
    now, settings = household.now, household.settings
    people = {
        one.id: one.estimator.update(one.seen, one.evidence(body_model, now), lens, now, settings)
        for one in tracks
        if one.standing.is_read
    }
    attending = {one.id for one in tracks if one.estimator.attention.attending}
    household.focus = choose_focus(people.values(), attending, household.focus)
    blanked = [
        one.seen.outline(has_opted_out=one.standing is Standing.OPTED_OUT)
        for one in tracks
        if one.id not in people
    ]
    version, events = household.roster.version, _events(household, people, attending)
    return Result(*size, version, household.focus, list(people.values()), [], events, blanked)


def _events(household: Household, people: dict[str, Person], attending: set[str]) -> list[Event]:
    events, now = household.take_events(), household.now
    for track in household.tracks.values():
        if person := people.get(track.id):
            mood = level_of(person.mood, household.settings)
            events += track.announcer.seen(person, track.id in attending, mood, now)
        elif track.standing is not Standing.OPTED_OUT:
            events += track.announcer.missed(now, for_good=False)
    # An id has left, and not the resident, if they are here under another.
    here = {person.name for person in people.values()}
    return [
        replace(one, name=None) if one.event == "left" and one.name in here else one
        for one in events
    ]


def _pairs(settings: Settings) -> Pairs | None:
    if not settings.body_interactions:
        return None
    return Pairs(InteractionModel(folder_named(settings.body_interaction_model), settings.threads))


def _flat_skeletons(tracks: Sequence[Track]) -> dict[str, Skeleton]:
    postures = {one.id: one.seen.posture for one in tracks if one.seen.posture}
    return {name: one.keypoints if one.solid else one.skeleton for name, one in postures.items()}


def _bgr(image: object) -> np.ndarray:
    pixels = np.ascontiguousarray(checked_image(image))
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR) if pixels.ndim == 2 else pixels
