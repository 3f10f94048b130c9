"""Pairs who have nothing to do with each other, staged from recordings.

Data sets of interactions hold no such pairs, and in a real room they are the rule. Motions are
(frames, people, 21, 3) at RATE, with y up.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from affect_node.body import joints as j
from affect_node.body.bones import one_metre
from affect_node.body.clip import RATE, frames_at
from affect_node.body.vectors import known_mean

_FLOOR = np.array([1, 0, 1])
_APART_METRES = 0.45, 2.2


def bystanders(
    pairs: Sequence[np.ndarray],
    singles: Sequence[np.ndarray],
    frames: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """`pairs` are interactions, which start at rest. `singles` are people on their own."""

    def any_of(motions: Sequence[np.ndarray]) -> np.ndarray:
        return motions[int(rng.integers(len(motions)))]

    def somebody() -> np.ndarray:
        kind = rng.random()
        if kind < 0.25:
            return lingering(any_of(pairs), 0, frames, rng)[:, [rng.integers(2)]]
        motion = any_of(singles)
        if kind < 0.55:
            return lingering(motion, int(rng.integers(len(motion))), frames, rng)
        return frames_at(motion, rng.integers(max(len(motion) - frames, 0) + 1) + np.arange(frames))

    if rng.random() < 0.25:  # or the model would learn the sensor, or that facing is interacting
        return lingering(any_of(pairs), 0, frames, rng)
    return _side_by_side(_in_metres(somebody()), _in_metres(somebody()), rng)


def lingering(motion: np.ndarray, frame: int, frames: int, rng: np.random.Generator) -> np.ndarray:
    """Swaying about one frame."""
    phase = rng.uniform(0, 2 * np.pi) + rng.uniform(1, 5) * np.arange(frames) / RATE
    return frames_at(motion, frame + np.sin(phase))


def _in_metres(motion: np.ndarray) -> np.ndarray:
    """At a typical size, with the lowest joint on the floor."""
    motion = motion / one_metre(motion)
    return motion - [0, np.nanmin(motion[..., 1]), 0]


def _side_by_side(one: np.ndarray, other: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Both move in the first one's direction, since approaching or parting is an interaction."""
    other = other @ _turn(rng).T
    paths = [motion[..., [j.PELVIS], :] * _FLOOR for motion in (one, other)]
    offset = _turn(rng) @ [rng.uniform(*_APART_METRES), 0, 0]
    wander = 0.15 * (paths[1] - known_mean(paths[1]))
    return np.concatenate([one, other - paths[1] + paths[0] + wander + offset], axis=1)


def _turn(rng: np.random.Generator) -> np.ndarray:
    return Rotation.from_euler("y", rng.uniform(-np.pi, np.pi)).as_matrix()
