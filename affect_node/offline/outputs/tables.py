"""Results as CSV, a row for each person in each frame, or as frame records in JSON lines."""

import csv
import json
import math
from typing import Any, TextIO

from affect_node.categories import CATEGORIES
from affect_node.offline.findings import Reading
from affect_node.offline.outputs import Writer
from affect_node.support.tables import as_text

_ESTIMATE = ("emotion", "confidence", "valence", "arousal")
_BOX = ("x", "y", "width", "height")
_FLAGS = ("speaking", "eyes_closed", "is_picture")
_COLUMNS = (
    *("source", "frame", "time", "id", *_BOX, *_ESTIMATE),
    *(f"p_{category}" for category in CATEGORIES),
    *("body_affect", "body_action", "model_version"),
    *("name", "yaw", "pitch", "roll", *_FLAGS, "distance", "attention"),
)
_UNSMOOTHED = tuple(f"face_{name}" for name in (*_ESTIMATE, "disagreement"))
_LAST_COLUMNS = ("body_arousal", "mood_valence")


def csv_writer(file: TextIO, unsmoothed: bool = False, empty_frames: bool = False) -> Writer:
    columns = (*_COLUMNS, *(_UNSMOOTHED if unsmoothed else ()), *_LAST_COLUMNS)
    table = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
    has_header = False

    def write(reading: Reading) -> None:
        nonlocal has_header
        if not has_header:  # not sooner, so that a command that is refused prints nothing
            table.writeheader()
            has_header = True
        record = reading.record
        moment = {name: record[name] for name in ("frame", "model_version")}
        moment |= {"source": as_text(reading.source), "time": reading.seconds}
        table.writerows(moment | _cells(person) for person in record["people"])
        if empty_frames and not record["people"]:
            table.writerow(moment)

    return write


def _cells(person: dict[str, Any]) -> dict[str, Any]:
    cells = {name: person[name] for name in ("id", *_ESTIMATE, "attention")}
    cells |= zip(_BOX, person["box"], strict=True)
    cells |= {f"p_{category}": share for category, share in person["probabilities"].items()}
    cells |= {f"face_{name}": value for name, value in (person["face"] or {}).items()}
    cells |= {flag: "true" if person[flag] else "false" for flag in _FLAGS}
    cells |= person["head"] or {}
    cells["mood_valence"] = person["mood"]["valence"]
    if body := person["body"]:
        cells |= {"body_affect": body["affect"], "body_action": as_text(body["action"])}
        cells["body_arousal"] = body["arousal"]
    if person["position"]:
        cells["distance"] = round(math.hypot(*person["position"]), 3)
    return cells | {"name": as_text(person["name"] or "")}


def jsonl_writer(file: TextIO) -> Writer:
    def write(reading: Reading) -> None:
        file.write(json.dumps(reading.record, allow_nan=False) + "\n")

    return write
