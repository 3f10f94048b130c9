"""Moments from the CSV that `affect analyze` writes, also after a spreadsheet has saved it."""

import math
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import pandas as pd

from affect_node.errors import AffectError
from affect_node.offline.summary.data_frames import frame_rows
from affect_node.offline.summary.moments import Appearance, Moment, checked_time, composed
from affect_node.support.tables import Row, read_rows, unguarded

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
DATA_FRAME = Path("the DataFrame")
_NEEDED = ("source", "frame", "time", "id", "emotion", "valence", "arousal")
_FLAGS = {"": False, "false": False, "0": False, "true": True, "1": True}
_RESORT = "sort the table by source and then by frame"


def table_moments(table: Path | pd.DataFrame) -> Iterator[Moment]:
    if isinstance(table, Path):
        return _moments(read_rows(table, ["time"]))
    order = [column for column in ("source", "frame") if column in table]
    return _moments(frame_rows(table.sort_values(order, kind="stable"), DATA_FRAME))


def _moments(all_rows: Iterator[Row]) -> Iterator[Moment]:
    finished: set[str] = set()
    for source, rows in groupby(all_rows, key=lambda row: row["source"]):
        name, latest = composed(unguarded(source)), -math.inf
        for _, same_frame in groupby(rows, key=lambda row: row["frame"]):
            first, *others = same_frame
            if source not in finished and latest == -math.inf:
                _check_columns(first)
            moment = _moment(name, [first, *others])
            if source in finished or moment.frame <= latest:
                raise first.error(f"frame {first['frame']} of {name} is out of order: {_RESORT}")
            latest = moment.frame
            yield moment
        finished.add(source)


def _check_columns(row: Row) -> None:
    if missing := [column for column in _NEEDED if column not in row.header]:
        raise AffectError(
            f"{row.path} has no column {', '.join(missing)}: is it a table of `affect analyze`?"
        )
    if not row["source"]:
        raise row.error("source is empty")


def _moment(source: str, rows: list[Row]) -> Moment:
    people = [_appearance(row) for row in rows if row["id"] or row["emotion"]]
    row = rows[-1]
    if len({person.id for person in people}) < len(people):
        raise row.error(f"frame {row['frame']} holds an id twice: remove the repeated rows")
    try:
        return Moment(source, checked_time(_filled(row, "time")), people, _filled(row, "frame"))
    except ValueError as error:
        raise row.error(str(error)) from error


def _appearance(row: Row) -> Appearance:
    if not row["id"]:
        raise row.error("id is empty")
    if (is_picture := _FLAGS.get(row["is_picture"].lower())) is None:
        raise row.error(f"is_picture is {row['is_picture']!r}: write true or false")
    try:
        return Appearance(
            row["id"],
            composed(unguarded(row["name"])),
            row["emotion"].lower(),
            _filled(row, "valence"),
            _filled(row, "arousal"),
            _optional(row, "attention"),
            is_picture,
            _optional(row, "mood_valence"),
        ).checked()
    except ValueError as error:
        raise row.error(str(error)) from error


def _optional(row: Row, column: str) -> float:
    return math.nan if (number := row.number(column)) is None else number


def _filled(row: Row, column: str) -> float:
    if (number := row.number(column)) is None:
        raise row.error(f"{column} is empty")
    return number
