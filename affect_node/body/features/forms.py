"""One frame's values. Joints are (..., 21, D) in the body's own frame, NaN where missing.

Each form gives the upper and the lower body's values. The upper body's are measured from the
neck, so that they survive a table that hides the hips.
"""

import numpy as np

from affect_node.body import joints as j
from affect_node.body.bones import with_typical_limbs
from affect_node.body.vectors import length

Halves = tuple[list[np.ndarray], list[np.ndarray]]

_ARMS_AND_HEAD = np.array(
    [j.HEAD, j.L_SHOULDER, j.L_ELBOW, j.L_WRIST, j.R_SHOULDER, j.R_ELBOW, j.R_WRIST]
)
_LEGS = np.array([j.L_HIP, j.L_KNEE, j.L_ANKLE, j.R_HIP, j.R_KNEE, j.R_ANKLE])
_FOREARMS = np.array([(j.L_ELBOW, j.L_WRIST), (j.R_ELBOW, j.R_WRIST)])
_SHINS = np.array([(j.L_KNEE, j.L_ANKLE), (j.R_KNEE, j.R_ANKLE)])
_UPPER_ENDS, _LOWER_ENDS = np.array(
    [(j.HEAD, j.L_WRIST, j.R_WRIST), (j.PELVIS, j.L_ANKLE, j.R_ANKLE)]
)
_UPPER_DISTANCES = np.array(
    [
        *((j.L_WRIST, j.R_WRIST), (j.L_ELBOW, j.R_ELBOW), (j.L_SHOULDER, j.R_SHOULDER)),
        *((j.L_WRIST, other) for other in (j.HEAD, j.L_SHOULDER, j.L_HIP)),
        *((j.R_WRIST, other) for other in (j.HEAD, j.R_SHOULDER, j.R_HIP)),
    ]
).T
_LOWER_DISTANCES = np.array(
    [(j.L_ANKLE, j.R_ANKLE), (j.L_KNEE, j.R_KNEE), (j.L_ANKLE, j.L_HIP), (j.R_ANKLE, j.R_HIP)]
).T
_UPPER_DETAIL = np.array(
    [(j.NOSE, j.HEAD), (j.CHEST, j.PELVIS), (j.L_SHOULDER, j.L_COLLAR), (j.R_SHOULDER, j.R_COLLAR)]
).T
_LOWER_DETAIL = np.array([(j.L_TOE, j.L_ANKLE), (j.R_TOE, j.R_ANKLE)]).T
_REACHING = [j.L_WRIST, j.R_WRIST, j.L_ANKLE, j.R_ANKLE]
_REACHED = [j.HEAD, j.PELVIS, j.L_WRIST, j.R_WRIST]


def flat(vectors: np.ndarray) -> np.ndarray:
    return vectors.reshape(*vectors.shape[:-2], -1)


def body_centred(joints: np.ndarray) -> Halves:
    """The paper's 42 values, or 28 in 2-D: fourteen joints relative to the trunk."""
    torso = joints[..., j.NECK, :] - joints[..., j.PELVIS, :]
    upper = joints.take(_ARMS_AND_HEAD, axis=-2) - joints[..., j.NECK, None, :]
    lower = joints.take(_LEGS, axis=-2) - joints[..., j.PELVIS, None, :]
    return [flat(upper), torso], [flat(lower)]


def rich(joints: np.ndarray, velocities: np.ndarray) -> Halves:
    """The body-centred values, with travel, distances, speeds and values blind to side."""
    if joints.shape[-1] == 3:  # in 2-D, a bone's length tells how it is turned
        joints = with_typical_limbs(joints)
    upper, lower = body_centred(joints)
    speeds = length(velocities)
    upper += [
        velocities[..., j.NECK, :],
        flat(_spans(joints, _UPPER_DETAIL)),
        length(_spans(joints, _UPPER_DISTANCES)),
        *_sorted_sides(joints, j.NECK, _FOREARMS),
        speeds.take(_UPPER_ENDS, axis=-1),
    ]
    lower += [
        velocities[..., j.PELVIS, :],
        flat(_spans(joints, _LOWER_DETAIL)),
        length(_spans(joints, _LOWER_DISTANCES)),
        *_sorted_sides(joints, j.PELVIS, _SHINS),
        speeds.take(_LOWER_ENDS, axis=-1),
    ]
    return upper, lower


def toward_partner(joints: np.ndarray, partner: np.ndarray) -> list[np.ndarray]:
    """Where the partner stands, and how near each hand and foot comes to them."""
    reaches = joints[..., _REACHING, None, :] - partner[..., None, _REACHED, :]
    nearer_side = np.fmin(
        *np.moveaxis(length(reaches).reshape(*joints.shape[:-2], 2, 2, -1), -2, 0)
    )
    gaps = length(partner - joints)[..., [j.HEAD, j.PELVIS]]
    return [flat(nearer_side), gaps]


def _spans(joints: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    return joints.take(pairs[0], axis=-2) - joints.take(pairs[1], axis=-2)


def _sorted_sides(joints: np.ndarray, origin: int, sides: np.ndarray) -> list[np.ndarray]:
    """The higher hand, the leading foot and so on, which stay right when a sensor swaps sides."""
    both = flat(joints.take(sides, axis=-2) - joints[..., origin, None, None, :])
    left, right = both[..., 0, :], both[..., 1, :]
    return [np.fmin(left, right), np.fmax(left, right)]
