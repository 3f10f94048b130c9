"""The `start` and `end` of a labels file, as people type them and spreadsheets save them."""

import math
import re
from dataclasses import dataclass
from datetime import tzinfo

import pandas as pd

from affect_node.offline.recordings.frame import FIRST_DATE
from affect_node.offline.summary.periods import is_ambiguous
from affect_node.support.tables import Row

_NUMBER = re.compile(r"\+?[\d.,]+([eE][-+]?\d+)?")
_STOPWATCH = re.compile(r"\d+:[0-5]?\d(:[0-5]\d([.,]\d+)?|[.,]\d+)")
_YEAR_FIRST = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?[T ]+\d\d?:\d\d.*")
_DAY_FIRST = re.compile(r"\d\d?\.\d\d?\.\d{4} +\d\d?:\d\d.*")  # dots never put the month first
_DATED = "2026-06-01 14:05:00"


@dataclass(frozen=True)
class Time:
    row: Row
    column: str
    seconds: float  # Unix time, or seconds into the source; infinite for an empty cell

    @classmethod
    def read(cls, row: Row, column: str, zone: tzinfo | None) -> "Time":
        if not row[column]:
            return cls(row, column, -math.inf if column == "start" else math.inf)
        try:
            return cls(row, column, _seconds(row, column, zone))
        except ValueError as error:
            raise row.error(f"{column} is {row[column]!r}, {error}") from error

    def on_clock(self, source: str, began: float | None) -> float:
        """In the time of a source's frames, the first of which is at `began`, if that is known."""
        is_dated = began is None or began >= FIRST_DATE
        if math.isinf(self.seconds) or (self.seconds >= FIRST_DATE) == is_dated:
            return self.seconds
        if not is_dated:
            problem = f"but {source} has no dates: write seconds into it"
        elif ":" in self.row[self.column]:
            problem = f"which may be a time of day: write seconds, or a date too, like {_DATED}"
        elif began is None:
            problem = (
                f"but the table lacks the first frame of {source}: analyze it with "
                f"--empty-frames, or write times like {_DATED}"
            )
        else:
            return began + self.seconds
        raise self.row.error(f"{self.column} is {self.row[self.column]!r}, {problem}")


def _seconds(row: Row, column: str, zone: tzinfo | None) -> float:
    text = row[column]
    if row.delimiter == "," and re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError("whose comma may mark thousands or decimals: leave it out, or use a point")
    if _NUMBER.fullmatch(text):
        return row.number(column) or 0.0
    if _STOPWATCH.fullmatch(text):
        parts = reversed(text.replace(",", ".").split(":"))
        return sum(float(part) * 60**power for power, part in enumerate(parts))
    if _YEAR_FIRST.fullmatch(text) or _DAY_FIRST.fullmatch(text):
        return _unix_time(text, zone)
    if re.fullmatch(r"\d+:\d\d", text):
        raise ValueError("which may be hours or minutes: write seconds, or h:mm:ss")
    if re.match(r"\d\d?[-/]\d\d?[-/]\d", text):
        raise ValueError(f"whose day and month can be confused: write it like {_DATED}")
    raise ValueError(f"not a time: write seconds from 0 up, h:mm:ss, or a time like {_DATED}")


def _unix_time(text: str, zone: tzinfo | None) -> float:
    try:
        stamp = pd.to_datetime(text, dayfirst=bool(_DAY_FIRST.match(text)), format="mixed")
    except ValueError as error:
        raise ValueError(f"not a date and time: write it like {_DATED}") from error
    time = stamp.to_pydatetime(warn=False)
    if time.tzinfo:
        return time.timestamp()
    if is_ambiguous(time, zone):
        raise ValueError("when the clocks changed: add the offset from UTC, like +01:00")
    return time.replace(tzinfo=zone).timestamp()
