"""What a model may say about a motion, which must be upright, moving, and like its training."""

import math
from collections.abc import Iterable

import numpy as np

from affect_node.body import joints as j
from affect_node.body.vectors import known_mean, length, or_zero

_LEAST_MOVEMENT = 0.08  # metres; a still person's joints jitter by less
_LEAST_MOVEMENT_FOR_AROUSAL = 0.15  # more, since arousal has no `uncertain` to catch jitter
_LEAST_RISE = 0.4  # of the trunk's length
_JOINT_PAIRS = np.triu_indices(len(j.JOINTS[j.CORE]), 1)


def readable_tasks(tasks: Iterable[str], poses: np.ndarray, novelty: float) -> list[str]:
    """`poses` are the core joints about the neck in metres, (frames, 15, D), with y up."""
    movement = _movement(poses) if novelty <= 1 and _is_upright(poses) else 0
    return [
        task
        for task in tasks
        if movement > (_LEAST_MOVEMENT_FOR_AROUSAL if task == "arousal" else _LEAST_MOVEMENT)
    ]


def _is_upright(poses: np.ndarray) -> bool:
    """Checked separately, since training had nobody lying down and novelty can miss that."""
    trunk = or_zero(poses[:, j.HEAD]).sum(axis=0) - or_zero(poses[:, j.PELVIS]).sum(axis=0)
    return bool(trunk[1] >= _LEAST_RISE * math.hypot(*trunk))


def _movement(poses: np.ndarray) -> float:
    """The largest change in the distance between two joints, apart from a change of scale.

    A camera that pans, rolls or comes nearer leaves these distances nearly as they are.
    """
    steadied = poses[: len(poses) // 3 * 3].reshape(-1, 3, *poses.shape[1:]).mean(axis=1)
    distances = length(steadied[:, _JOINT_PAIRS[0]] - steadied[:, _JOINT_PAIRS[1]])
    usual = np.where(np.isnan(distances), np.nan, known_mean(distances))
    zoom = known_mean(distances, axis=1) / np.maximum(known_mean(usual, axis=1), 1e-9)
    shapes = distances / np.maximum(zoom, 1e-9)[:, None]
    change = np.fmax.reduce(shapes, initial=np.nan) - np.fmin.reduce(shapes, initial=np.nan)
    return float(or_zero(change).max())
