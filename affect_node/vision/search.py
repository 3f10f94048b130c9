"""Where to look for newcomers: windows that cover every face size, a few of them each frame."""

import math
from dataclasses import dataclass

import numpy as np

from affect_node.vision.square import Square

_WINDOW_IN_FACES = 12  # the far detector finds faces down to this fraction of its window
_LEVEL_RATIO = 2.5
_SWEEP_SECONDS = 0.4
_SLOW_SWEEP_SECONDS = 0.9  # for the smallest faces of a large image
_MOST_WINDOWS_IN_A_FAST_SWEEP = 8
# A few faces are missed at any one scale, so the image is also combed, slowly, at a finer one.
_COMB_WINDOW_IN_FACES = 8
_COMB_WINDOWS_A_SECOND = 2
_MOST_WINDOWS_A_FRAME = 20  # of one sweep, lest a slow frame make the next one slower


@dataclass
class _Sweep:
    """Windows that take turns, so that each is searched once in `seconds`."""

    windows: list[Square]
    seconds: float
    position: float = 0.0

    def advance(self, elapsed: float) -> list[Square]:
        count = len(self.windows)
        turns = min(count * elapsed / self.seconds, count, _MOST_WINDOWS_A_FRAME)
        start, end = self.position, self.position + turns
        self.position = end % count
        return [self.windows[turn % count] for turn in range(int(start), int(end))]


class Search:
    def __init__(self, width: int, height: int, min_size: int) -> None:
        *coarse, finest = _levels(width, height, min_size)
        windows = [window for level in coarse for window in level]
        self.shortcuts = set(windows[1:])  # the finest windows see the same faces, only later
        if len(finest) <= _MOST_WINDOWS_IN_A_FAST_SWEEP:
            self._sweeps = [_Sweep(windows + finest, _SWEEP_SECONDS)]
        else:
            self._sweeps = [_Sweep(windows, _SWEEP_SECONDS), _Sweep(finest, _SLOW_SWEEP_SECONDS)]
        comb = _tiles(width, height, _COMB_WINDOW_IN_FACES * min_size, overlap=1.5 * min_size)
        if _COMB_WINDOW_IN_FACES * min_size < max(width, height):
            self._sweeps.append(_Sweep(comb, len(comb) / _COMB_WINDOWS_A_SECOND))
        self._time = -math.inf

    def due(self, now: float) -> list[Square]:
        """The windows whose turn has come: at first, all of them."""
        elapsed, self._time = now - self._time, now
        if math.isinf(elapsed):
            return [window for sweep in self._sweeps for window in sweep.windows]
        return [window for sweep in self._sweeps for window in sweep.advance(elapsed)]


def _levels(width: int, height: int, min_size: int) -> list[list[Square]]:
    """The whole image, then ever smaller tiles, down to those that show a face of `min_size`."""
    side: float = max(width, height)
    levels = [[Square(width / 2, height / 2, side)]]
    smallest = _WINDOW_IN_FACES * min_size
    while side > smallest:
        # Tiles overlap by the largest face that the level above could miss.
        overlap = side / _WINDOW_IN_FACES
        side = side / _LEVEL_RATIO if side / _LEVEL_RATIO > 1.25 * smallest else smallest
        levels.append(_tiles(width, height, side, overlap))
    return levels


def _tiles(width: int, height: int, side: float, overlap: float) -> list[Square]:
    columns, rows = (_centres(length, side, overlap) for length in (width, height))
    return [Square(x, y, side) for y in rows for x in columns]


def _centres(length: int, side: float, overlap: float) -> list[float]:
    if length <= side:
        return [length / 2]
    count = math.ceil((length - overlap) / (side - overlap))
    return np.linspace(side / 2, length - side / 2, count).tolist()
