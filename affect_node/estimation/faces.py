"""Evidence from faces. Expressions do not change thirty times a second, so faces take turns."""

import math
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from affect_node.estimation.affect import NO_OPINION, Affect
from affect_node.estimation.evidence import Evidence
from affect_node.estimation.quality import pace, picture_quality, pose_quality
from affect_node.estimation.sensitivity import sensitised
from affect_node.estimation.speech import without_speech
from affect_node.face.reader import FaceReader, FaceSample
from affect_node.face.runtime import FacePrediction
from affect_node.record import Face, figure
from affect_node.scene.faces import TrackedFace
from affect_node.scene.sighting import Sighting
from affect_node.vision.cues import Cues

_OLDEST_SECONDS = 0.15
_CLOSEST_SECONDS = 0.09
_BOTH_SIDES_SECONDS = 0.19  # readings further apart are not averaged by the smoothing


@dataclass
class _Latest:
    evidence: Evidence | None = None
    mirrored: bool = False
    cues: Cues | None = None

    def age(self, now: float) -> float:
        return now - self.evidence.time if self.evidence else math.inf


class FaceModality:
    def __init__(self, reader: FaceReader, every_frame: bool = False) -> None:
        self._reader, self._every_frame = reader, every_frame
        self._watched: defaultdict[str, _Latest] = defaultdict(_Latest)

    def read(self, sightings: Sequence[Sighting], now: float) -> dict[str, Evidence]:
        due = [
            (seen, seen.face, self._sample(seen, seen.face, seen.face.crop, now))
            for seen in sightings
            if seen.face
            and self._is_due(self._watched[seen.id], seen.face, now)
            and seen.face.crop is not None
        ]
        if due:
            prediction = self._reader.read([sample for *_, sample in due], now)
            for row, (seen, face, sample) in enumerate(due):
                watched = self._watched[sample.track]
                watched.evidence = _evidence(face, sample, prediction, row, seen.may_be_still, now)
                watched.mirrored, watched.cues = bool(sample.mirrored), face.cues
        latest = {seen.id: self._watched[seen.id].evidence for seen in sightings}
        return {
            name: one for name, one in latest.items() if one and now - one.time <= _OLDEST_SECONDS
        }

    def keep_only(self, ids: Container[str]) -> None:
        for name in [name for name in self._watched if name not in ids]:
            del self._watched[name]

    def _is_due(self, watched: _Latest, face: TrackedFace, now: float) -> bool:
        """With each new mesh, so that the lips are known for the very picture that is read."""
        interval = _OLDEST_SECONDS if face.cues is watched.cues else _CLOSEST_SECONDS
        return self._every_frame or watched.age(now) > interval

    def _sample(
        self, seen: Sighting, face: TrackedFace, crop: np.ndarray, now: float
    ) -> FaceSample:
        watched = self._watched[seen.id]
        both_sides = self._every_frame or watched.age(now) > _BOTH_SIDES_SECONDS
        return FaceSample(
            seen.id,
            crop,
            seen.name,
            picture_quality(face, crop),
            face.cues.head if face.cues else None,
            bool(face.cues and face.cues.speaking),
            face.is_picture,
            None if both_sides else not watched.mirrored,
            pose_quality(face),
        )


def _evidence(
    face: TrackedFace,
    sample: FaceSample,
    prediction: FacePrediction,
    row: int,
    may_be_still: bool,
    now: float,
) -> Evidence:
    affect = Affect(prediction.probabilities[row], prediction.valence[row], prediction.arousal[row])
    # A resident's own branches may have learned to read them from the side.
    clearness = sample.quality * max(sample.facing, prediction.familiar[row])
    affect = sensitised(affect, face.cues).towards(affect, prediction.adapted[row])
    # A still is answered as it looks. If more frames follow after all, they outweigh it at once.
    is_provisional = may_be_still and face.cues and face.cues.may_speak
    if not is_provisional:
        affect = without_speech(affect, face.cues).towards(affect, prediction.knows_speech[row])
    affect = NO_OPINION.towards(affect, clearness)
    figures = affect.confidence, affect.valence, affect.arousal, prediction.disagreement[row]
    report = Face(affect.emotion, *map(figure, figures))
    quality = clearness * prediction.trust[row]
    own_pace = 0.0 if is_provisional else pace(face.cues)
    return Evidence("face", now, affect, report, quality=quality, pace=own_pace)
