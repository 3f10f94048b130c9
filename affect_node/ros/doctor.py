"""What `affect doctor` checks with ROS: the camera's topic, its QoS, and room for its frames."""

import importlib
import os
import time
from collections.abc import Callable, Iterator

import rclpy
from rclpy.node import Node
from rclpy.utilities import get_rmw_implementation_identifier
from sensor_msgs.msg import CompressedImage, Image

from affect_node.doctor import Finding, checked
from affect_node.errors import AffectError
from affect_node.ros.camera import CameraFeed
from affect_node.ros.transport import check_transport
from affect_node.settings import Settings
from affect_node.vision.decode import decode_message


def check_ros(
    settings: Settings, image: str | None, namespace: str, seconds: float
) -> Iterator[Finding]:
    """Silence is a problem on a topic that was named, and only a warning on the default one."""
    middleware = get_rmw_implementation_identifier()
    yield Finding("ok", "ROS", f"{os.environ.get('ROS_DISTRO', 'rclpy')} with {middleware}")
    if settings.uses_ros4hri:
        yield checked("hri_msgs", _hri_msgs)
    rules = "-r", f"image:={image or 'image'}", "-r", f"__ns:=/{namespace.strip('/')}"
    try:
        rclpy.init(args=["--ros-args", *rules])
    except RuntimeError as error:
        raise AffectError(
            f"ROS cannot start with --image {image} in the namespace {namespace!r}: "
            "are they a topic's and a namespace's names?"
        ) from error
    node = rclpy.create_node("affect_doctor")
    try:
        frames: list[Image | CompressedImage] = []
        camera = CameraFeed(node, settings, frames.append)
        # Discovery can take most of the wait on a busy machine, so a frame gets a wait of its own.
        _listen(node, camera, seconds, until=lambda: camera.has_a_publisher)
        _listen(node, camera, seconds, until=lambda: bool(frames) or not camera.has_a_publisher)
        if frames:
            yield checked("camera", lambda: _describe(camera, frames[-1]))
            yield check_transport(middleware, len(frames[-1].data), camera.is_reliable)
        else:
            advice = "" if image else "; name yours with --image"
            yield Finding(
                "problem" if image else "warning", "camera", camera.explain_silence() + advice
            )
    finally:
        node.destroy_node()
        rclpy.try_shutdown()


def _hri_msgs() -> str:
    importlib.import_module("affect_node.ros.hri")
    return "installed"


def _listen(node: Node, camera: CameraFeed, seconds: float, until: Callable[[], bool]) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not until():
        camera.follow_publishers()
        rclpy.spin_once(node, timeout_sec=0.1)


def _describe(camera: CameraFeed, frame: Image | CompressedImage) -> str:
    height, width, _ = decode_message(frame, camera.topic).shape
    return (
        f"{camera.topic}, {width}x{height}, {'reliable' if camera.is_reliable else 'best effort'}"
    )
