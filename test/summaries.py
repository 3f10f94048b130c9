"""Made-up frame records, and their summaries."""

import csv
import io
import json
from datetime import datetime

import pytest
from bags import STORE, write_bag

from affect_node.categories import CATEGORIES
from affect_node.offline.findings import Reading
from affect_node.offline.outputs.tables import people_layout
from affect_node.offline.summary import Grouping, summarise
from affect_node.offline.summary.labels import SourceLabels
from affect_node.offline.summary.periods import zone_named
from affect_node.record import Header, Mood, Person, Result
from affect_node.settings import Settings

NOON = datetime.fromisoformat("2026-06-01T12:00+00:00").timestamp()
VALENCE = {"happy": 0.8, "sad": -0.6, "neutral": -0.2, "uncertain": 0.0}


def person(emotion, name="anna", id="aaaaa", **fields):
    fields.setdefault("mood", Mood(VALENCE[emotion], 0.1))
    shares = dict.fromkeys(CATEGORIES, 0.125)
    return Person(
        id, (0, 0, 9, 9), emotion, 0.9, VALENCE[emotion], 0.1, shares, name=name, **fields
    )


def frames(*stretches, start=NOON):
    """From (seconds, frames a second, people), where people is None while the camera is off."""
    for seconds, rate, people in stretches:
        for tick in range(0 if people is None else round(seconds * rate)):
            yield Header.at(start + tick / rate), Result(64, 48, 0, None, people)
        start += seconds


def save(path, recording, source="clip.mp4", **options):
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            write = people_layout(**options).csv_writer(file)
            for number, (header, result) in enumerate(recording):
                write(Reading(result.to_record(header) | {"source": source, "frame": number}))
        return path
    lines = [json.dumps(result.to_record(header)) for header, result in recording]
    if path.suffix == ".jsonl":
        path.write_text("\n".join(lines) + "\n")
        return path
    return write_bag(path, {"/affect/people": list(map(STORE.types["std_msgs/msg/String"], lines))})


def summary(*paths, by="name", labels=None, zone="UTC"):
    grouping = Grouping.by(by, labels and SourceLabels(labels, zone_named(zone)), zone_named(zone))
    return summarise(paths, grouping, Settings().mood_low, pytest.fail, profiled=True)


def table(*paths, **options):
    summary(*paths, **options).write_csv(text := io.StringIO())
    return list(csv.DictReader(io.StringIO(text.getvalue())))


def numbers(row, *columns):
    return pytest.approx([float(row[column]) for column in columns], abs=0.002)
