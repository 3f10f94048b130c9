"""The part of an image that a body covers, and whether anything there has changed."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from affect_node.vision.square import Square

# Lengths are in sides of the face, which is about 17 cm.
_CELL, _FLESH, _REACH = 0.35, 0.7, 1.2
_MOST_CELLS = 40  # a side
_NOTICEABLE = 12  # levels of 255; a cell's noise stays below
_FEWEST_CHANGED = 2
_NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Outline:
    points: np.ndarray  # (n, 2) pixels, whose convex hull is the body's
    head: Square

    def paint(
        self, canvas: np.ndarray, window: Square, colour: int, margin: float = _FLESH
    ) -> np.ndarray:
        """Fill it in on a square picture of the window, with a margin in sides of the face."""
        corners = (window.from_image(self.points) * len(canvas) - 0.5).clip(-1e4, 1e4)
        hull = [cv2.convexHull(corners.round().astype(np.int32))]
        width = round(2 * margin * self.head.side / window.side * len(canvas))
        cv2.fillPoly(canvas, hull, (colour,) * 3)
        return cv2.polylines(canvas, hull, True, (colour,) * 3, min(max(width, 1), len(canvas)))


def covered(outlines: Iterable[Outline], window: Square, size: int, margin: float) -> np.ndarray:
    """Which cells of the window the outlines cover, (size, size)."""
    canvas = np.zeros((size, size), np.uint8)
    for outline in outlines:
        outline.paint(canvas, window, 1, margin)
    return canvas > 0


class Change(IntEnum):
    NONE = 0
    STIRRED = 1  # a sway or a nod, which tells a person from a coat
    MOVED = 2  # the trunk or a limb has gone some 10 cm


class Snapshot:
    """A body's coarse colours. Comparing them costs a fiftieth of a pose estimate."""

    def __init__(self, image: np.ndarray, outline: Outline) -> None:
        head, limits = outline.head, image.shape[1::-1]
        low = (outline.points.min(axis=0) - _REACH * head.side).clip(0, limits)
        high = (outline.points.max(axis=0) + _REACH * head.side).clip(0, limits)
        x, y = ((low + high) / 2).tolist()
        self._window = Square(x, y, max(*(high - low).tolist(), 1))
        self._size = min(max(round(self._window.side / head.side / _CELL), 4), _MOST_CELLS)
        self._cells = self._cut(image)
        self._brightness = self._cells.mean()
        self._darkest = cv2.erode(self._cells, _NEIGHBOURS)
        self._lightest = cv2.dilate(self._cells, _NEIGHBOURS)
        self._body = covered([outline], self._window, self._size, _FLESH)
        face = covered([Outline(head.centre[None], head)], self._window, self._size, _REACH)
        self._limbs = covered([outline], self._window, self._size, _REACH) & ~face

    def change_in(self, image: np.ndarray) -> Change:
        """A shift of one cell is STIRRED, and more is MOVED. A change of exposure is NONE."""
        cells = self._cut(image)
        cells = cv2.convertScaleAbs(cells, alpha=(self._brightness + 1) / (cells.mean() + 1))
        if _differ(cells, cells.clip(self._darkest, self._lightest), self._limbs):
            return Change.MOVED
        return Change.STIRRED if _differ(cells, self._cells, self._body) else Change.NONE

    def _cut(self, image: np.ndarray) -> np.ndarray:
        return self._window.cut(image, self._size, fineness=3)


def changed_cells(cells: np.ndarray, before: np.ndarray) -> np.ndarray:
    blue, green, red = cv2.split(cv2.absdiff(cells, before))
    return cv2.max(cv2.max(blue, green), red) > _NOTICEABLE


def _differ(cells: np.ndarray, before: np.ndarray, where: np.ndarray) -> bool:
    return bool(np.count_nonzero(changed_cells(cells, before) & where) >= _FEWEST_CHANGED)
