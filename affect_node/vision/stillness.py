"""Sparing the search those windows in which nothing has changed."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from affect_node.vision.square import Square

_CELLS = 24  # a side, so that the smallest face a window can show covers four
_NOTICEABLE = (4, 10)  # levels of 255 in a dark and a lit window; a cell's noise stays below
_LIT = 80
_SEARCH_EVERY = 12  # turns, even so
_CENTRES = (np.mgrid[:_CELLS, :_CELLS].T + 0.5) / _CELLS


@dataclass
class _Searched:
    cells: np.ndarray
    quiet_turns: int = 0


class Stillness:
    def __init__(self) -> None:
        self._searched: dict[Square, _Searched] = {}

    def may_skip(
        self, image: np.ndarray, window: Square, known: Sequence[Square], allow_sway: bool
    ) -> bool:
        """Changes in the `known` faces do not count. Any other earns two searches.

        With `allow_sway`, nor does a colour that has only come over from the next cell.
        """
        cells = window.cut(image, _CELLS, fineness=6)
        last = self._searched.get(window)
        if not last or _lies_outside(_changes(cells, last.cells, allow_sway), window, known):
            self._searched[window] = _Searched(cells)
            return False
        last.quiet_turns += 1
        return last.quiet_turns % _SEARCH_EVERY != 1


def _changes(cells: np.ndarray, before: np.ndarray, allow_sway: bool) -> np.ndarray:
    """The centres of the cells that have changed, running 0..1 across the window."""
    reach = np.ones((3, 3) if allow_sway else (1, 1), np.uint8)
    nearest = cells.clip(cv2.erode(before, reach), cv2.dilate(before, reach))
    noticeable = np.interp(before.mean(), (0, _LIT), _NOTICEABLE)
    return _CENTRES[cv2.absdiff(cells, nearest).max(axis=2) > noticeable]


def _lies_outside(changes: np.ndarray, window: Square, known: Sequence[Square]) -> bool:
    places = window.to_image(changes)
    for face in known:
        places = places[np.linalg.norm(places - face.centre, axis=1) > 0.8 * face.side]
    return len(places) > 0
