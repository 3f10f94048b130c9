"""Other performances of the same motion. Motions are (frames, people, 21, D) with y up."""

import numpy as np

from affect_node.body import joints as j
from affect_node.body.bones import bones_of, with_bones_moved
from affect_node.body.clip import RATE, frames_at
from affect_node.body.vectors import length, or_zero

LEGS = [j.L_KNEE, j.L_ANKLE, j.L_TOE, j.R_KNEE, j.R_ANKLE, j.R_TOE]
HIPS_AND_LEGS = [j.PELVIS, j.L_HIP, j.R_HIP, *LEGS]
_OFTEN_HIDDEN = (LEGS, HIPS_AND_LEGS, [j.L_ELBOW, j.L_WRIST], [j.R_ELBOW, j.R_WRIST], j.DETAIL)

_LONGEST_SECONDS = 10.0
_MOST_CROPPED = 0.15  # at either end
# Standard deviations, as shares of what they change.
_SPEED, _BONE_LENGTH, _NOISE = 0.1, 0.08, 0.008
_SKEW = {2: 0.02, 3: 0.1}  # by dimensions: a picture is rarely far from level


def excerpt(motion: np.ndarray, fps: float, rng: np.random.Generator) -> np.ndarray:
    """Most of the motion, at RATE, a little faster or slower and at an uneven pace."""
    start, end = (len(motion) - 1) * np.abs([0, 1] - rng.uniform(0, _MOST_CROPPED, 2))
    if (excess := end - start - _LONGEST_SECONDS * fps) > 0:
        start += rng.uniform(0, excess)
        end = start + _LONGEST_SECONDS * fps
    frames = int((end - start) / fps * RATE * np.exp(rng.normal(0, _SPEED))) + 1
    progress = np.linspace(0, 1, frames)
    progress += rng.normal(0, _SPEED / 3) * np.sin(np.pi * progress)
    return frames_at(motion, start + progress * (end - start))


def mirror(motion: np.ndarray) -> np.ndarray:
    mirrored = motion[..., j.MIRRORED, :]
    mirrored[..., 0] *= -1
    return mirrored


def vary(motion: np.ndarray, rng: np.random.Generator, noisy: bool = True) -> np.ndarray:
    """Another build, a skewed and noisy sensor, and now and then a hidden limb."""
    _, people, _, dimensions = motion.shape
    bones = bones_of(motion)
    change = bones * rng.normal(0, _BONE_LENGTH, (*bones.shape[1:-1], 1))
    skew = np.eye(dimensions) + rng.normal(0, _SKEW[dimensions], (dimensions, dimensions))
    motion = with_bones_moved(motion, change) @ skew.astype(motion.dtype)
    noise = rng.standard_normal(motion.shape, np.float32) * rng.uniform(0, 2 * _NOISE)
    motion += noisy * noise * longest_bone(motion)
    if rng.random() < 0.08:
        motion[:, rng.integers(people), _OFTEN_HIDDEN[rng.integers(len(_OFTEN_HIDDEN))]] = np.nan
    return motion[:, rng.permutation(people)]


def longest_bone(motion: np.ndarray) -> float:
    """A yardstick in the motion's own units, about half a metre."""
    return float(or_zero(length(bones_of(motion))).max(axis=(1, 2)).mean())
