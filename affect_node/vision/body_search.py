"""Searching for people whose face does not show, only where the image has changed."""

import math
from collections.abc import Sequence

import numpy as np

from affect_node.vision.body_detector import BodyDetection, BodyDetector
from affect_node.vision.outline import Outline, changed_cells, covered
from affect_node.vision.square import Square

_CLOSEST = 0.65  # of a window. The detector can just see a body of a third of what it is shown
_MOST_WINDOWS = 6
_CELLS = 28  # a side of a window
_COMPARE_SECONDS = 0.19
# For a window, after a search that found nobody. What goes on changing may be a television.
_REST_SECONDS, _LONG_REST_SECONDS, _SHORT_RESTS = 0.3, 0.7, 6
_FEWEST_CHANGED = 3
_KNOWN_MARGIN = 2.2  # in sides of the face: change this near to someone is their own movement


class _Window:
    """Covers the strip of the image that is nearer to it than to any other window."""

    def __init__(self, square: Square, others: Sequence[Square]) -> None:
        self.square = square
        self.places = square.to_image((np.mgrid[:_CELLS, :_CELLS].T + 0.5) / _CELLS)
        distances = [np.linalg.norm(self.places - it.centre, axis=-1) for it in (square, *others)]
        self._own = np.argmin(distances, axis=0) == 0
        self._cells: np.ndarray | None = None
        self.changed = self._own.copy()  # since the search before the last, which gives two tries
        self._changed_since_search = np.zeros_like(self._own)
        self.rests_until = -math.inf
        self._rests = 0  # since it was last quiet
        self._zooms_in = True

    def update(self, image: np.ndarray, known: Sequence[Outline]) -> None:
        cells = self.square.cut(image, _CELLS, fineness=3)
        if self._cells is None:
            self._cells = cells
        changed = changed_cells(cells, self._cells)
        self._cells[changed] = cells[changed]  # so that slow change adds up in the others
        if changed.any():
            self.mark_changed(changed & ~covered(known, self.square, _CELLS, _KNOWN_MARGIN))

    def mark_changed(self, cells: np.ndarray) -> None:
        self._changed_since_search |= cells & self._own
        self.changed |= self._changed_since_search

    def is_due(self, now: float) -> bool:
        return now >= self.rests_until and int(self.changed.sum()) >= _FEWEST_CHANGED

    def rest(self, now: float) -> None:
        self.changed, self._changed_since_search = (
            self._changed_since_search,
            np.zeros_like(self._changed_since_search),
        )
        self._rests = self._rests + 1 if self.changed.any() else 0
        keeps_changing = self._rests > _SHORT_RESTS
        self.rests_until = now + (_LONG_REST_SECONDS if keeps_changing else _REST_SECONDS)
        self._zooms_in = not (self._zooms_in and self.changed.any())

    def target(self) -> Square:
        """Zoom in on the change, but not twice in a row: it may be one arm of someone near."""
        places, whole = self.places[self.changed], self.square
        low, high = places.min(axis=0), places.max(axis=0)
        side = max(1.25 * float((high - low).max()), _CLOSEST * whole.side)
        x, y = ((low + high) / 2).tolist()
        return Square(x, y, side, whole.angle) if self._zooms_in and side < whole.side else whole

    def has_changed_at(self, body: BodyDetection) -> bool:
        """Require motion on the detected body itself, and not on a television beside it."""
        trunk = Outline(np.array([body.head.centre, body.region.centre]), body.head)
        return bool((covered([trunk], self.square, _CELLS, _KNOWN_MARGIN) & self.changed).any())


class BodySearch:
    def __init__(self, detector: BodyDetector) -> None:
        self._detector = detector
        self.reset()

    def reset(self) -> None:
        """The whole of the next image counts as changed."""
        self._windows: list[_Window] = []
        self._upright = 0.0
        self._compared_at = -math.inf

    def update(
        self, image: np.ndarray, known: Sequence[Outline], upright: float, now: float
    ) -> None:
        if not self._windows or upright != self._upright:
            squares = _squares(image.shape[1], image.shape[0], upright)
            self._windows = [_Window(square, squares) for square in squares]
            self._upright, self._compared_at = upright, -math.inf
        if now - self._compared_at >= _COMPARE_SECONDS:
            self._compared_at = now
            for window in self._windows:
                window.update(image, known)

    def look_again(self, outline: Outline) -> None:
        """Mark the place where someone was lost as changed, so that it is searched."""
        for window in self._windows:
            window.mark_changed(covered([outline], window.square, _CELLS, 0))

    def is_due(self, now: float) -> bool:
        return any(window.is_due(now) for window in self._windows)

    def search(
        self, image: np.ndarray, known: Sequence[Outline], now: float
    ) -> BodyDetection | None:
        """The likeliest new body in a window that is due. Known bodies are masked out."""
        due = (window for window in self._windows if window.is_due(now))
        self._searched = window = min(due, key=lambda window: window.rests_until)
        target = window.target()
        picture = target.cut(image, self._detector.size)
        for outline in known:
            outline.paint(picture, target, 128)
        for body in self._detector.detect(picture, target):
            is_new = all(body.head.separation(outline.head) > 1 for outline in known)
            if is_new and window.has_changed_at(body):
                return body
        return None

    def give_up(self, now: float) -> None:
        """Pause the window just searched. One that had someone stays due: it may hold more."""
        self._searched.rest(now)


def _squares(width: int, height: int, upright: float) -> list[Square]:
    """In a row along the longer side. They overlap by a third or more, to cut nobody in two."""
    longer, shorter = max(width, height), min(width, height)
    side = min(max(shorter, 1.5 * longer / _MOST_WINDOWS), longer)
    count = 1 + math.ceil((longer - side) / (side * 2 / 3))
    places = np.linspace(side / 2, longer - side / 2, count).tolist()
    if width >= height:
        return [Square(x, height / 2, side, upright) for x in places]
    return [Square(width / 2, y, side, upright) for y in places]
