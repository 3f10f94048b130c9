"""A square region of an image, possibly turned: the input of every network here."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

_MOST_SAMPLES = 384  # along one side, which bounds the time of a cut
_LONGEST_WARP = 32766  # pixels: OpenCV 4 refuses more
QUARTER_TURN = math.pi / 2


@dataclass(frozen=True)
class Square:
    x: float  # of the centre, in pixels
    y: float
    side: float
    angle: float = 0.0  # radians, clockwise on the screen

    @classmethod
    def around(cls, left: float, top: float, right: float, bottom: float) -> "Square":
        """As large as the box, and with the same centre."""
        side = max(1.0, (right - left + bottom - top) / 2)
        return cls((left + right) / 2, (top + bottom) / 2, side)

    @property
    def centre(self) -> np.ndarray:
        return np.array([self.x, self.y])

    def scaled(self, factor: float) -> "Square":
        return Square(self.x, self.y, self.side * factor, self.angle)

    def moved(self, shift: np.ndarray | tuple[float, float]) -> "Square":
        return Square(self.x + float(shift[0]), self.y + float(shift[1]), self.side, self.angle)

    def turned(self, angle: float) -> "Square":
        return Square(self.x, self.y, self.side, math.remainder(self.angle + angle, math.tau))

    def lowered(self, sides: float) -> "Square":
        """Along its own axis, towards the chest."""
        step = sides * self.side
        x, y = self.x - step * math.sin(self.angle), self.y + step * math.cos(self.angle)
        return Square(x, y, self.side, self.angle)

    def lies_in(self, image: np.ndarray, reach: float = 0) -> bool:
        """Whether the centre does, and `reach` sides all round it."""
        margin, (height, width) = reach * self.side, image.shape[:2]
        return margin <= self.x < width - margin and margin <= self.y < height - margin

    def separation(self, other: "Square") -> float:
        """The distance between centres, in sides of the larger square."""
        return math.hypot(self.x - other.x, self.y - other.y) / max(self.side, other.side)

    def box(self, width: int, height: int) -> tuple[int, int, int, int]:
        """Upright x, y, width and height, within an image of the given size."""
        (left, right), (top, bottom) = (
            [min(max(round(middle + half * self.side), 0), length) for half in (-0.5, 0.5)]
            for middle, length in ((self.x, width), (self.y, height))
        )
        return left, top, right - left, bottom - top

    def to_image(self, points: np.ndarray) -> np.ndarray:
        """Points (..., 2) that run 0..1 across the square, as pixels of the image."""
        return (points - 0.5) @ self._axes().T + self.centre

    def from_image(self, pixels: np.ndarray) -> np.ndarray:
        return (pixels - self.centre) @ self._axes() / self.side**2 + 0.5

    def cut(
        self, image: np.ndarray, size: int, border: int = cv2.BORDER_CONSTANT, fineness: int = 4
    ) -> np.ndarray:
        """The region, upright, as size x size pixels of up to `fineness` samples a side."""
        # Sample finely and average down, so that noise and fine texture do not alias.
        samples = size * max(1, min(round(self.side / size), _MOST_SAMPLES // size, fineness))
        # In plain floats, since on arrays this small NumPy takes as long as the cut itself.
        step, middle = self.side / samples, (samples - 1) / 2
        cos, sin = step * math.cos(self.angle), step * math.sin(self.angle)
        x, y = self.x - 0.5 - middle * (cos - sin), self.y - 0.5 - middle * (sin + cos)
        if max(image.shape) > _LONGEST_WARP:
            left, top, _, _ = self.scaled(1.5).box(image.shape[1] - 1, image.shape[0] - 1)
            image = image[top : top + _LONGEST_WARP, left : left + _LONGEST_WARP]
            x, y = x - left, y - top
        sampled = cv2.warpAffine(
            image,
            np.array([[cos, -sin, x], [sin, cos, y]]),
            (samples, samples),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=border,
        )
        if samples == size:
            return sampled
        return cv2.resize(sampled, (size, size), interpolation=cv2.INTER_AREA)

    def _axes(self) -> np.ndarray:
        cos, sin = self.side * math.cos(self.angle), self.side * math.sin(self.angle)
        return np.array([[cos, -sin], [sin, cos]])
