"""How a face is framed for recognition: as dlib's chips are, which its network was trained on."""

import cmath
from dataclasses import dataclass

import cv2
import numpy as np

from affect_node.scene.faces import TrackedFace
from affect_node.vision.square import Square

CHIP_SIZE = 150
_PADDING = 0.25
# The eyes' corners and the base of the nose, which no expression moves: their numbers in the mesh,
# and their places in dlib's mean face.
_POINTS = [33, 133, 362, 263, 2]
_PLACES = np.array([0.122 + 0.216j, 0.335 + 0.232j, 0.646 + 0.232j, 0.859 + 0.216j, 0.490 + 0.628j])
# The least-squares similarity transform, which in complex numbers is the fit of a line.
_FIT = np.linalg.pinv(np.vander((_PLACES - (0.5 + 0.5j)) / (1 + 2 * _PADDING), 2))

_FRONTAL_DEGREES, _MOST_DEGREES = 30, 55
_LEAST_PUPIL_SPAN, _AMPLE_PUPIL_SPAN = 14, 24  # pixels
_LEAST_CONTRAST = 4  # levels of 255


@dataclass(frozen=True)
class Chip:
    """A face that shows enough of itself to be recognised."""

    pixels: np.ndarray  # BGR, as the recognition network takes it
    crop: np.ndarray  # as the ensemble takes it
    frontal: bool
    is_plain: bool  # frontal and large. Any other lies further from its own template

    @classmethod
    def of(cls, face: TrackedFace) -> "Chip | None":
        if not (face.cues and face.cut) or face.cues.pupil_span < _LEAST_PUPIL_SPAN:
            return None
        turn = max(abs(face.cues.head.yaw), abs(face.cues.head.pitch))
        if turn > _MOST_DEGREES or (crop := face.crop) is None:
            return None
        if cv2.meanStdDev(crop)[1].max() < _LEAST_CONTRAST:
            return None
        scale, centre = _FIT @ face.cues.landmarks[_POINTS] @ (1, 1j)
        pixels = face.cut(Square(centre.real, centre.imag, *cmath.polar(scale)), CHIP_SIZE)
        frontal = turn <= _FRONTAL_DEGREES
        return cls(pixels, crop, frontal, frontal and face.cues.pupil_span >= _AMPLE_PUPIL_SPAN)
