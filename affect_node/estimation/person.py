"""One person's estimate, frame by frame."""

from collections.abc import Sequence
from typing import Any

from affect_node.categories import CATEGORIES, UNCERTAIN
from affect_node.estimation.attention import Attention
from affect_node.estimation.evidence import Evidence
from affect_node.estimation.filter import Filter
from affect_node.estimation.fusion import fuse
from affect_node.estimation.mood import MoodMeter
from affect_node.estimation.position import Locator
from affect_node.record import Person, figure
from affect_node.scene.sighting import Sighting
from affect_node.settings import Settings
from affect_node.vision.lens import Lens


class Estimator:
    def __init__(self, first: Sighting, now: float) -> None:
        self.attention, self.mood = Attention(first.face), MoodMeter(now)
        self._filter, self._locator = Filter(), Locator()
        self._time = now - 0.05  # the first frame must count for some time too

    def update(
        self,
        seen: Sighting,
        evidence: Sequence[Evidence],
        lens: Lens | None,
        now: float,
        settings: Settings,
    ) -> Person:
        elapsed, self._time = now - self._time, now
        fields: dict[str, Any] = {one.modality: one.report for one in evidence}
        if (face := seen.face) and face.in_sight:
            fields["crop"] = lambda: face.crop
        if face and face.cues:
            cues = ("head", "speaking", "eyes_closed", "landmarks")
            fields |= {name: getattr(face.cues, name) for name in cues}
        self._filter.update(fuse(evidence), elapsed, fields.get("speaking", False))
        self.attention.update(face, now, elapsed)
        affect = self._filter.affect
        if "face" in fields and self._filter.emotion != UNCERTAIN:
            # At most a second, so that one frame cannot speak for a whole absence.
            self.mood.update(affect, min(elapsed, 1), now, settings)
        person = Person(
            seen.id,
            seen.box,
            self._filter.emotion,
            figure(self._filter.confidence),
            figure(affect.valence),
            figure(affect.arousal),
            dict(zip(CATEGORIES, affect.probabilities.round(5).tolist(), strict=True)),
            name=seen.name,
            is_picture=bool(face and face.is_picture),
            position=self._locator.locate(seen, lens, elapsed) if lens else None,
            attention=figure(self.attention.level),
            mood=self.mood.at(now, settings),
            posture=seen.posture,
            face_is_tracked=bool(face),
            **fields,
        )
        if seen.may_be_still and face and face.cues and face.cues.may_speak:
            self._filter = Filter()  # if frames follow, that open mouth may have been speech
        return person
