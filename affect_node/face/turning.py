"""A face as it would look turned, by wrapping its picture round an average head."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

_MOST_YAW, _MOST_PITCH = 45, 27  # degrees; beyond them, too much of the head was never seen
_STEP = 3


def turned(face: np.ndarray, rng: Generator) -> np.ndarray:
    yaw, pitch = (
        _STEP * round(rng.uniform(-most, most) / _STEP) for most in (_MOST_YAW, _MOST_PITCH)
    )
    across, down = _sources(len(face), yaw, pitch)
    return cv2.remap(face, across, down, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


@cache
def _sources(size: int, yaw: int, pitch: int) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel of the turned face, the column and the row that it comes from."""
    line = np.linspace(-0.5, 0.5, size)
    x, y = np.meshgrid(line, line)
    skull = 0.42 * np.sqrt((1 - (x / 0.5) ** 2 - (y / 0.85) ** 2).clip(0))
    nose = 0.09 * np.exp(-((x / 0.09) ** 2) - ((y - 0.08) / 0.13) ** 2)
    depth = skull + nose - 0.15  # from the axis that a detector keeps in the middle of its box

    def slid(depths: np.ndarray, degrees: int) -> np.ndarray:
        moved = line * np.cos(np.radians(degrees)) + depths * np.sin(np.radians(degrees))
        # What slides behind the cheek or the nose is hidden by it.
        visible = np.maximum.accumulate(moved, axis=1)
        if degrees < 0:
            visible = np.minimum.accumulate(moved[:, ::-1], axis=1)[:, ::-1]
        return np.array([np.interp(line, row, np.arange(size)) for row in visible], np.float32)

    return slid(depth, yaw), np.ascontiguousarray(slid(depth.T - 0.2, pitch).T)
