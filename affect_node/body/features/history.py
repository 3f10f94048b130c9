"""What a CRBM remembers of the frames before the current one: v_<t in equation 5."""

from collections import deque
from itertools import pairwise

import numpy as np

from affect_node.body.features.body_frame import decay
from affect_node.body.vectors import or_zero

_SECONDS = (0.5, 5.0)
_KEPT = np.array([decay(seconds) for seconds in _SECONDS], np.float32).reshape(-1, 1, 1, 1)
_PEAK_FADE = 1 - decay(_SECONDS[-1])
_STEADY_LAG = 4  # frames; over this span, change is movement and not a sensor's jitter
_LEAST_MOVEMENT, _LEAST_RANGE = 0.01, 0.03  # metres, about a sensor's jitter

Rows = np.ndarray | slice


class RecentFrames:
    """The paper's history: the last frames as they were. Values are (clips, n)."""

    visible_channels = 1

    def __init__(self, frames: int) -> None:
        self._frames: deque[np.ndarray] = deque(maxlen=frames + 1)
        self._length = frames

    def push(self, values: np.ndarray) -> None:
        self._frames.appendleft(values)

    def channels(self, rows: Rows) -> list[np.ndarray]:
        """The current frame's visible channels, then the history's. Each is (rows, n)."""
        return [self._ago(lag)[rows] for lag in range(self._length + 1)]

    def _ago(self, lag: int) -> np.ndarray:
        return self._frames[min(lag, len(self._frames) - 1)]


class Summaries(RecentFrames):
    """Changes over three spans of the last frames, and running statistics at two time scales.

    The paper's third of a second holds no whole stride or gesture. These reach back seconds
    with about as many inputs.
    """

    visible_channels = 2

    def __init__(self, frames: int) -> None:
        super().__init__(frames)
        self._lags = (1, max(frames // 4, 1), max(frames // 2, 1), frames)

    def push(self, values: np.ndarray) -> None:
        if self._frames:
            self._absorb(self._ago(0))
        else:
            self._sums = np.zeros((len(_SECONDS), 5, *values.shape), np.float32)
            self._lowest = self._highest = values
        super().push(values)

    def _absorb(self, values: np.ndarray) -> None:
        changes = np.abs(values - self._ago(1)), np.abs(values - self._ago(_STEADY_LAG))
        self._sums *= _KEPT
        self._sums += or_zero(np.array([~np.isnan(values), values, values * values, *changes]))
        fade = _PEAK_FADE / 2 * (self._highest - self._lowest)
        self._lowest = np.fmin(self._lowest + fade, values)
        self._highest = np.fmax(self._highest - fade, values)

    def channels(self, rows: Rows) -> list[np.ndarray]:
        now, *past = (self._ago(lag)[rows] for lag in (0, *self._lags))
        weight, total, squares, quick, steady = self._sums[:, :, rows].swapaxes(0, 1)
        weight = np.where(weight > 0.5, weight, np.nan)
        mean = total / weight
        spread = np.sqrt(np.abs(squares / weight - mean * mean))
        return [
            *(now, now - past[0]),
            *(later - earlier for later, earlier in pairwise(past)),
            *mean,
            *self._scaled([*spread, *(quick / weight), steady[-1] / weight[-1]], rows),
            *(self._lowest[rows], self._highest[rows]),
        ]

    def _scaled(self, movement: list[np.ndarray], rows: Rows) -> list[np.ndarray]:
        return movement


class LogSummaries(Summaries):
    """Amounts of movement, and the recent range, as logarithms.

    Twice as vigorous is then the same step for a small gesture as for a run.
    """

    def _scaled(self, movement: list[np.ndarray], rows: Rows) -> list[np.ndarray]:
        extent = self._highest[rows] - self._lowest[rows]
        return [*(np.log(it + _LEAST_MOVEMENT) for it in movement), np.log(extent + _LEAST_RANGE)]
