"""The messages of affect_msgs, held to the JSON records."""

import json

import numpy as np
import pytest
from command import output
from footage import portrait, room, video
from geometry_msgs.msg import Point
from mcap.writer import Writer
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import String

from affect_msgs import msg
from affect_node import record
from affect_node.categories import CATEGORIES, UNCERTAIN
from affect_node.ros.typed import to_message

HEADER = record.Header(1_790_000_000, 5, "camera")
CHANCES = {category: (n + 1) / 36 for n, category in enumerate(CATEGORIES)}
BARE = record.Person("bare", (0, 0, 9, 9), UNCERTAIN, 0.2, 0, 0, CHANCES)
FULL = record.Person(
    *("full", (-1, 2, 30, 40), "sad", 0.93, -0.61, 0.12, CHANCES),
    face=record.Face("fear", 0.5, -0.4, 0.3, 0.02),
    body=record.Body("angry", 0.6, "walk", 0.7, 0.25),
    name="Zoë",
    head=record.Head(4.1, -6.0, 1.2),
    speaking=True,
    eyes_closed=True,
    position=(-0.11, -0.2, 0.89),
    attention=0.97,
    mood=record.Mood(0.3, 0.05),
)
PAIR = record.Interaction(("full", "bare"), "shaking_hands", 0.8)
UNKNOWN = record.Withheld((50, 50, 9, 9))


def as_json(value):
    """Every field of a message, with null for an empty string or a false `has_` flag."""
    if isinstance(value, Point):
        return [value.x, value.y, value.z]
    if isinstance(value, list | np.ndarray):
        return list(map(as_json, value))
    if not hasattr(value, "get_fields_and_field_types"):
        return None if value == "" else value
    fields = {
        name: as_json(getattr(value, name)) if getattr(value, f"has_{name}", True) else None
        for name in value.get_fields_and_field_types()
        if not name.startswith("has_")
    }
    header = fields.pop("header", {})
    return fields | header


def as_frame_record(message):
    return as_json(message) | {"schema": record.SCHEMA}


def as_event_record(message):
    details = {"emotion": ("emotion", "confidence"), "mood": ("mood", "valence", "arousal")}
    names = ("event", "id", "name", "stamp", *details.get(message.event, ()))
    return {name: value for name, value in as_json(message).items() if name in names}


@pytest.mark.parametrize(
    "result",
    [
        record.Result(640, 480, 3, "full", [FULL, BARE], [PAIR], blanked=[UNKNOWN]),
        record.Result(1, 1, 0, None, []),
    ],
)
def test_a_message_has_the_record_s_fields_and_no_others(result):
    sent = serialize_message(to_message(msg.People, result.to_record(HEADER)))
    assert as_frame_record(deserialize_message(sent, msg.People)) == result.to_record(HEADER)


def test_the_constants_are_the_categories():
    for category in (*CATEGORIES, UNCERTAIN):
        assert getattr(msg.Person, category.upper()) == category


def test_the_typed_topics_say_what_the_json_topics_say(robot):
    robot.listen("affect/events", String, read=lambda message: json.loads(message.data))
    robot.listen("affect/typed/events", msg.Event, read=as_event_record)
    robot.listen("affect/typed/people", msg.People, read=as_frame_record)
    robot.start({"camera_timeout": 60})
    topics = "people", "typed/people"
    robot.repeat(lambda: robot.send(room(), 1), lambda: all(map(robot.latest, topics)))
    records = robot.play(video("neutral-smile-neutral")[:90:3], fps=10)

    robot.wait(lambda: robot.latest("typed/people")["stamp"] == records[-1]["stamp"])
    assert [one for one in records if one not in robot.heard["typed/people"]] == []
    robot.wait(lambda: robot.heard["typed/events"] == robot.heard["events"])
    assert {"arrived", "emotion"} <= {event["event"] for event in robot.heard["events"]}


def test_without_the_package_the_node_runs_and_says_so_once(robot, tmp_path, monkeypatch):
    """As in a checkout, where Python takes the folder of definitions for an empty package."""
    (tmp_path / "affect_msgs" / "msg").mkdir(parents=True)
    (tmp_path / "affect_msgs" / "__init__.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    assert robot.start({"body.source": "none"}).show(portrait())["people"]
    assert all(map(robot.transition, ["deactivate", "cleanup", "configure", "activate"]))
    assert robot.log.count("build and source the package affect_msgs") == 1
    assert not robot.say("forget", "anna")["accepted"]


def write_recording(path, topics):
    """Without definitions, as Humble records."""
    with path.open("wb") as file:
        bag = Writer(file)
        bag.start("ros2")
        for topic, messages in topics.items():
            kind = type(messages[0])
            name = f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
            channel = bag.register_channel(topic, "cdr", bag.register_schema(name, "", b""))
            for n, message in enumerate(messages):
                bag.add_message(channel, n, serialize_message(message), n)
        bag.finish()
    return path


def test_a_bag_of_typed_records_is_summarized_as_one_of_json_and_both_count_once(tmp_path):
    result = record.Result(640, 480, 0, "full", [FULL, BARE])
    records = [result.to_record(record.Header.at(HEADER.sec + n / 10)) for n in range(30)]
    texts = {"/affect/people": [String(data=json.dumps(one)) for one in records]}
    typed = {"/affect/typed/people": [to_message(msg.People, one) for one in records]}
    bags = [
        write_recording(tmp_path / f"{n}.mcap", topics)
        for n, topics in enumerate([texts, typed, texts | typed])
    ]
    expected = output("summarize", bags[0], "--by", "day,name")
    assert "Zoë" in expected
    assert [output("summarize", bag, "--by", "day,name") for bag in bags[1:]] == [expected] * 2
