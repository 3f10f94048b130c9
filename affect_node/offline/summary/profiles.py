"""What a report shows of each person or group: all their figures, whatever the period."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from affect_node.offline.summary.course import Course
from affect_node.offline.summary.moments import FIRST_DATE
from affect_node.offline.summary.spells import LowSpells
from affect_node.offline.summary.tally import Tally, living


@dataclass(frozen=True)
class Timeline:
    first: float
    last: float
    bin_seconds: float
    bins: pd.DataFrame


@dataclass(frozen=True)
class GroupProfile:
    key: tuple[str, ...]
    figures: dict[str, Any]
    timelines: list[Timeline]  # one for the recordings with dates, and one for those without
    spells: list[dict[str, Any]]


class Profiler:
    def __init__(self, by: Sequence[str], low: float) -> None:
        self._by, self.low = list(by), low
        self._tally, self._spells = Tally(by), LowSpells(by, low)
        self._courses: dict[bool, Course] = {}

    def add(self, spans: pd.DataFrame) -> None:
        self._tally.add(spans)
        if len(seen := living(spans)):
            self._spells.add(seen)
        for has_dates, part in seen.groupby(seen["start"] >= FIRST_DATE):
            self._courses.setdefault(has_dates, Course(self._by)).add(part)

    def totals(self) -> pd.DataFrame:
        return self._tally.table()

    def profiles(self, totals: pd.DataFrame) -> Iterator[GroupProfile]:
        """For some rows of `totals()`, in each of which somebody was seen."""
        if not self._courses:
            return
        spells = self._spells.table()
        courses = [(course, course.table()) for course in self._courses.values()]
        for figures in totals.to_dict("records"):
            key = tuple(figures[column] for column in self._by)
            timelines = [
                Timeline(course.first, course.last, course.bin_seconds, bins)
                for course, table in courses
                if len(bins := rows_of(table, self._by, key))
            ]
            own_spells = rows_of(spells, self._by, key).to_dict("records")
            yield GroupProfile(key, figures, timelines, own_spells)


def rows_of(table: pd.DataFrame, by: list[str], key: tuple[str, ...]) -> pd.DataFrame:
    return table[(table[by] == list(key)).all(axis="columns")]
