"""From sightings to people: each face read, fused with its body and smoothed, and one in focus."""

from collections import defaultdict
from collections.abc import Container

from affect_node.categories import CATEGORIES, UNCERTAIN
from affect_node.errors import AffectError
from affect_node.face.runtime import FacePrediction
from affect_node.fusion import Affect, Smoother, fuse
from affect_node.learning.learner import Learner
from affect_node.learning.live import LiveModel
from affect_node.record import Body, Face, Person, Result, figure
from affect_node.scene import Sighting
from affect_node.scene.body import TrackedBody

_FOCUS_HYSTERESIS = 1.25  # how much wider a face must be to take the focus


class People:
    def __init__(self, source: Learner | LiveModel) -> None:
        """A learner supplies its newest model for each frame, and is shown the faces."""
        self._source = source
        self._smoothers: defaultdict[str, Smoother] = defaultdict(Smoother)
        self._aliases: dict[str, set[str]] = {}
        self._excluded: set[str] = set()
        self.focus: str | None = None

    @property
    def live(self) -> LiveModel:
        return self._source.live if isinstance(self._source, Learner) else self._source

    def read(self, sightings: list[Sighting], now: float, width: int, height: int) -> Result:
        self._aliases |= {seen.id: seen.ids for seen in sightings}
        sightings = [seen for seen in sightings if self._excluded.isdisjoint(seen.ids)]
        crops = {seen.id: seen.crop for seen in sightings if seen.crop is not None}
        live = self.live
        prediction = live.model.predict(list(crops.values()))
        if isinstance(self._source, Learner):
            self._source.observe(crops, prediction, now)
        faces = dict(zip(crops, _faces(prediction), strict=True))
        people = [self._person(seen, faces.get(seen.id), now) for seen in sightings]
        in_focus = max(people, key=self._claim_to_focus, default=None)
        self.focus = in_focus.id if in_focus else None
        return Result(width, height, live.version, self.focus, people)

    def keep_only(self, ids: Container[str]) -> None:
        """Forget everyone whose track has ended."""
        for name in [name for name in self._aliases if name not in ids]:
            del self._aliases[name]
            self._smoothers.pop(name, None)
        self._excluded = {name for name in self._excluded if name in ids}
        if self.focus not in self._smoothers:
            self.focus = None

    def exclude(self, name: str) -> None:
        """Stop reporting a person for as long as their track lasts, and drop their samples."""
        had_samples = isinstance(self._source, Learner) and self._source.forget(name)
        if name in self._aliases:
            self._excluded |= self._aliases[name]
        elif not had_samples:
            raise AffectError(f"nobody has the id {name!r}")

    def _person(self, seen: Sighting, reading: tuple[Affect, Face] | None, now: float) -> Person:
        face_affect, face = reading or (None, None)
        body_affect, body = _body(seen.body)
        smoother = self._smoothers[seen.id]
        smoother.update(fuse(face_affect, body_affect), now)
        affect = smoother.affect
        return Person(
            seen.id,
            seen.box,
            smoother.emotion,
            *_figures(smoother.confidence, affect),
            dict(zip(CATEGORIES, map(figure, affect.probabilities), strict=True)),
            face,
            body,
            seen.body.posture if seen.body else None,
            seen.face_is_tracked,
        )

    def _claim_to_focus(self, person: Person) -> float:
        return max(person.box[2:]) * (_FOCUS_HYSTERESIS if person.id == self.focus else 1)


def _faces(prediction: FacePrediction) -> list[tuple[Affect, Face]]:
    affects = map(Affect, prediction.probabilities, prediction.valence, prediction.arousal)
    return [
        (affect, Face(affect.emotion, *_figures(affect.confidence, affect), figure(disagreement)))
        for affect, disagreement in zip(affects, prediction.disagreement, strict=True)
    ]


def _body(tracked: TrackedBody | None) -> tuple[Affect | None, Body | None]:
    if not (tracked and (estimate := tracked.estimate)):
        return None, None
    body = Body(
        estimate.affect,
        figure(estimate.affect_confidence),
        estimate.action,
        figure(estimate.action_confidence),
    )
    if estimate.affect == UNCERTAIN:
        return None, body
    return Affect.from_probabilities(estimate.probabilities), body


def _figures(confidence: float, affect: Affect) -> tuple[float, float, float]:
    return figure(confidence), figure(affect.valence), figure(affect.arousal)
