"""REP-155's TF frames: `face_<id>` and `gaze_<id>`, `body_<id>` and `head_<id>`."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from rclpy.node import Node
from std_msgs.msg import Header

from affect_node.body.skeleton import Skeleton
from affect_node.record import Head, Person
from affect_node.ros.outputs import Answer
from affect_node.ros.poses import orientation, relative
from affect_node.vision.lens import Lens

# An optical frame that looks where the head does, as hri_face_detect's.
_FACE_TO_GAZE = Transform(rotation=Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5))
_HEAD_TO_HIPS_METRES = 0.65  # a guess, for hips that are out of view

_Frame = tuple[str, str, Transform]  # the parent, the child, and the child in the parent
_Position = tuple[float, float, float]


class Frames:
    def __init__(self, node: Node) -> None:
        """Raises ImportError without tf2_msgs, which ROS's base has but its wheels lack."""
        from tf2_msgs.msg import TFMessage

        self._node, self._message = node, TFMessage
        self._publisher = node.create_publisher(TFMessage, "/tf", 100)

    def publish(
        self, faces: Mapping[str, Person], bodies: Mapping[str, Person], answer: Answer
    ) -> None:
        camera, stamp = answer.header.frame_id, answer.header.stamp
        if not (camera and self._publisher.get_subscription_count()):
            return  # tf2 rejects a frame without a parent
        transforms = [
            TransformStamped(
                header=Header(stamp=stamp, frame_id=parent), child_frame_id=child, transform=place
            )
            for parent, child, place in (
                *_face_frames(faces, camera),
                *_body_frames(bodies, camera, answer.lens),
            )
        ]
        if transforms:
            self._publisher.publish(self._message(transforms=transforms))

    def close(self) -> None:
        self._node.destroy_publisher(self._publisher)


def _face_frames(faces: Mapping[str, Person], camera: str) -> Iterator[_Frame]:
    for name, person in faces.items():
        if person.head and person.position:
            yield camera, f"face_{name}", _placed(person.position, person.head)
            yield f"face_{name}", f"gaze_{name}", _FACE_TO_GAZE


def _body_frames(bodies: Mapping[str, Person], camera: str, lens: Lens) -> Iterator[_Frame]:
    for name, person in bodies.items():
        if person.posture and person.position:
            hips, pose = _torso(person.posture.keypoints, person.position, lens)
            body, head = _placed(hips, pose), _placed(person.position, person.head or pose)
            yield camera, f"body_{name}", body
            yield f"body_{name}", f"head_{name}", relative(body, head)


def _torso(keypoints: Skeleton, head: _Position, lens: Lens) -> tuple[_Position, Head]:
    """The middle of the hips, and the torso's angles.

    The skeleton lies flat at the head's depth, so it faces either the camera or away from it.
    """
    points = lens.to_space(keypoints.seen_positions(), head[2])
    joints = dict(zip(keypoints.joint_names, points, strict=True))
    hips = (joints["left_hip"] + joints["right_hip"]) / 2
    spines = hips - joints["neck"], joints["neck"] - head, np.array([0.0, 1.0, 0.0])
    down = next(spine for spine in spines if np.linalg.norm(spine) > 0)  # false for NaN
    if np.isnan(hips).any():
        hips = head + _HEAD_TO_HIPS_METRES * down / np.linalg.norm(down)
    faces_away = np.cross(joints["left_shoulder"] - joints["right_shoulder"], down)[2] < 0
    x, y, z = hips.tolist()
    return (x, y, z), Head(180 * bool(faces_away), 0, math.degrees(math.atan2(-down[0], down[1])))


def _placed(position: _Position, angles: Head) -> Transform:
    x, y, z = position
    return Transform(translation=Vector3(x=x, y=y, z=z), rotation=orientation(angles, position))
