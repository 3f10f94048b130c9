"""What goes out under /humans: expressions, and whatever no other detector publishes."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from hri_msgs.msg import (
    Expression,
    FacialLandmarks,
    IdsList,
    IdsMatch,
    NormalizedRegionOfInterest2D,
    Skeleton2D,
)
from rclpy.node import Node
from rclpy.publisher import Publisher
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from affect_node.categories import UNCERTAIN
from affect_node.record import Person, Posture
from affect_node.ros.hri import BODIES, FACES, messages
from affect_node.ros.hri.frames import Frames
from affect_node.ros.hri.ids import person_id
from affect_node.ros.hri.matches import Match, Matches
from affect_node.ros.outputs import DEPTH, Answer
from affect_node.settings import Settings
from affect_node.vision.keypoints import seen_points

_REGION_TOPICS = {"roi": NormalizedRegionOfInterest2D, "cropped": Image}
_DETECTOR_TOPICS = _REGION_TOPICS | {"landmarks": FacialLandmarks}


class _Family:
    """Faces or bodies: the same topics for each id, and the list of ids if it is ours to give."""

    def __init__(self, node: Node, root: str, topics: dict[str, type], listed: bool) -> None:
        self._node, self._root, self._topics = node, root, topics
        self._list = node.create_publisher(IdsList, f"{root}/tracked", DEPTH) if listed else None
        self._publishers: dict[str, dict[str, Publisher]] = {}

    def keep(self, ids: Collection[str]) -> None:
        for name in [name for name in self._publishers if name not in ids]:
            for publisher in self._publishers.pop(name).values():
                self._node.destroy_publisher(publisher)
        for name in ids:
            if name not in self._publishers:
                self._publishers[name] = {topic: self._open(name, topic) for topic in self._topics}

    def send(self, name: str, topic: str, header: Header, make: Callable[[], Any]) -> None:
        """The message is made only if the topic is ours and someone listens."""
        publisher = self._publishers[name].get(topic)
        if publisher and publisher.get_subscription_count():
            message = make()
            message.header = header
            publisher.publish(message)

    def announce(self, ids: Collection[str], header: Header) -> None:
        if self._list:
            self._list.publish(IdsList(header=header, ids=list(ids)))

    def close(self) -> None:
        self.keep(())
        if self._list:
            self._node.destroy_publisher(self._list)

    def _open(self, name: str, topic: str) -> Publisher:
        path = f"{self._root}/{name}/{topic}"
        return self._node.create_publisher(self._topics[topic], path, DEPTH)


class HriOutputs:
    def __init__(self, node: Node, settings: Settings) -> None:
        self._node = node
        self._own_faces = settings.face_source == "camera"
        self._own_bodies = settings.body_source in ("camera", "markers")
        self._own_names = settings.residents_source == "face"
        face_topics = {"expression": Expression} | (_DETECTOR_TOPICS if self._own_faces else {})
        body_topics = {"skeleton2d": Skeleton2D} | _REGION_TOPICS if self._own_bodies else {}
        self._faces = _Family(node, FACES, face_topics, self._own_faces)
        self._bodies = _Family(node, BODIES, body_topics, self._own_bodies)
        self._matches = Matches(node)
        self._frames = _frames(node) if self._own_faces or self._own_bodies else None
        self._face_ids: dict[str, str] = {}  # by person

    def publish(self, answer: Answer) -> None:
        self._face_ids = {person.id: self._face_id(person) for person in answer.result.people}
        people = {self._face_ids[person.id]: person for person in answer.result.people}
        faces = {name: person for name, person in people.items() if person.face_is_tracked}
        bodies = {one.posture.id: one for one in people.values() if one.posture}
        self._faces.keep(people if self._own_faces else faces)
        self._bodies.keep(bodies)
        for name, person in faces.items():
            if person.face or person.emotion != UNCERTAIN:  # else there is nothing to go on
                expression = partial(messages.expression, person)
                self._faces.send(name, "expression", answer.header, expression)
            if person.face:
                self._send_region(self._faces, name, _face_corners(person), answer)
            landmarks = partial(messages.landmarks, person.landmarks, answer.size)
            self._faces.send(name, "landmarks", answer.header, landmarks)
        for posture in filter(None, (person.posture for person in bodies.values())):
            skeleton = partial(messages.skeleton2d, posture.keypoints, answer.size)
            self._bodies.send(posture.id, "skeleton2d", answer.header, skeleton)
            self._send_region(self._bodies, posture.id, _body_corners(posture), answer)
        if self._frames:
            own = faces if self._own_faces else {}, bodies if self._own_bodies else {}
            self._frames.publish(*own, answer)
        self._faces.announce(faces, answer.header)
        self._bodies.announce(bodies, answer.header)
        self._matches.assert_only(set(self._matches_of(people)))

    def publish_nobody(self) -> None:
        now = Header(stamp=self._node.get_clock().now().to_msg())
        for family in (self._faces, self._bodies):
            family.keep(())
            family.announce((), now)
        self._matches.assert_only(set())

    def close(self) -> None:
        self._faces.close()
        self._bodies.close()
        self._matches.close()
        if self._frames:
            self._frames.close()

    def _face_id(self, person: Person) -> str:
        """Someone first known by their body has its id, which their face may not share."""
        shared = self._own_faces and person.posture and person.posture.id == person.id
        return f"{person.id}_face" if shared else self._face_ids.get(person.id, person.id)

    def _matches_of(self, people: Mapping[str, Person]) -> Iterator[Match]:
        """Match every pair. Otherwise the manager links body and name itself, and never unlinks."""
        for face, person in people.items():
            ids = [(face, IdsMatch.FACE)] if person.face_is_tracked else []
            if person.posture:
                ids.append((person.posture.id, IdsMatch.BODY))
            if person.name and self._own_names:
                ids.append((person_id(person.name), IdsMatch.PERSON))
            yield from (Match(*one, *other) for one, other in combinations(ids, 2))

    @staticmethod
    def _send_region(family: _Family, name: str, corners: np.ndarray, answer: Answer) -> None:
        family.send(name, "roi", answer.header, partial(messages.roi, corners, answer.size))
        if answer.image is not None:
            family.send(
                name, "cropped", answer.header, lambda: messages.cropped(corners, answer.shown)
            )


def _frames(node: Node) -> Frames | None:
    try:
        return Frames(node)
    except ImportError:
        node.get_logger().warning(
            "no TF frames without tf2_msgs: `sudo apt install ros-$ROS_DISTRO-tf2-msgs`"
        )
        return None


def _face_corners(person: Person) -> np.ndarray:
    return np.reshape(person.box, (2, 2)).cumsum(axis=0)


def _body_corners(posture: Posture) -> np.ndarray:
    points = seen_points(posture.keypoints)
    points = points if len(points) else posture.keypoints.positions
    margin = 0.1 * np.ptp(points, axis=0).max()  # joints lie inside the flesh
    return np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])
