"""A study's own columns, such as participant and stimulus, for recordings or parts of them."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from datetime import tzinfo
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import pandas as pd

from affect_node.errors import AffectError
from affect_node.offline.summary.data_frames import frame_rows
from affect_node.offline.summary.moments import composed
from affect_node.offline.summary.times import Time
from affect_node.support.tables import Row, read_rows, unguarded

_SHORTEST_SECONDS = 0.03  # a frame
_LIMITS = (("from", "start"), ("to", "end"))


class Window(NamedTuple):
    start: float
    end: float  # the first instant after it
    row: Row


class Windows:
    """The labelled parts of one recording, in the time of its frames. They do not overlap."""

    def __init__(self, windows: Iterable[Window] = ()) -> None:
        self._windows = sorted(windows, key=lambda window: window.start)
        self._edges = [edge for window in self._windows for edge in window[:2]] + [math.inf]

    def row_at(self, time: float) -> Row | None:
        number, is_inside = divmod(bisect_right(self._edges, time), 2)
        return self._windows[number].row if is_inside else None

    def next_edge(self, time: float) -> float:
        return self._edges[bisect_right(self._edges, time)]


class SourceLabels:
    """A row's `source` may leave out folders from the front, as long as it fits one way only."""

    def __init__(self, table: Path | pd.DataFrame, zone: tzinfo | None = None) -> None:
        self.path = path = table if isinstance(table, Path) else Path("the labels")
        self.rows = list(read_rows(path, ["source"]) if table is path else frame_rows(table, path))
        if not self.rows:
            raise AffectError(f"{path} has no rows")
        self.columns = [column for column in self.rows[0].header if column not in ("", "source")]
        self._by_file_name: defaultdict[str, list[Row]] = defaultdict(list)
        self._times: dict[int, list[Time]] = {}
        for row in self.rows:
            if not (parts := _parts(row["source"])):
                raise row.error("source is empty")
            self._by_file_name[parts[-1]].append(row)
            self._times[row.line] = [Time.read(row, column, zone) for column in ("start", "end")]
        self._fitting: dict[str, list[Row]] = {}

    def windows(self, source: str, began: float | None, **only: str) -> Windows:
        """`began` is the time of the source's first frame, or None if it is an unknown date.

        `only`, such as `name="anna"`, leaves out the rows that have other values there.
        """
        self._fitting[source] = self._find(source)
        distinct = {  # a row that is repeated does no harm
            tuple(row[column] for column in self.columns): row
            for row in reversed(self._fitting[source])
            if all(row[column] == value for column, value in only.items())
        }
        windows = [self._window(row, source, began) for row in distinct.values()]
        windows.sort(key=lambda window: (window.start, window.row.line))
        for earlier, later in pairwise(windows):
            if later.start < earlier.end:
                raise later.row.error(
                    f"{source} already has other labels, on line {earlier.row.line}, and the two "
                    "overlap: give them a start and end that do not, or put them in two files"
                )
        return Windows(windows)

    def texts(self, column: str) -> dict[int, str]:
        """The column's cells, by line."""
        return {row.line: _text(row[column]) for row in self.rows}

    def remarks(self, lines_used: set[int]) -> list[str]:
        """On what only one side has, once all the sources have been looked up."""
        unlabelled = sorted(source for source, rows in self._fitting.items() if not rows)
        if unlabelled and len(unlabelled) == len(self._fitting):
            raise AffectError(f"{self.path} names none of the sources, such as {unlabelled[0]}")
        used = [row.cells for row in self.rows if row.line in lines_used]
        if not used:
            first = next(row for rows in self._fitting.values() for row in rows)
            raise first.error(f"no frame lies in {_described(first)}, nor in any other row's time")
        unused = [row for row in self.rows if row.line not in lines_used and row.cells not in used]
        cases = {
            f"no row in {self.path}, and so empty labels": unlabelled,
            f"in {self.path}, but with no results": list(map(_described, unused)),
        }
        return [f"{case}: {_some(sources)}" for case, sources in cases.items() if sources]

    def _window(self, row: Row, source: str, began: float | None) -> Window:
        start, end = (time.on_clock(source, began) for time in self._times[row.line])
        if end <= start:
            raise row.error(
                f"end {row['end']} is not after start {row['start']}: "
                "a spreadsheet may have rounded them"
            )
        if end - start < _SHORTEST_SECONDS:
            raise row.error(
                f"{_described(row)} is shorter than a frame: "
                "a spreadsheet may have saved the times in days, not seconds"
            )
        return Window(start, end, row)

    def _find(self, source: str) -> list[Row]:
        wanted = _parts(source)
        fitting = defaultdict(list)
        for row in self._by_file_name.get(wanted[-1], []) if wanted else []:
            parts = _parts(row["source"])
            shared = min(len(parts), len(wanted))
            if parts[-shared:] == wanted[-shared:]:
                fitting[shared, parts == wanted].append(row)
        return fitting[max(fitting)] if fitting else []


def _text(cell: str) -> str:
    return composed(unguarded(cell))


def _parts(source: str) -> tuple[str, ...]:
    return PureWindowsPath(_text(source)).parts  # which splits at both kinds of slash


def _described(row: Row) -> str:
    limits = (f" {word} {row[column]}" for word, column in _LIMITS if row[column])
    return row["source"] + "".join(limits)


def _some(sources: list[str]) -> str:
    return ", ".join(sources[:3]) + (f" and {len(sources) - 3} more" if sources[3:] else "")
