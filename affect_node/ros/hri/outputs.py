"""What goes out under /humans: expressions, and whatever no other detector publishes."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import numpy as np
from hri_msgs.msg import Expression, IdsList, IdsMatch, NormalizedRegionOfInterest2D, Skeleton2D
from rclpy.node import Node
from rclpy.publisher import Publisher
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from affect_node.categories import UNCERTAIN
from affect_node.record import Person, Posture
from affect_node.ros.hri import BODIES, FACES, MATCHES, messages
from affect_node.ros.outputs import DEPTH, Answer
from affect_node.settings import Settings
from affect_node.vision.keypoints import seen_points

_REGION_TOPICS = {"roi": NormalizedRegionOfInterest2D, "cropped": Image}
_MATCH_CONFIDENCE = 0.9  # a tie by position alone can be wrong where people overlap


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
        face_topics = {"expression": Expression} | (_REGION_TOPICS if self._own_faces else {})
        body_topics = {"skeleton2d": Skeleton2D} | _REGION_TOPICS if self._own_bodies else {}
        self._faces = _Family(node, FACES, face_topics, self._own_faces)
        self._bodies = _Family(node, BODIES, body_topics, self._own_bodies)
        self._matches = node.create_publisher(IdsMatch, MATCHES, 100)
        self._face_ids: dict[str, str] = {}  # by person
        self._face_of: dict[str, str] = {}  # by body

    def publish(self, answer: Answer) -> None:
        self._face_ids = {person.id: self._face_id(person) for person in answer.result.people}
        people = {self._face_ids[person.id]: person for person in answer.result.people}
        faces = {name: person for name, person in people.items() if person.face_is_tracked}
        bodies = {one.posture.id: one.posture for one in people.values() if one.posture}
        self._faces.keep(people if self._own_faces else faces)
        self._bodies.keep(bodies)
        for name, person in faces.items():
            if person.face or person.emotion != UNCERTAIN:  # else there is nothing to go on
                expression = partial(messages.expression, person)
                self._faces.send(name, "expression", answer.header, expression)
            if person.face:
                self._send_region(self._faces, name, _face_corners(person), answer)
        for name, posture in bodies.items():
            skeleton = partial(messages.skeleton2d, posture.keypoints, answer.size)
            self._bodies.send(name, "skeleton2d", answer.header, skeleton)
            self._send_region(self._bodies, name, _body_corners(posture), answer)
        self._faces.announce(faces, answer.header)
        self._bodies.announce(bodies, answer.header)
        self._match({one.posture.id: name for name, one in faces.items() if one.posture})

    def publish_nobody(self) -> None:
        now = Header(stamp=self._node.get_clock().now().to_msg())
        for family in (self._faces, self._bodies):
            family.keep(())
            family.announce((), now)

    def close(self) -> None:
        self._faces.close()
        self._bodies.close()
        self._node.destroy_publisher(self._matches)

    def _face_id(self, person: Person) -> str:
        """Someone first known by their body has its id, which their face may not share."""
        shared = self._own_faces and person.posture and person.posture.id == person.id
        return f"{person.id}_face" if shared else self._face_ids.get(person.id, person.id)

    def _match(self, face_of: dict[str, str]) -> None:
        for body, face in face_of.items():
            if (former := self._face_of.get(body, face)) != face:
                self._matches.publish(messages.match(former, body, 0.0))
            if face != body:
                self._matches.publish(messages.match(face, body, _MATCH_CONFIDENCE))
        self._face_of = face_of

    @staticmethod
    def _send_region(family: _Family, name: str, corners: np.ndarray, answer: Answer) -> None:
        family.send(name, "roi", answer.header, partial(messages.roi, corners, answer.size))
        if answer.image is not None:
            crop = partial(messages.cropped, corners, answer.image)
            family.send(name, "cropped", answer.header, crop)


def _face_corners(person: Person) -> np.ndarray:
    return np.reshape(person.box, (2, 2)).cumsum(axis=0)


def _body_corners(posture: Posture) -> np.ndarray:
    points = seen_points(posture.keypoints)
    points = points if len(points) else posture.keypoints.positions
    margin = 0.1 * np.ptp(points, axis=0).max()  # joints lie inside the flesh
    return np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])
