"""What an image topic's name says about its camera, by the habits of ROS's drivers."""

import re
from enum import IntEnum

_TRANSPORT = re.compile(r"/(compressed|compressedDepth|zstd)$")
_INFRARED = re.compile(r"(^|_)(n?ir|infra|infrared)\d*($|_)")
_COLOUR = re.compile(r"colou?r|rgb")


class Content(IntEnum):
    """In order of use for reading faces."""

    COLOUR = 0
    INFRARED = 1
    DEPTH = 2


def base_topic(topic: str) -> str:
    """image_transport publishes each camera again under `<base>/<transport>`."""
    return _TRANSPORT.sub("", topic)


def content_of(topic: str) -> Content:
    """The last part of the name that tells: /depth_camera/ir/image_raw is infrared."""
    for part in reversed(topic.lower().split("/")):
        if "depth" in part:
            return Content.DEPTH
        if _INFRARED.search(part):
            return Content.INFRARED
        if _COLOUR.search(part):
            break
    return Content.COLOUR
