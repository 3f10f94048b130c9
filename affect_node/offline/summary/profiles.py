"""What a report shows of each person or group: all their figures, whatever the period."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any

import pandas as pd

from affect_node.offline.recordings.frame import FIRST_DATE
from affect_node.offline.summary.course import Course
from affect_node.offline.summary.overlap import counted_once
from affect_node.offline.summary.periods import periods_of
from affect_node.offline.summary.spells import Key, Spell
from affect_node.offline.summary.tally import Tally, living


@dataclass(frozen=True)
class Timeline:
    first: float
    last: float
    bin_seconds: float
    bins: pd.DataFrame


@dataclass(frozen=True)
class GroupProfile:
    key: Key
    figures: dict[str, Any]
    timelines: list[Timeline]  # one for the recordings with dates, and one for those without
    spells: list[Spell]  # longest first
    days: pd.DataFrame  # figures for each day that was recorded


class Profiler:
    def __init__(self, by: Sequence[str], low: float, zone: tzinfo | None) -> None:
        self._by, self.low, self._zone = list(by), low, zone
        self._tally, self._daily = Tally(by, low), Tally([*by, "day"], low)
        self._courses: dict[bool, Course] = {}
        self.extent: tuple[float, float] | None = None  # of the recordings that have dates

    def add(self, spans: pd.DataFrame) -> None:
        self._tally.add(spans)
        is_dated = bool(spans["start"].iloc[0] >= FIRST_DATE)  # a table never has both kinds
        if is_dated:
            self._daily.add(spans.assign(day=periods_of(spans["start"], "day", self._zone)))
            first = self.extent[0] if self.extent else spans["start"].min()
            self.extent = first, (spans["start"] + spans["duration"]).max()
        if len(seen := living(spans)):
            course = self._courses.setdefault(is_dated, Course(self._by))
            course.add(seen, counted_once(seen, [*self._by, "person"]))

    def totals(self) -> pd.DataFrame:
        return self._tally.table()

    def days(self) -> pd.DataFrame:
        return self._daily.table() if self.extent else pd.DataFrame(columns=[*self._by, "day"])

    def profiles(self, totals: pd.DataFrame) -> Iterator[GroupProfile]:
        """For some rows of `totals()`, in each of which somebody was seen."""
        courses = [(course, course.table()) for course in self._courses.values()]
        days = self.days()
        for figures in totals.to_dict("records"):
            key = tuple(figures[column] for column in self._by)
            timelines = [
                Timeline(course.first, course.last, course.bin_seconds, bins)
                for course, table in courses
                if len(bins := rows_of(table, self._by, key))
            ]
            spells = self._tally.spells.of(key)
            yield GroupProfile(key, figures, timelines, spells, rows_of(days, self._by, key))


def rows_of(table: pd.DataFrame, by: list[str], key: Key) -> pd.DataFrame:
    return table[(table[by] == list(key)).all(axis="columns")]
