"""Results as tables: of people, events or landmarks, in CSV or JSON lines."""

import csv
import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TextIO

from affect_node.categories import CATEGORIES
from affect_node.offline.findings import Reading
from affect_node.offline.outputs import Writer
from affect_node.support.tables import as_text

_MOMENT = ("source", "frame", "time")
_ESTIMATE = ("emotion", "confidence", "valence", "arousal")
_BOX = ("x", "y", "width", "height")
_FLAGS = ("speaking", "eyes_closed", "is_picture")
_COLUMNS = (
    *(*_MOMENT, "id", *_BOX, *_ESTIMATE),
    *(f"p_{category}" for category in CATEGORIES),
    *("body_affect", "body_action", "model_version"),
    *("name", "yaw", "pitch", "roll", *_FLAGS, "distance", "attention"),
)
_UNSMOOTHED = tuple(f"face_{name}" for name in (*_ESTIMATE, "disagreement"))
_LAST_COLUMNS = ("body_arousal", "mood_valence")
_POINTS = tuple(f"{axis}_{point}" for point in range(468) for axis in "xy")

_Fields = dict[str, Any]


@dataclass(frozen=True)
class TableLayout:
    """What a reading adds to a table: rows of a CSV, or records of a JSONL file."""

    columns: Sequence[str]
    rows: Callable[[Reading], Iterator[_Fields]]
    records: Callable[[Reading], Iterator[_Fields]]

    def csv_writer(self, file: TextIO) -> Writer:
        table = csv.writer(file, lineterminator="\n")
        has_header = False

        def write(reading: Reading) -> None:
            nonlocal has_header
            if not has_header:  # not sooner, so that a command that is refused prints nothing
                table.writerow(self.columns)
                has_header = True
            for row in self.rows(reading):
                table.writerow(_as_cell(row.get(column)) for column in self.columns)

        return write

    def jsonl_writer(self, file: TextIO) -> Writer:
        def write(reading: Reading) -> None:
            file.writelines(json.dumps(x, allow_nan=False) + "\n" for x in self.records(reading))

        return write


def people_layout(unsmoothed: bool = False, empty_frames: bool = False) -> TableLayout:
    columns = (*_COLUMNS, *(_UNSMOOTHED if unsmoothed else ()), *_LAST_COLUMNS)
    rows = partial(_people, empty_frames=empty_frames)
    return TableLayout(columns, rows, lambda reading: iter([reading.record]))


def _as_cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return as_text(value) if isinstance(value, str) else value


def _moment(reading: Reading) -> _Fields:
    return {"source": reading.source, "frame": reading.record["frame"], "time": reading.seconds}


def _people(reading: Reading, empty_frames: bool) -> Iterator[_Fields]:
    people = reading.record["people"]
    moment = _moment(reading) | {"model_version": reading.record["model_version"]}
    yield from (moment | _fields(person) for person in people)
    if empty_frames and not people:
        yield moment


def _fields(person: _Fields) -> _Fields:
    fields = {name: person[name] for name in ("id", "name", *_ESTIMATE, *_FLAGS, "attention")}
    fields |= zip(_BOX, person["box"], strict=True)
    fields |= {f"p_{category}": share for category, share in person["probabilities"].items()}
    for part in ("face", "body", "mood"):
        fields |= {f"{part}_{name}": value for name, value in (person[part] or {}).items()}
    if person["position"]:
        fields["distance"] = round(math.hypot(*person["position"]), 3)
    return fields | (person["head"] or {})


def _events(reading: Reading) -> Iterator[_Fields]:
    return (event | _moment(reading) for event in reading.events)


def _meshes(reading: Reading) -> Iterator[_Fields]:
    for person in reading.record["people"]:
        if points := reading.landmarks.get(person["id"]):
            yield _moment(reading) | {"id": person["id"], "name": person["name"], "points": points}


def _flat_meshes(reading: Reading) -> Iterator[_Fields]:
    for mesh in _meshes(reading):
        values = (value for point in mesh["points"] for value in point)
        yield mesh | dict(zip(_POINTS, values, strict=True))


EVENTS = TableLayout((*_MOMENT, "event", "id", "name", *_ESTIMATE, "mood"), _events, _events)
LANDMARKS = TableLayout((*_MOMENT, "id", "name", *_POINTS), _flat_meshes, _meshes)
