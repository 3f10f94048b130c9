"""Thumbnails of a tracked head, to tell whether a face continues that track. They end with it."""

from collections import deque

import cv2
import numpy as np

from affect_node.vision.square import Square

_HEAD_CELLS, _CHEST_CELLS = 12, 4  # a side: far too coarse to recognise anyone elsewhere
_SAME_COLOUR = 24  # levels of 255
_MOST_THUMBNAILS, _NEW_THUMBNAIL = (
    16,
    0.93,
)  # a head that is less like those held than this is added
_CENTRES = (np.mgrid[:_CHEST_CELLS, :_CHEST_CELLS].T + 0.5) / _CHEST_CELLS


class Thumbnail:
    """Of a head and the chest below it."""

    def __init__(self, image: np.ndarray, face: Square) -> None:
        head = face.lowered(-0.15).scaled(1.3).cut(image, _HEAD_CELLS, cv2.BORDER_REPLICATE)
        self._head = head[:, 1:-1]
        pattern = self._head.ravel() - self._head.mean()
        self.pattern = pattern / max(float(np.linalg.norm(pattern)), 1.0)
        chest = face.lowered(1.4).scaled(1.4)
        self._chest = chest.cut(image, _CHEST_CELLS, cv2.BORDER_REPLICATE, fineness=6)
        places = chest.to_image(_CENTRES)
        self._in_view = ((places >= 0) & (places < image.shape[1::-1])).all(axis=2)

    def head_change(self, other: "Thumbnail") -> float:
        """The share of cells that have another colour."""
        return float(_differing(self._head, other._head).mean())

    def chest_change(self, other: "Thumbnail") -> float | None:
        """None if too little of the chest shows in both."""
        shared = self._in_view & other._in_view
        if shared.sum() < _CHEST_CELLS:
            return None
        return float(_differing(self._chest, other._chest)[shared].mean())


class AppearanceModel:
    def __init__(self, thumbnail: Thumbnail) -> None:
        self.latest = thumbnail
        self._thumbnails = deque([thumbnail], maxlen=_MOST_THUMBNAILS)

    def add(self, thumbnail: Thumbnail) -> None:
        if self._closest(thumbnail)[0] < _NEW_THUMBNAIL:
            self._thumbnails.append(thumbnail)
        self.latest = thumbnail

    def likeness(self, thumbnail: Thumbnail) -> float:
        """The correlation with the closest thumbnail, reduced if the clothes differ."""
        correlation, kept = max(
            self._closest(thumbnail),
            (float(self.latest.pattern @ thumbnail.pattern), self.latest),
            key=lambda pair: pair[0],
        )
        return correlation - 0.1 * (kept.chest_change(thumbnail) or 0)

    def _closest(self, thumbnail: Thumbnail) -> tuple[float, Thumbnail]:
        correlations = [float(kept.pattern @ thumbnail.pattern) for kept in self._thumbnails]
        return max(correlations), self._thumbnails[correlations.index(max(correlations))]


def _differing(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return cv2.absdiff(one, other).max(axis=2) > _SAME_COLOUR
