"""Sums up rows of frames into rows of groups, as a stream, so that memory stays bounded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from itertools import chain
from pathlib import Path
from typing import TextIO

import pandas as pd

from affect_node.errors import AffectError
from affect_node.offline.recordings.bag_files import is_bag
from affect_node.offline.recordings.frame import FIRST_DATE, Skip
from affect_node.offline.summary.chronology import span_tables
from affect_node.offline.summary.labels import SourceLabels
from affect_node.offline.summary.moments import Moment
from affect_node.offline.summary.periods import PERIOD_SECONDS, local_time, periods_of
from affect_node.offline.summary.profiles import Profiler
from affect_node.offline.summary.record_reader import bag_moments, jsonl_moments
from affect_node.offline.summary.spans import spans_of
from affect_node.offline.summary.table_reader import DATA_FRAME, TABLE_SUFFIXES, table_moments
from affect_node.offline.summary.tally import FIGURES, PERSON_COLUMNS, Tally
from affect_node.support.progress import track
from affect_node.support.tables import as_text

_OWN_COLUMNS = ("source", *PERSON_COLUMNS, *PERIOD_SECONDS)
_EVERYTHING = "_all"  # a column with one value, so that no list of keys is ever empty


@dataclass(frozen=True)
class Grouping:
    """A user's labels go under keys of their own, so that they may have any name."""

    titles: dict[str, str]  # each key among the spans, and its column's name in the summary
    labels: SourceLabels | None
    zone: tzinfo | None

    @classmethod
    def by(cls, text: str, labels: SourceLabels | None, zone: tzinfo | None) -> "Grouping":
        names = [name.strip() for name in text.split(",") if name.strip()]
        if "id" in map(str.lower, names) and "source" not in map(str.lower, names):
            names.append("source")  # two recordings may use one id for different people
        return cls({_key(name.lower(), labels): name for name in names}, labels, zone)

    @property
    def periods(self) -> list[str]:
        return [key for key in self.titles if key in PERIOD_SECONDS]

    @property
    def groups(self) -> list[str]:
        return [_EVERYTHING, *(key for key in self.titles if key not in PERIOD_SECONDS)]

    def add_keys(self, spans: pd.DataFrame) -> None:
        spans[_EVERYTHING] = 0
        for key, title in self.titles.items():
            if key in PERIOD_SECONDS:
                spans[key] = periods_of(spans["start"], key, self.zone)
            elif self.labels and key not in _OWN_COLUMNS:
                spans[key] = spans["line"].map({0: ""} | self.labels.texts(title.lower()))


def _key(column: str, labels: SourceLabels | None) -> str:
    users_columns = labels.columns if labels else []
    if labels and column in users_columns:
        if column in (*_OWN_COLUMNS, *FIGURES):
            raise AffectError(f"the summary has a column {column} too: rename it in {labels.path}")
        return f"label {column}"
    if column not in _OWN_COLUMNS:
        known = ", ".join((*_OWN_COLUMNS, *users_columns))
        advice = "" if labels else ", or give your own with --labels"
        raise AffectError(f"there is no column {column} to group by: choose among {known}{advice}")
    return column


@dataclass(frozen=True)
class Summary:
    grouping: Grouping
    table: pd.DataFrame  # the grouping's keys, and FIGURES
    profiler: Profiler | None
    remarks: list[str]
    inputs: list[Path]

    def to_frame(self) -> pd.DataFrame:
        """Under the user's own column names, and rounded."""
        columns = {title: self.table[key] for key, title in self.grouping.titles.items()}
        for name in FIGURES:  # adding 0.0 turns -0.0 into 0.0
            columns[name] = self.table[name].round(3 if "seconds" in name else 4) + 0.0
        columns["longest_low_start"] = self.table["longest_low_start"].map(self._time)
        return pd.DataFrame(columns)

    def write_csv(self, file: TextIO) -> None:
        table = self.to_frame()
        for title in self.grouping.titles.values():
            table[title] = table[title].map(as_text)
        table.to_csv(file, header=list(map(as_text, table)), index=False, lineterminator="\n")

    def _time(self, seconds: float) -> float | str:
        if seconds >= FIRST_DATE:
            return local_time(seconds, self.grouping.zone).isoformat(timespec="seconds")
        return round(seconds, 3)


def summarise(
    inputs: Sequence[Path | pd.DataFrame],
    grouping: Grouping,
    low: float,
    skip: Skip,
    profiled: bool,
) -> Summary:
    distinct = {one.resolve() if isinstance(one, Path) else id(one): one for one in inputs}
    readers = [_read(one, skip) for one in distinct.values()]
    names = [one if isinstance(one, Path) else DATA_FRAME for one in inputs]
    tally = Tally([_EVERYTHING, *grouping.titles], low)
    profiler = Profiler(grouping.groups, low, grouping.zone) if profiled else None
    lines: set[int] = set()
    per_input = (spans_of(track(moments, "frames"), grouping.labels) for moments in readers)
    for spans in span_tables(chain.from_iterable(per_input)):
        grouping.add_keys(spans)
        tally.add(spans)
        if profiler:
            profiler.add(spans)
        lines.update(spans["line"].unique())
    if not lines:
        raise AffectError(
            f"there are no rows or records in {', '.join(map(str, names))}: if nobody was in "
            "view, analyze again with --empty-frames, or to a .jsonl file"
        )
    remarks = grouping.labels.remarks(lines) if grouping.labels else []
    return Summary(grouping, tally.table(), profiler, remarks, names)


def _read(path: Path | pd.DataFrame, skip: Skip) -> Iterator[Moment]:
    if not isinstance(path, Path):
        return table_moments(path)
    if not path.exists():
        raise AffectError(f"{path} does not exist")
    if is_bag(path):
        return bag_moments(path, skip)
    if path.is_file() and path.suffix.lower() in TABLE_SUFFIXES:
        return table_moments(path)
    if path.is_file() and path.suffix.lower() == ".jsonl":
        return jsonl_moments(path, skip)
    raise AffectError(f"{path} is not a .csv or .jsonl of `affect analyze`, nor a bag of ~/people")
