"""A head's orientation in the camera's optical frame, with the axes of REP-155's `face_<id>`.

x points out of the face, y to the person's left and z to the scalp. The optical frame has x to the
image's right, y down and z ahead.
"""

import math
from functools import reduce

from geometry_msgs.msg import Quaternion, Transform, Vector3

from affect_node.record import Head

_Turn = tuple[float, float, float, float]  # a unit quaternion: x, y, z, w
_FACING_THE_CAMERA = 0.5, 0.5, -0.5, 0.5


def orientation(head: Head | None, position: tuple[float, float, float]) -> Quaternion:
    """Without a `head`, upright and facing the camera."""
    head = head or Head(0, 0, 0)
    turns = (
        _to_line_of_sight(position),  # from which yaw and pitch are measured
        _about(2, head.roll),
        _about(1, -head.yaw),
        _about(0, -head.pitch),
        _FACING_THE_CAMERA,
    )
    x, y, z, w = reduce(_product, turns)
    return Quaternion(x=x, y=y, z=z, w=w)


def relative(parent: Transform, child: Transform) -> Transform:
    """The child in the parent's frame, given both in a third."""
    turn, own = parent.rotation, child.rotation
    start, end = parent.translation, child.translation
    back = -turn.x, -turn.y, -turn.z, turn.w
    offset = end.x - start.x, end.y - start.y, end.z - start.z, 0.0
    ahead, left, up, _ = reduce(_product, (back, offset, (turn.x, turn.y, turn.z, turn.w)))
    x, y, z, w = _product(back, (own.x, own.y, own.z, own.w))
    return Transform(
        translation=Vector3(x=ahead, y=left, z=up), rotation=Quaternion(x=x, y=y, z=z, w=w)
    )


def _to_line_of_sight(position: tuple[float, float, float]) -> _Turn:
    """The shortest turn that takes the optical axis through `position`."""
    right, down, ahead = position
    halfway = math.hypot(*position) + ahead
    length = math.hypot(right, down, halfway)
    return (-down / length, right / length, 0.0, halfway / length) if length else _about(0, 0)


def _about(axis: int, degrees: float) -> _Turn:
    half = math.radians(degrees) / 2
    x, y, z = (math.sin(half) * (axis == index) for index in range(3))
    return x, y, z, math.cos(half)


def _product(outer: _Turn, inner: _Turn) -> _Turn:
    (a, b, c, d), (x, y, z, w) = outer, inner
    return (
        d * x + a * w + b * z - c * y,
        d * y - a * z + b * w + c * x,
        d * z + a * y - b * x + c * w,
        d * w - a * x - b * y - c * z,
    )
