"""Records as the messages of affect_msgs, whose fields have the same names.

Importing this raises ImportError where that package is not built.
"""

from collections.abc import Mapping
from typing import Any, TypeVar

from geometry_msgs.msg import Point
from rclpy.node import Node
from std_msgs.msg import Header as HeaderMessage

from affect_msgs.msg import Event as EventMessage
from affect_msgs.msg import Interaction, People, Person, Resident
from affect_node.record import Header
from affect_node.ros.outputs import DEPTH, EVENTS_DEPTH, Answer

Message = TypeVar("Message")

_ITEMS = {"people": Person, "interactions": Interaction, "residents": Resident}


class TypedOutputs:
    """The topics under ~/typed."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._people = node.create_publisher(People, "~/typed/people", DEPTH)
        self._events = node.create_publisher(EventMessage, "~/typed/events", EVENTS_DEPTH)

    def publish(self, answer: Answer) -> None:
        if self._people.get_subscription_count():
            record = answer.result.to_record(Header.of(answer.header))
            self._people.publish(to_message(People, record))

    def announce(self, event: dict[str, Any], header: HeaderMessage) -> None:
        if self._events.get_subscription_count():
            self._events.publish(to_message(EventMessage, event | {"frame_id": header.frame_id}))

    def close(self) -> None:
        for publisher in (self._people, self._events):
            self._node.destroy_publisher(publisher)


def to_message(kind: type[Message], record: Mapping[str, Any]) -> Message:
    """A null leaves its field empty, and its `has_` flag false."""
    fields = {name: value for name, value in record.items() if name != "schema"}
    header = {name: fields.pop(name) for name in ("stamp", "frame_id") if name in fields}
    return _filled(kind(), fields | {"header": header})


def _filled(message: Message, fields: Mapping[str, Any]) -> Message:
    for name, value in fields.items():
        if value is None:
            continue
        if hasattr(message, f"has_{name}"):
            setattr(message, f"has_{name}", True)
        setattr(message, name, _converted(name, value, getattr(message, name)))
    return message


def _converted(name: str, value: Any, default: Any) -> Any:
    if name in _ITEMS:
        return [_filled(_ITEMS[name](), item) for item in value]
    if isinstance(default, Point):
        return _filled(default, dict(zip("xyz", value, strict=True)))
    if isinstance(value, Mapping):
        return _filled(default, value)
    return float(value) if isinstance(default, float) else value
