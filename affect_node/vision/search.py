"""Where to look for newcomers: windows that cover every face size, wherever something moved."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from affect_node.vision.motion import Motion
from affect_node.vision.square import QUARTER_TURN, Square

_WINDOW_IN_FACES = 12  # the far detector finds faces down to this fraction of its window
_LEVEL_RATIO = 2.5
_WIDEST_WINDOW = 20_000  # pixels
# A few faces are missed at any one scale, so the image is also searched at a finer one.
_FINE_WINDOW_IN_FACES = 8
_MOST_FINE_WINDOWS = 200
_OTHER_WAYS_UP = (QUARTER_TURN, -QUARTER_TURN, 2 * QUARTER_TURN)
_FEW_WINDOWS = 8

_MOTION_SECONDS = 0.095  # between looks for motion
_REPEAT_SECONDS = 0.4  # the least between searches of one window
_WINDOWS_A_SECOND, _WINDOWS_SAVED_UP, _MOST_WINDOWS_A_FRAME = 16, 8, 2
_PATROL_SECONDS = 0.7  # between windows that are searched though nothing moved


@dataclass
class _SearchWindow:
    window: Square
    period: float  # seconds, by which windows share the search when all have changed
    searched_at: float = -math.inf
    searched_before_at: float = -math.inf  # so that each change is searched twice
    searches: int = 0


class Search:
    def __init__(self, width: int, height: int, min_size: int, now: float) -> None:
        self.motion = Motion(width, height, min_size)
        self._levels = _levels(width, height, min_size)
        self._windows = [
            _SearchWindow(window, _REPEAT_SECONDS * (1 if len(level) <= _FEW_WINDOWS else 3))
            for level in self._levels
            for window in level
        ]
        self._fine_windows = _fine_windows(width, height, min_size) if self._levels else []
        self._patrol = self._patrol_windows()
        self._waiting: list[_SearchWindow] = []
        self._allowance = float(_WINDOWS_SAVED_UP)
        self._time = self._moved_at = -math.inf
        self._patrolled_at = now  # the first frame is searched in full

    def everywhere(self) -> list[Square]:
        return [one.window for one in self._windows]

    def more_finely(self, thorough: bool) -> list[Square]:
        return self._fine_windows if thorough or len(self._fine_windows) <= _FEW_WINDOWS else []

    def other_ways_up(self, thorough: bool) -> list[Square]:
        """The whole image at each other quarter turn, and if `thorough` its larger parts."""
        levels = [level for level in self._levels[: 1 + thorough] if len(level) <= _FEW_WINDOWS / 2]
        return [one.turned(turn) for level in levels for one in level for turn in _OTHER_WAYS_UP]

    def due(
        self, image: np.ndarray, known: Sequence[Square], now: float, upright: float, hurried: bool
    ) -> list[Square]:
        """The windows to search in this frame. Half as many when `hurried`."""
        earned = (now - self._time) * _WINDOWS_A_SECOND / (1 + hurried)
        self._allowance, self._time = min(self._allowance + earned, _WINDOWS_SAVED_UP), now
        if now - self._moved_at > _MOTION_SECONDS:
            self._moved_at = now
            self.motion.update(image, known, now)
            self._waiting = self._changed(now)
        count = int(min(self._allowance, max(_MOST_WINDOWS_A_FRAME, earned)))
        chosen, self._waiting = self._waiting[:count], self._waiting[count:]
        self._allowance -= len(chosen)
        for one in chosen:
            one.searched_before_at, one.searched_at, one.searches = (
                one.searched_at,
                now,
                one.searches + 1,
            )
        if chosen or hurried or not self._levels or now - self._patrolled_at < _PATROL_SECONDS:
            # What seems a camera on its side may be one person in bed, so also search level.
            return [one.window.turned(upright if one.searches % 3 else 0) for one in chosen]
        self._patrolled_at = now
        return [next(self._patrol).turned(upright)]

    def _changed(self, now: float) -> list[_SearchWindow]:
        """Most overdue first."""
        changed = [
            one
            for one in self._windows
            if self.motion.latest > one.searched_before_at
            and now - one.searched_at >= _REPEAT_SECONDS - _MOTION_SECONDS / 2
            and self.motion.last_change_in(one.window) > one.searched_before_at
        ]
        return sorted(changed, key=lambda one: (one.searched_at - now) / one.period)

    def _patrol_windows(self) -> Iterator[Square]:
        """Every window in turn, upright and rotated, to find someone who keeps still."""
        windows = self.everywhere()
        turned = [window.turned(turn) for window in windows for turn in _OTHER_WAYS_UP]
        for pair in zip(cycle(windows + self._fine_windows), cycle(turned)):
            yield from pair


def _levels(width: int, height: int, min_size: int) -> list[list[Square]]:
    """The whole image, then ever smaller tiles, down to those that show a face of `min_size`."""
    if min(width, height) < min_size / 2:
        return []
    smallest = _WINDOW_IN_FACES * min_size
    # Across a long strip, a wider window would see only faces that are too large for it.
    side: float = min(max(width, height), _WINDOW_IN_FACES * min(width, height), _WIDEST_WINDOW)
    levels = [_tiles(width, height, side, side / _WINDOW_IN_FACES)]
    while side > smallest:
        # Tiles overlap by the largest face that the level above could miss.
        overlap = side / _WINDOW_IN_FACES
        side = side / _LEVEL_RATIO if side / _LEVEL_RATIO > 1.25 * smallest else smallest
        levels.append(_tiles(width, height, side, overlap))
    return levels


def _fine_windows(width: int, height: int, min_size: int) -> list[Square]:
    side = _FINE_WINDOW_IN_FACES * min_size
    windows = _tiles(width, height, side, overlap=1.5 * min_size)
    return windows if side < max(width, height) and len(windows) <= _MOST_FINE_WINDOWS else []


def _tiles(width: int, height: int, side: float, overlap: float) -> list[Square]:
    columns, rows = (_centres(length, side, overlap) for length in (width, height))
    return [Square(x, y, side) for y in rows for x in columns]


def _centres(length: int, side: float, overlap: float) -> list[float]:
    if length <= side:
        return [length / 2]
    count = math.ceil((length - overlap) / (side - overlap))
    return np.linspace(side / 2, length - side / 2, count).tolist()
