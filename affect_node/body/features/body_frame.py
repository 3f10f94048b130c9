"""Each body's own axes and unit of length, which remove position, size, units and heading."""

import numpy as np

from affect_node.body import joints as j
from affect_node.body.bones import TYPICAL_LENGTHS, bones_of
from affect_node.body.clip import RATE
from affect_node.body.vectors import length, or_zero, unit

_SIZE_SECONDS = 0.7  # long enough to ride out a stride, short enough to follow an approach
_HEADING_SECONDS = 0.3
_PICTURE_AXES = np.eye(2)


def decay(seconds: float) -> float:
    """What is left of a running sum after one frame."""
    return float(np.exp(-1 / (RATE * seconds)))


class BodyFrame:
    """Follows bodies from frame to frame. Joints are (clips, people, 21, D) with y up."""

    def __init__(self) -> None:
        self._measured: np.ndarray | float = 0.0
        self._typical: np.ndarray | float = 0.0
        self._leftward: np.ndarray | float = 0.0

    def step(self, joints: np.ndarray) -> np.ndarray:
        """The matrices (clips, people, D, D) that turn world vectors into a typical body's metres.

        In 3-D, x is to the person's left and z is ahead.
        """
        bones = length(bones_of(joints))
        kept = decay(_SIZE_SECONDS)
        self._measured = kept * self._measured + or_zero(bones).sum(axis=-1)
        self._typical = kept * self._typical + ~np.isnan(bones) @ TYPICAL_LENGTHS
        scale = self._typical / np.where(self._measured > 0, self._measured, np.nan)
        axes = self._axes(joints) if joints.shape[-1] == 3 else _PICTURE_AXES
        return (axes * scale[..., None, None]).astype(np.float32)

    def _axes(self, joints: np.ndarray) -> np.ndarray:
        if joints.shape[1] == 2:
            # Two people are seen side-on, where a sensor confuses left and right. The line
            # between them is steadier, and is the one that matters to an interaction.
            ahead = joints[:, ::-1, j.NECK] - joints[:, :, j.NECK]
            across = np.cross([0, 1, 0], ahead)
        else:
            spans = (
                joints[..., [j.L_SHOULDER, j.L_HIP], :] - joints[..., [j.R_SHOULDER, j.R_HIP], :]
            )
            across = or_zero(spans).sum(axis=-2)
        self._leftward = decay(_HEADING_SECONDS) * self._leftward + or_zero(across) * [1, 0, 1]
        left = unit(np.asarray(self._leftward))
        axes = np.zeros((*left.shape, 3))
        axes[..., 0], axes[..., 1, 1] = left, 1
        axes[..., 0, 2], axes[..., 2, 2] = -left[..., 2], left[..., 0]
        return axes
