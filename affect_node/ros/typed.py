"""Records as the messages of affect_msgs, whose fields have the same names.

Importing this raises ImportError where that package is not built.
"""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from geometry_msgs.msg import Point
from rclpy.node import Node

from affect_msgs.msg import Event as EventMessage
from affect_msgs.msg import Interaction, People, Person, Resident, Residents
from affect_node.household import Household
from affect_node.record import Event, Header
from affect_node.ros.outputs import DEPTH, EVENTS_DEPTH, LATCHED, Answer
from affect_node.ros.presence import Presence
from affect_node.state.roster import Roster

Message = TypeVar("Message")

_ITEMS = {"people": Person, "interactions": Interaction, "residents": Resident}


class TypedOutputs:
    """The topics under ~/typed."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._people = node.create_publisher(People, "~/typed/people", DEPTH)
        self._events = node.create_publisher(EventMessage, "~/typed/events", EVENTS_DEPTH)
        self._residents = node.create_publisher(Residents, "~/typed/residents", LATCHED)
        self._presence, self._header = Presence(), Header(0, 0)
        self._roster: Roster | None = None
        self._names: list[str] = []  # of that roster
        self._published: list[dict[str, Any]] | None = None

    def publish(self, answer: Answer) -> None:
        self._header = Header.of(answer.header)
        self._presence.see(answer.result.people, self._header)
        if self._people.get_subscription_count():
            self._people.publish(to_message(People, answer.result.to_record(self._header)))

    def announce(self, events: Iterable[Event], header: Header) -> None:
        for event in events:
            self._presence.hear(event)
            if self._events.get_subscription_count():
                record = event.to_record(header) | {"frame_id": header.frame_id}
                self._events.publish(to_message(EventMessage, record))

    def list_residents(self, household: Household) -> None:
        """On each change, and once a second while only `last_seen` changes."""
        if household.roster is not self._roster:
            self._roster, gallery = household.roster, household.roster.gallery
            shown = [one for one in gallery if not (one.excluded or gallery.opt_out_behind(one))]
            self._names = sorted((one.name for one in shown), key=str.casefold)
        records = self._presence.records(self._names, household.tracks)
        news = [one | {"last_seen": (one["last_seen"] or {}).get("sec")} for one in records]
        if news != self._published:
            self._published = news
            stamp = {"sec": self._header.sec, "nanosec": self._header.nanosec}
            record = {"stamp": stamp, "frame_id": self._header.frame_id, "residents": records}
            self._residents.publish(to_message(Residents, record))

    def close(self) -> None:
        for publisher in (self._people, self._events, self._residents):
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
