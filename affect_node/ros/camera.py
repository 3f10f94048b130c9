"""The camera's images and its calibration, and why they may not be arriving."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from affect_node.ros.delivery import LensForSize
from affect_node.ros.subscriptions import AdaptiveSubscription
from affect_node.settings import Settings
from affect_node.vision.decode import IMAGE_TYPES
from affect_node.vision.lens import Calibration

if TYPE_CHECKING:  # Lyrical has it elsewhere
    from rclpy.topic_endpoint_info import TopicEndpointInfo

_FIXED = {"reliable": ReliabilityPolicy.RELIABLE, "best_effort": ReliabilityPolicy.BEST_EFFORT}
_DEPTH = 5
_TRANSPORTS = "image_transport `raw` reads Image, and `compressed` reads <image>/compressed"


class CameraFeed:
    def __init__(
        self, node: Node, settings: Settings, deliver: Callable[[Image | CompressedImage], None]
    ) -> None:
        self._node, self._deliver = node, deliver
        # Resolved first, so that remapping `image` moves `image/compressed` and `camera_info` too.
        self._base = node.resolve_topic_name("image")
        self._calibration = Calibration(self._base, node.get_logger().warning)
        remapped = node.resolve_topic_name("camera_info")
        if remapped != node.resolve_topic_name("camera_info", only_expand=True):
            self._calibration.topic = remapped
        self._info: CameraInfo | None = None
        self._infos = AdaptiveSubscription(node, CameraInfo, self._calibration.topic, self._on_info)
        self._subscribe(settings)

    @property
    def topic(self) -> str:
        return self._images.topic

    @property
    def lens_for(self) -> LensForSize:
        """A function from an image's size to its lens, by the latest calibration."""
        return partial(self._calibration.lens, self._info)

    def apply(self, settings: Settings) -> None:
        if (settings.image_transport, settings.image_reliability) != self._choices:
            self._images.close()
            self._subscribe(settings)

    def follow_publishers(self) -> None:
        self._images.follow_publishers()
        self._infos.follow_publishers()

    @property
    def has_a_publisher(self) -> bool:
        return bool(self._images.publishers)

    @property
    def is_reliable(self) -> bool:
        return bool(self._images.reliability == ReliabilityPolicy.RELIABLE)

    def explain_silence(self) -> str:
        return f"no images on {self.topic}; {self._why_silent()}"

    def rivalry(self) -> str:
        """A warning if several cameras share the topic, whose mixed frames would break tracking."""
        if len(publishers := self._images.publishers) < 2:
            return ""
        return f"{len(publishers)} publishers share {self.topic} ({_names(publishers)}): keep one"

    def close(self) -> None:
        self._images.close()
        self._infos.close()

    def _subscribe(self, settings: Settings) -> None:
        self._choices = settings.image_transport, settings.image_reliability
        compressed = settings.image_transport == "compressed"
        self._kind = CompressedImage if compressed else Image
        topic = self._base + "/compressed" * compressed
        fixed = _FIXED.get(settings.image_reliability)
        self._images = AdaptiveSubscription(
            self._node, self._kind, topic, self._deliver, _DEPTH, fixed
        )

    def _on_info(self, info: CameraInfo) -> None:
        self._info = info

    def _why_silent(self) -> str:
        if not (publishers := self._images.publishers):
            return self._advice_without_a_publisher()
        wanted = f"sensor_msgs/msg/{self._kind.__name__}"
        if wanted not in (types := {one.topic_type for one in publishers}):
            problem = f"it carries {', '.join(sorted(types))}, not {wanted}"
            if types & set(IMAGE_TYPES):
                return f"{problem}: {_TRANSPORTS}"
            return problem
        if self._images.reliability == ReliabilityPolicy.BEST_EFFORT:
            return (
                f"its publisher ({_names(publishers)}) sends nothing, or best effort loses every "
                "frame on the way: run `affect doctor`"
            )
        is_lossy = any(one.qos_profile.reliability == _FIXED["best_effort"] for one in publishers)
        if is_lossy and self._choices[1] == "reliable":
            return "its publisher is best effort, so set image_reliability to auto"
        return f"its publisher ({_names(publishers)}) sends nothing: it is paused or stalled"

    def _advice_without_a_publisher(self) -> str:
        cameras = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if set(types) & set(IMAGE_TYPES)
            and name != self.topic
            and self._node.count_publishers(name)
            and not name.startswith((f"{self._node.get_fully_qualified_name()}/", "/humans/"))
            and not name.endswith("/debug_image")
        ]
        transports = {"raw": self._base, "compressed": f"{self._base}/compressed"}
        for transport, topic in transports.items():
            if topic in cameras:
                return f"only {topic} has a publisher, so set image_transport to {transport}"
        listed = ", ".join(cameras) or "none, so start the camera's driver in this ROS_DOMAIN_ID"
        return f"image topics with a publisher: {listed}"


def _names(publishers: list["TopicEndpointInfo"]) -> str:
    names = (f"{one.node_namespace.rstrip('/')}/{one.node_name}" for one in publishers)
    return ", ".join(sorted(names))
