"""Candidate matches for a person manager: which face, body and resident belong together."""

import math
import time
from typing import NamedTuple

from hri_msgs.msg import IdsMatch
from rclpy.node import Node

from affect_node.ros.hri import MATCHES

_CONFIDENCE = 0.9  # a tie by position or by likeness can be wrong
_REPEAT_SECONDS = 1.0  # the manager ignores a match that comes before its face's id does


class Match(NamedTuple):
    """In the terms of IdsMatch, whose constants are the types."""

    id1: str
    id1_type: int
    id2: str
    id2_type: int


class Matches:
    """hri_person_manager keeps a match until it is withdrawn, and logs each one that it gets."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(IdsMatch, MATCHES, 100)
        self._standing: set[Match] = set()
        self._repeated_at = -math.inf

    def assert_only(self, matches: set[Match]) -> None:
        matches = {match for match in matches if match.id1 != match.id2}
        self._send(self._standing - matches, 0.0)
        if (now := time.monotonic()) - self._repeated_at >= _REPEAT_SECONDS:
            self._standing, self._repeated_at = set(), now
        self._send(matches - self._standing, _CONFIDENCE)
        self._standing = matches

    def close(self) -> None:
        self._node.destroy_publisher(self._publisher)

    def _send(self, matches: set[Match], confidence: float) -> None:
        for match in sorted(matches):
            self._publisher.publish(IdsMatch(**match._asdict(), confidence=confidence))
