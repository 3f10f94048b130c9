"""Each group's valence and arousal over time, in bins that widen as the records go on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from affect_node.offline.summary.tally import Sums

_MOST_BINS = 250
# Each is a multiple of the one before, so that bins can be merged after the fact.
_BIN_SECONDS = (
    *(0.1, 0.2, 1, 2, 10, 30, 60, 300, 600, 1800),
    *(3600 * hours for hours in (1, 3, 6, 12)),
    *(86400 * 2**power for power in range(10)),
)


class Course:
    def __init__(self, by: Sequence[str]) -> None:
        self._by = list(by)
        self._sums = Sums([*by, "start"])
        self.first, self.last, self.bin_seconds = np.inf, -np.inf, 0.0

    def add(self, seen: pd.DataFrame, seconds: pd.Series) -> None:
        is_first = not self.bin_seconds
        self.first = min(self.first, seen["start"].min())
        self.last = max(self.last, (seen["start"] + seen["duration"]).max())
        least = max((self.last - self.first) / _MOST_BINS, seen["duration"].median() - 1e-6)
        width = next(width for width in _BIN_SECONDS if width >= max(least, self.bin_seconds))
        if width != self.bin_seconds:
            self.bin_seconds, finer, self._sums = width, self._sums, Sums([*self._by, "start"])
            if not is_first:
                self._add_to_bins(finer.total())
        weighted = {rating: seconds * seen[rating] for rating in ("valence", "arousal")}
        self._add_to_bins(seen[[*self._by, "start"]].assign(seconds=seconds, **weighted))

    def table(self) -> pd.DataFrame:
        """The group's columns, each bin's `start`, and its `valence` and `arousal`."""
        table = self._sums.total().sort_values("start")
        for rating in ("valence", "arousal"):
            table[rating] /= table["seconds"]
        return table

    def _add_to_bins(self, sums: pd.DataFrame) -> None:
        bins = (sums["start"] + 1e-4) // self.bin_seconds  # or rounding would misplace an edge
        self._sums.add(sums.assign(start=bins * self.bin_seconds))
