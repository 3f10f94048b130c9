"""The topics that say how people seem to feel, where they are, and what has just changed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np
from geometry_msgs.msg import Point, Pose, PoseStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Float32, String
from std_msgs.msg import Header as HeaderMessage

from affect_node.record import Event, Header, Result
from affect_node.ros.poses import orientation
from affect_node.vision.lens import Lens
from affect_node.viz.withholding import blanked

if TYPE_CHECKING:
    from affect_node.ros.typed import TypedOutputs

NOBODY = "none"
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
DEPTH = 10
EVENTS_DEPTH = 100  # none is ever repeated


@dataclass(frozen=True)
class Answer:
    """A result, with what it was made from."""

    result: Result
    header: HeaderMessage
    image: np.ndarray | None
    lens: Lens
    skeleton_frame: str  # where 3-D skeletons are, if there are any

    @property
    def size(self) -> tuple[int, int]:
        return self.result.width, self.result.height

    @cached_property
    def shown(self) -> np.ndarray:
        """The image without the withheld, who may be inside someone else's crop."""
        assert self.image is not None
        return blanked(self.image, self.result.blanked)


class Output(Protocol):
    def publish(self, answer: Answer) -> None: ...
    def publish_nobody(self) -> None: ...
    def close(self) -> None: ...


class Outputs:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._emotion = node.create_publisher(String, "~/emotion", LATCHED)
        self._valence = node.create_publisher(Float32, "~/valence", DEPTH)
        self._arousal = node.create_publisher(Float32, "~/arousal", DEPTH)
        self._people = node.create_publisher(String, "~/people", DEPTH)
        self._focus = node.create_publisher(PoseStamped, "~/focus", DEPTH)
        self._events = node.create_publisher(String, "~/events", EVENTS_DEPTH)
        self.typed = _typed_outputs(node)

    def publish(self, answer: Answer) -> None:
        if self._people.get_subscription_count():
            record = answer.result.to_record(Header.of(answer.header))
            self._people.publish(String(data=json.dumps(record, allow_nan=False)))
        self.announce(answer.result.events, answer.header)
        if self.typed:
            self.typed.publish(answer)
        if not (person := answer.result.person_in_focus):
            self.publish_nobody()
            return
        self._emotion.publish(String(data=person.emotion))
        self._valence.publish(Float32(data=person.valence))
        self._arousal.publish(Float32(data=person.arousal))
        if person.position and self._focus.get_subscription_count():
            x, y, z = person.position
            turn = orientation(person.head, person.position)
            pose = Pose(position=Point(x=x, y=y, z=z), orientation=turn)
            self._focus.publish(PoseStamped(header=answer.header, pose=pose))

    def announce(self, events: Sequence[Event], header: HeaderMessage) -> None:
        """Publish events compactly, since `ros2 topic echo` cuts strings at 128 characters."""
        for event in events:
            record = event.to_record(Header.of(header))
            line = json.dumps(record, allow_nan=False, ensure_ascii=False, separators=(",", ":"))
            self._events.publish(String(data=line))
        if self.typed:
            self.typed.announce(events, Header.of(header))

    def publish_nobody(self) -> None:
        self._emotion.publish(String(data=NOBODY))

    def close(self) -> None:
        focused = self._emotion, self._valence, self._arousal, self._focus
        for publisher in (*focused, self._people, self._events):
            self._node.destroy_publisher(publisher)
        if self.typed:
            self.typed.close()


def _typed_outputs(node: Node) -> "TypedOutputs | None":
    try:
        from affect_node.ros.typed import TypedOutputs
    except ImportError as error:
        node.get_logger().warning(
            f"no ~/typed topics, and no services to remember, teach, exclude or forget ({error}): "
            "build and source the package affect_msgs, as in the README",
            once=True,
        )
        return None
    return TypedOutputs(node)
