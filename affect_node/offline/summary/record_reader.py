"""Moments from frame records: a JSONL file, or a rosbag of `~/people` or `~/typed/people`."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from affect_node.errors import AffectError
from affect_node.offline.recordings.bag_files import Bag
from affect_node.offline.recordings.frame import FIRST_DATE, Skip
from affect_node.offline.summary.moments import (
    Appearance,
    Moment,
    checked_time,
    composed,
)

_Entry = tuple[Any, float]  # a record's JSON or its People message, and when a bag received it
_TYPED = "affect_msgs/msg/People"


def jsonl_moments(path: Path, skip: Skip) -> Iterator[Moment]:
    with path.open("rb") as file:
        yield from _moments(str(path), ((line, 0) for line in file), "line", skip)


def bag_moments(path: Path, skip: Skip) -> Iterator[Moment]:
    """With several cameras, each topic is a source of its own."""
    bag = Bag(path)
    texts = {
        topic
        for topic, kind in bag.topics.items()
        if topic.endswith("/people") and kind == "std_msgs/msg/String"
    }
    typed = {topic for topic, kind in bag.topics.items() if kind == _TYPED}
    # `ros2 bag record -a` has each frame on both of a node's topics.
    twins = {topic.removesuffix("people") + "typed/people" for topic in texts}
    topics = sorted(texts | (typed - twins))
    if not topics:
        raise AffectError(
            f"{path} has no records on a topic like /affect/typed/people or /affect/people; "
            "if it holds images, run `affect analyze` on it first"
        )
    for topic in topics:
        source = f"{path}:{topic}" if topics[1:] else str(path)
        yield from _moments(source, _entries(bag, topic, skip), "message", skip)


def _entries(bag: Bag, topic: str, skip: Skip) -> Iterator[_Entry]:
    try:
        for _, arrival, message in bag.messages({topic}):
            yield getattr(message, "data", message), arrival
    except AffectError as damage:
        skip(damage)


def _moments(source: str, entries: Iterable[_Entry], unit: str, skip: Skip) -> Iterator[Moment]:
    """A damaged record, such as the last before a power cut, costs only itself."""
    good, damaged, first_damaged = 0, 0, 0
    for number, (content, arrival) in enumerate(entries, start=1):
        is_json = isinstance(content, str | bytes)
        if is_json and not content.strip():
            continue
        try:
            moment = _moment(source, json.loads(content) if is_json else _record(content), arrival)
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
            damaged, first_damaged = damaged + 1, first_damaged or number
        else:
            good += 1
            yield moment
    if damaged and not good:
        raise AffectError(f"{source} holds no frame records: each {unit} must be one whole record")
    if damaged:
        skip(
            AffectError(
                f"{source}: left out {damaged} of {good + damaged} {unit}s that are not frame "
                f"records, from {unit} {first_damaged} on"
            )
        )


def _record(message: Any) -> dict[str, Any]:
    """The fields of affect_msgs have the record's names."""
    fields = asdict(message)
    return fields | fields["header"]


def _moment(source: str, record: dict[str, Any], arrival: float) -> Moment:
    time = record["stamp"]["sec"] + record["stamp"]["nanosec"] / 1e9
    if time < FIRST_DATE <= arrival:  # the camera left its stamps empty, or counts from its start
        time = arrival
    people = [
        Appearance(
            str(person["id"]),
            composed(person.get("name") or ""),
            person["emotion"],
            person["valence"],
            person["arousal"],
            person.get("attention", math.nan),
            person.get("is_picture") is True,
            person.get("mood", {}).get("valence", math.nan),
        ).checked()
        for person in record["people"]
    ]
    return Moment(composed(record.get("source", source)), checked_time(time), people)
