"""When a face is read. Expressions do not change thirty times a second, so not in every frame."""

import math

from affect_node.estimation.evidence import Evidence
from affect_node.scene.faces import TrackedFace
from affect_node.vision.cues import Cues

_CLOSEST_SECONDS, _OLDEST_SECONDS = 0.09, 0.15


class FaceReadings:
    """Of one person's face."""

    def __init__(self) -> None:
        self._latest: Evidence | None = None
        self._cues: Cues | None = None
        self._mirrored = False

    def latest(self, now: float) -> Evidence | None:
        return self._latest if self._age(now) <= _OLDEST_SECONDS else None

    def is_due(self, face: TrackedFace, now: float) -> bool:
        """With each new mesh, so that the lips are known for the very picture that is read."""
        interval = _OLDEST_SECONDS if face.cues is self._cues else _CLOSEST_SECONDS
        return face.in_sight and self._age(now) > interval

    def side(self, now: float) -> bool | None:
        """Whether to read the mirror image. Readings take turns, which the filter averages; None
        asks for both, when they come too seldom for that."""
        return None if self._age(now) > 2 * _CLOSEST_SECONDS + 0.01 else not self._mirrored

    def take(self, evidence: Evidence, face: TrackedFace) -> None:
        self._latest, self._cues, self._mirrored = evidence, face.cues, not self._mirrored

    def _age(self, now: float) -> float:
        return now - self._latest.time if self._latest else math.inf
