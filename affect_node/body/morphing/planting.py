"""Keeping a morph's feet on the ground.

A foot that bears weight moves just as it did in the original. The body keeps the morph's path,
so a slower walk takes shorter steps; it sinks as far as it must, and the knees take up the rest.
Joints are one person's, (frames, 21, D), in metres with y up.
"""

import numpy as np
from scipy.ndimage import binary_opening, find_objects, gaussian_filter1d, label, maximum_filter1d

from affect_node.body import joints as j
from affect_node.body.bones import one_metre
from affect_node.body.clip import Clip, starts_with_a_jump
from affect_node.body.morphing.retarget import displaced
from affect_node.body.vectors import length, or_zero, unit

_HIPS, _KNEES = [j.L_HIP, j.R_HIP], [j.L_KNEE, j.R_KNEE]
FEET = np.array([(j.L_ANKLE, j.L_TOE), (j.R_ANKLE, j.R_TOE)])
_ANKLES = FEET[:, 0]
_FASTEST, _HIGHEST = 0.3, 0.1  # of a planted foot: metres a second, and above the lowest joint
_SHORTEST_SECONDS = 0.06
_BODY_SECONDS, _FOOT_SECONDS = 0.08, 0.03  # of smoothing


def planted(original: Clip, morph: Clip) -> Clip:
    before, after = original.joints().astype(float), morph.joints().astype(float)
    metre = one_metre(before)
    if len(before) < 2 or not metre:
        return morph
    if original.rig and starts_with_a_jump(before):
        before[0], after[0] = before[1], after[1]
    shifts = [
        _shift(before[:, person] / metre, after[:, person] / metre, original.fps)
        for person in range(original.people)
    ]
    return displaced(morph, metre * np.stack(shifts, axis=1) @ original.to_y_up.T)


def bears_weight(joints: np.ndarray, fps: float) -> np.ndarray:
    """(frames, 2): whether each foot has a heel or toe that is low and nearly still."""
    feet = _smoothed(joints[:, FEET], _FOOT_SECONDS * fps)
    is_slow = length(np.gradient(feet, axis=0)) * fps < _FASTEST
    is_low = feet[..., 1] < _lowest(feet)[:, None, None] + _HIGHEST
    frames = max(round(_SHORTEST_SECONDS * fps), 1)
    return binary_opening((is_slow & is_low).any(axis=-1), np.ones((frames, 1)))


def _shift(before: np.ndarray, after: np.ndarray, fps: float) -> np.ndarray:
    """How far to move each joint of the morph."""
    contact = bears_weight(before, fps) & ~np.isnan(after[:, _ANKLES, 0])
    height = _filled(_lowest(before[:, FEET]) - _lowest(after[:, FEET]))
    body = np.zeros_like(after[:, 0])
    body[:, 1] = _smoothed(height, _BODY_SECONDS * fps)
    moved = after + body[:, None]
    feet = _placed_feet(before[:, FEET], (moved - before)[:, _ANKLES], contact, fps)

    # A leg must not be pulled straighter than it was, or its knee would snap.
    reach = np.fmax(*(length(it[:, _ANKLES] - it[:, _HIPS]) for it in (before, after)))
    excess = or_zero(length(feet[:, :, 0] - moved[:, _HIPS]) - reach).max(axis=1).clip(0)
    span = _BODY_SECONDS * fps
    moved[..., 1] -= _smoothed(maximum_filter1d(excess, round(2 * span) + 1), span)[:, None]
    moved[:, _KNEES] = _knees(moved[:, _HIPS], moved[:, _KNEES], moved[:, _ANKLES], feet[:, :, 0])
    moved[:, FEET] = feet
    shift = moved - after
    return np.where(np.isnan(shift), body[:, None], shift)


def _placed_feet(
    before: np.ndarray, offsets: np.ndarray, contact: np.ndarray, fps: float
) -> np.ndarray:
    """The original's feet, (frames, side, ankle or toe, D), moved by about the ankles' offsets.

    Through each footprint the offset is constant and level.
    """
    correction = np.full_like(offsets, np.nan)
    for side in range(2):
        for footprint in find_objects(label(contact[:, side])[0]):
            level = offsets[footprint][:, side].mean(axis=0)
            level[1] = 0
            correction[footprint][:, side] = level - offsets[footprint][:, side]
    eased = np.zeros_like(offsets)
    for seconds in (_FOOT_SECONDS, _FOOT_SECONDS / 2):  # the second mends the first's blurred edges
        eased += _smoothed(_filled(correction - eased), seconds * fps)
    feet = before + (offsets + eased)[:, :, None]
    sunk = _lowest(before)[:, None] - np.fmin.reduce(feet[..., 1], axis=-1)
    feet[..., 1] += _smoothed(or_zero(sunk).clip(0), _FOOT_SECONDS * fps)[..., None]
    return feet


def _knees(
    hips: np.ndarray, knees: np.ndarray, ankles: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """Two-bone inverse kinematics. Each knee bends the way that it did."""
    thigh, shin = length(knees - hips)[..., None], length(ankles - knees)[..., None]
    was, axis = unit(ankles - hips), unit(targets - hips)
    distance = length(targets - hips)[..., None].clip(1e-9)
    along = ((thigh**2 - shin**2 + distance**2) / (2 * distance)).clip(-thigh, thigh)
    bend = knees - hips
    for direction in (was, axis):
        bend = bend - direction * (bend * direction).sum(axis=-1, keepdims=True)
    return hips + along * axis + np.sqrt(thigh**2 - along**2) * unit(bend)


def _lowest(feet: np.ndarray) -> np.ndarray:
    return np.fmin.reduce(feet[..., 1], axis=(1, 2))


def _filled(values: np.ndarray) -> np.ndarray:
    """With NaN interpolated over the frames, or zero where no frame is known."""
    columns, frames = values.reshape(len(values), -1).T.copy(), np.arange(len(values))
    for column in columns:
        known = ~np.isnan(column)
        column[:] = np.interp(frames, frames[known], column[known]) if known.any() else 0
    return columns.T.reshape(values.shape)


def _smoothed(values: np.ndarray, frames: float) -> np.ndarray:
    return gaussian_filter1d(values, frames, axis=0, mode="nearest")
