"""Whether someone speaks, from the gap between their lips over time."""

from collections import deque
from typing import NamedTuple

from affect_node.vision.mesh import Mesh

_SPEECH_SECONDS = 1.2  # within which the lips both part and close: a smile only parts them
_MOVING_SECONDS = 0.4
_HELD_SECONDS = 0.2  # for which an open mouth must be watched to be called still
_PARTED, _OPEN, _SWING = 0.03, 0.065, 0.04  # of the span of the eyes
_NOISE_PIXELS = 0.8
_SAME_POSE_DEGREES = 20  # the mesh gives one mouth another gap from another side


class LipActivity(NamedTuple):
    speaking: bool  # known only once the lips have closed again
    may_speak: bool  # they speak, or their lips are parted but not held open


class _Sample(NamedTuple):
    time: float
    gap: float
    yaw: float
    gapes: bool = False


class Lips:
    """Of one face."""

    def __init__(self) -> None:
        self._samples: deque[_Sample] = deque()

    def update(self, mesh: Mesh, now: float) -> LipActivity:
        self._samples.append(latest := _Sample(now, mesh.lip_gap, mesh.head.yaw, mesh.gape > 1))
        while now - self._samples[0].time > _SPEECH_SECONDS:
            self._samples.popleft()
        samples = [one for one in self._samples if abs(one.yaw - latest.yaw) < _SAME_POSE_DEGREES]
        least = max(_SWING, _NOISE_PIXELS / mesh.pupil_span)
        speaking = min(_swings(samples)) > least and not any(one.gapes for one in samples)
        recent = [one for one in samples if now - one.time <= _MOVING_SECONDS]
        is_still = now - samples[0].time >= _HELD_SECONDS and max(_swings(recent)) <= least
        is_held_open = is_still and latest.gap >= _OPEN
        return LipActivity(speaking, speaking or (latest.gap > _PARTED and not is_held_open))


def _swings(samples: list[_Sample]) -> tuple[float, float]:
    """The widest parting and the widest closing."""
    least = most = samples[0].gap
    parted = closed = 0.0
    for gap in (one.gap for one in samples):
        least, most = min(least, gap), max(most, gap)
        parted, closed = max(parted, gap - least), max(closed, most - gap)
    return parted, closed
