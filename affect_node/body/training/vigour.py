"""Teaching arousal by vigour: the same motion is more aroused when it is faster or wider.

Without this, a network reads arousal largely from the postures of its few actors.
Labels are (examples, tasks), with -1 for unknown. Motions are (frames, people, 21, D) at RATE.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from affect_node.body.arousal import LEVELS
from affect_node.body.bones import bones_of, with_bones_moved
from affect_node.body.clip import RATE, Clip
from affect_node.body.config import BodyConfig
from affect_node.body.joints import NECK
from affect_node.body.labels import label_index, label_key
from affect_node.body.training import augment
from affect_node.body.vectors import length, or_zero

_FACTOR_OF_A_LEVEL = 1.4  # this much faster is one level higher; this much wider is half a level
_MOST_LEVELS = 1.5  # up or down
_SHARE_CHANGED, _SHARE_PAUSED = 0.5, 0.3
_STRIDE_FRAMES = round(1.4 * RATE)
_LONGEST_PAUSE_FRAMES = round(1.5 * RATE)


@dataclass(frozen=True)
class Vigour:
    """How many times faster and wider a performance is played."""

    pace: float
    width: float

    def excerpt(self, motion: np.ndarray, fps: float, rng: np.random.Generator) -> np.ndarray:
        motion = _widened(augment.excerpt(motion, self.pace * fps, rng), self.width)
        return _with_pauses(motion, rng) if rng.random() < _SHARE_PAUSED else motion


def with_medium_for_plain_sets(
    labels: np.ndarray, clips: Sequence[Clip], config: BodyConfig
) -> np.ndarray:
    """A data set with no arousal at all is taken as `medium`, so that its actions get a scale."""
    acted = {clip.source for clip in clips if clip.labels.get("arousal")}
    plain = [clip.source not in acted for clip in clips]
    filled, column = labels.copy(), list(config.tasks).index("arousal")
    filled[plain, column] = label_index("medium", config.tasks["arousal"])
    return filled


def draw_vigours(
    labels: np.ndarray, config: BodyConfig, rng: np.random.Generator
) -> tuple[list[Vigour], np.ndarray]:
    """A vigour for each example, and its labels at that vigour.

    A change of vigour keeps the action, moves the arousal, and makes other labels unknown.
    """
    changed = rng.random(len(labels)) < _SHARE_CHANGED
    shifts = changed * rng.uniform(-_MOST_LEVELS, _MOST_LEVELS, len(labels))
    moved = labels.copy()
    for column, task in enumerate(config.tasks):
        if task == "arousal":
            moved[:, column] = _shifted(labels[:, column], config.tasks[task], shifts, rng)
        elif task != "action":
            moved[changed, column] = -1
    by_width = shifts * rng.random(len(shifts))
    factors = _FACTOR_OF_A_LEVEL ** np.column_stack([shifts - by_width / 2, by_width])
    return [Vigour(*row) for row in factors.tolist()], moved


def _shifted(
    indices: np.ndarray, known: tuple[str, ...], shifts: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A value between two levels is rounded at random, so that the labels' mean is that value."""
    values = np.array([LEVELS[label_key(label)] for label in known])
    order = values.argsort()
    ranks = np.interp(values[indices] + shifts, values[order], np.arange(len(order)))
    return np.where(indices < 0, -1, order[(ranks + rng.random(len(ranks))).astype(int)])


def _widened(motion: np.ndarray, width: float) -> np.ndarray:
    """Each bone swings further about its mean over a stride, so the posture stays."""
    bones = bones_of(motion)
    total, seen = (
        uniform_filter1d(it, _STRIDE_FRAMES, axis=0)
        for it in (or_zero(bones), (~np.isnan(bones)).astype(bones.dtype))
    )
    return with_bones_moved(motion, (width - 1) * (bones - total / np.maximum(seen, 1e-6)))


def _with_pauses(motion: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Stand still before and after a gesture: a pause must not read as low arousal."""
    travel = or_zero(length(motion[-1, :, NECK] - motion[0, :, NECK])).max()
    if travel > augment.longest_bone(motion):
        return motion
    pauses = rng.integers(_LONGEST_PAUSE_FRAMES + 1, size=2)
    return np.pad(motion, (tuple(pauses), (0, 0), (0, 0), (0, 0)), mode="edge")
