"""The camera and any other detectors, merged into one stream of deliveries.

Whoever supplies the faces sets the pace. While the camera is silent, skeletons do.
"""

import math
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from affect_node.ros.camera import CameraFeed
from affect_node.ros.delivery import Delivery
from affect_node.ros.kinect import KinectFeed
from affect_node.settings import Settings
from affect_node.vision.lens import KINECT_FIELD_OF_VIEW, NOMINAL_FIELD_OF_VIEW

if TYPE_CHECKING:
    from affect_node.ros.hri.feeds import BodyFeed, FaceFeed
    from affect_node.ros.hri.persons import PersonFeed

_IMAGES_KEPT = 8  # for a face detector to catch up with


class Inputs:
    def __init__(self, node: Node, settings: Settings, offer: Callable[[Delivery], None]) -> None:
        self._settings, self._offer = settings, offer
        self._started_at = time.monotonic()
        self._image_at = self._bodies_at = -math.inf
        self._images: deque[Image | CompressedImage] = deque(maxlen=_IMAGES_KEPT)
        self._faces: FaceFeed | None = None
        self._bodies: BodyFeed | KinectFeed | None = None
        self._persons: PersonFeed | None = None
        with ExitStack() as held:
            self.camera = held.enter_context(closing(CameraFeed(node, settings, self._on_image)))
            if settings.uses_ros4hri:
                from affect_node.ros.hri import feeds, persons
            if settings.face_source == "ros4hri":
                self._faces = held.enter_context(closing(feeds.FaceFeed(node, self._on_faces)))
            if settings.body_source == "ros4hri":
                self._bodies = held.enter_context(closing(feeds.BodyFeed(node, self._on_bodies)))
            if settings.body_source == "markers":
                self._bodies = held.enter_context(closing(KinectFeed(node, self._on_bodies)))
            if settings.residents_source == "ros4hri":
                self._persons = held.enter_context(closing(persons.PersonFeed(node)))
            self.close = held.pop_all().close

    @property
    def topic(self) -> str:
        """The one that sets the pace."""
        return (self._faces or self.camera).topic

    def apply(self, settings: Settings) -> None:
        self._settings = settings
        self.camera.apply(settings)

    def follow_publishers(self) -> None:
        self.camera.follow_publishers()
        if self._persons:
            self._persons.follow_publishers()

    def explain_silence(self) -> str:
        if self._faces:
            return f"nothing on {self.topic}: start a face detector, or set face.source to camera"
        return self.camera.explain_silence()

    def what_is_missing(self) -> str:
        """A source that is silent, although the node may be answering without it."""
        if not self._is_long_ago(self._started_at):
            return ""
        if self._bodies and self._is_long_ago(self._bodies_at):
            return f"no skeletons on {self._bodies.topic}"
        needs_images = "camera" in (self._settings.face_source, self._settings.body_source)
        if needs_images and self._is_long_ago(self._image_at):
            return self.camera.explain_silence()
        if self._persons and not self._persons.has_a_manager:
            remedy = "start a person manager, or set residents.source to face"
            return f"nobody publishes {self._persons.topic}: {remedy}"
        return ""

    def _is_long_ago(self, moment: float) -> bool:
        return time.monotonic() - moment > self._settings.camera_timeout

    def _on_image(self, image: Image | CompressedImage) -> None:
        self._image_at = time.monotonic()
        if self._faces:
            self._images.append(image)
        else:
            self._deliver(image.header, image)

    def _on_faces(self, header: Header) -> None:
        if self._is_long_ago(self._image_at):
            self._images.clear()
        seen = [image for image in self._images if image.header.stamp == header.stamp]
        self._deliver(header, next(reversed(seen or self._images), None))

    def _on_bodies(self, header: Header) -> None:
        self._bodies_at = time.monotonic()
        if not self._faces and self._is_long_ago(self._image_at):
            self._deliver(header, None)

    def _deliver(self, header: Header, image: Image | CompressedImage | None) -> None:
        faces = self._faces.faces if self._faces else {}
        names = self._persons.names if self._persons else {}
        bodies = (self._bodies.skeletons, self._bodies.frame_id) if self._bodies else ({}, "")
        is_kinect = isinstance(self._bodies, KinectFeed)
        lens = self.camera.lens_for, KINECT_FIELD_OF_VIEW if is_kinect else NOMINAL_FIELD_OF_VIEW
        self._offer(Delivery(header, image, self.camera.topic, *lens, faces, names, *bodies))
