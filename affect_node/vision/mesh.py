"""MediaPipe's face mesh (Kartynnik et al., 2019): 468 points of a face, in three dimensions."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from affect_node.record import Head
from affect_node.vision.assets import MESH
from affect_node.vision.litert import open_model
from affect_node.vision.square import Square

_MARGIN = 1.5  # the model's input, in sides of the detector's box
# The presence logit from which a mesh is believed. Below it, profiles get a frontal mesh.
_FITS = 6.0
# The mesh flattens a turned head. These undo that, fitted on Pointing'04.
_YAW_GAIN, _PITCH_GAIN = 1.18, 1.25

# Points by the person's own right and left.
_RIGHT_EYE, _LEFT_EYE = [33, 133], [263, 362]  # the outer corner, then the inner
_RIGHT_SIDE, _LEFT_SIDE = [*_RIGHT_EYE, 234, 61], [*_LEFT_EYE, 454, 291]  # with cheek and mouth
_BROW, _JAW = [10, 151, 9], [164, 200, 152]
_EYE_SPAN, _LIPS, _LIDS = (33, 263), (13, 14), ((159, 145), (386, 374))
_CHEEKS, _HEIGHT, _MOUTH_CORNERS = (234, 454), (10, 152), (61, 291)
_YAWNING_MOUTH, _NARROWED_EYES = 0.45, 0.26

# Where BlazeFace puts its box, fitted by least squares: to 3% of a side in place and in size.
_CENTRE_POINTS = [33, 263, 234, 454, 1, 13, 14, 152, 10]
_CENTRE_SHARES = np.array([-0.1025, -0.1025, 0.469, 0.469, -0.047, 0.262, 0.262, -0.162, -0.048])
_SIDE_SHARES = ((_CHEEKS, 3, 0.369), (_HEIGHT, 3, 0.193), (_CHEEKS, 2, -0.157), (_HEIGHT, 2, 0.552))


@dataclass(frozen=True, eq=False)
class Mesh:
    points: np.ndarray  # (468, 3), in pixels of the image; depth grows away from the camera
    presence: float  # the logit that this is a face

    @property
    def fits(self) -> bool:
        return self.presence >= _FITS

    @cached_property
    def head(self) -> Head:
        """From the plane through eyes, cheeks, brow and chin."""
        across = self.points[_LEFT_SIDE].sum(axis=0) - self.points[_RIGHT_SIDE].sum(axis=0)
        down = self.points[_JAW].sum(axis=0) - self.points[_BROW].sum(axis=0)
        (ax, ay, az), (dx, dy, dz) = across.tolist(), down.tolist()
        x, y, ahead = (
            az * dy - ay * dz,
            ax * dz - az * dx,
            ax * dy - ay * dx,
        )  # where the nose points
        roll = math.atan2(ay, ax)
        right = x * math.cos(roll) + y * math.sin(roll)
        up = x * math.sin(roll) - y * math.cos(roll)
        yaw, pitch = math.atan2(right, ahead), math.atan2(up, math.hypot(right, ahead))
        angles = _YAW_GAIN * yaw, _PITCH_GAIN * pitch, roll
        return Head(*(round(math.degrees(angle), 1) for angle in angles))

    @property
    def face(self) -> Square:
        """As the detector would frame it, so that a crop is the same whichever found it."""
        x, y, _ = (_CENTRE_SHARES @ self.points[_CENTRE_POINTS]).tolist()
        side = sum(share * self._length(*ends, axes) for ends, axes, share in _SIDE_SHARES)
        return Square(x, y, side, self._across(*_EYE_SPAN).angle)

    def eye(self, left: bool) -> Square:
        """From corner to corner."""
        return self._across(*(_LEFT_EYE[::-1] if left else _RIGHT_EYE))

    @cached_property
    def lip_gap(self) -> float:
        return self._length(*_LIPS) / self._length(*_EYE_SPAN)

    @cached_property
    def gape(self) -> float:
        """About 1 and more for a yawn or a scream: a mouth half as tall as it is wide, under
        narrowed eyes. Near 0 for speech, laughter and weeping, and for wide-eyed surprise."""
        tallness = self._length(*_LIPS) / self._length(*_MOUTH_CORNERS)
        return (tallness / _YAWNING_MOUTH) ** 6 / (1 + (self.eye_opening / _NARROWED_EYES) ** 16)

    @cached_property
    def eye_opening(self) -> float:
        """The lids' gap over the eyes' width. It dips in a blink, but says little by itself."""
        widths = self._length(*_RIGHT_EYE) + self._length(*_LEFT_EYE)
        return sum(self._length(*lids) for lids in _LIDS) / widths

    @cached_property
    def pupil_span(self) -> float:
        return math.dist(self._sum(_RIGHT_EYE), self._sum(_LEFT_EYE)) / 2

    def _sum(self, numbers: list[int]) -> list[float]:
        return [sum(axis) for axis in zip(*self.points[numbers].tolist(), strict=True)]

    def _length(self, one: int, other: int, axes: int = 3) -> float:
        ends = self.points[one, :axes].tolist(), self.points[other, :axes].tolist()
        return max(math.dist(*ends), 1e-6)

    def _across(self, start: int, end: int) -> Square:
        (x, y), (to_x, to_y) = self.points[[start, end], :2].tolist()
        angle = math.atan2(to_y - y, to_x - x)
        return Square((x + to_x) / 2, (y + to_y) / 2, self._length(start, end), angle)


class FaceMesh:
    def __init__(self, models_dir: Path, threads: int) -> None:
        self._model = open_model(MESH, models_dir, darkest=0, threads=threads)

    def fit(self, image: np.ndarray, face: Square) -> Mesh:
        region, size = face.scaled(_MARGIN), self._model.size
        points, presence = self._model.run(region.cut(image, size, cv2.BORDER_REPLICATE, 1))
        points = points.reshape(-1, 3) / size
        points[:, :2] = region.to_image(points[:, :2])
        points[:, 2] *= region.side
        return Mesh(points, presence.item())
