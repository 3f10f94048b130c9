"""The pixels of an image message, as BGR. Needs neither ROS nor cv_bridge."""

from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np

from affect_node.errors import AffectError
from affect_node.support.images import check_size, decode_image, to_8_bits
from affect_node.vision.topics import Content, content_of

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")


class RawImage(Protocol):
    width: int
    height: int
    encoding: str
    is_bigendian: int
    step: int
    data: Any


class _Layout(NamedTuple):
    channels: int
    to_bgr: int | None
    bits: int = 8
    rows_a_line: float = 1  # planar encodings put their colour in further rows


_PLAIN = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
    "bayer_rggb": (1, cv2.COLOR_BayerRGGB2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerBGGR2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGBRG2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGRBG2BGR),
}
_LAYOUTS = {
    **{
        f"{name}{bits}": _Layout(*plain, bits) for name, plain in _PLAIN.items() for bits in (8, 16)
    },
    **dict.fromkeys(("uyvy", "yuv422"), _Layout(2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuyv", "yuv422_yuy2"), _Layout(2, cv2.COLOR_YUV2BGR_YUYV)),
    "nv12": _Layout(1, cv2.COLOR_YUV2BGR_NV12, rows_a_line=1.5),
    "nv21": _Layout(1, cv2.COLOR_YUV2BGR_NV21, rows_a_line=1.5),
    "nv24": _Layout(1, None, rows_a_line=3),
    # What cv_bridge calls an OpenCV image that was passed through without an encoding.
    "8uc1": _Layout(*_PLAIN["mono"]),
    "8uc3": _Layout(*_PLAIN["bgr"]),
    "8uc4": _Layout(*_PLAIN["bgra"]),
    "16uc1": _Layout(*_PLAIN["mono"], 16),
}
# The formats of a CompressedImage that hold a video's packets, and FFmpeg's name for each.
VIDEO_FORMATS = {"h264": "h264", "h265": "hevc", "hevc": "hevc"}
# ITU-R BT.601 in the video range, as OpenCV takes the other YUV encodings. The last is an offset.
_YUV_TO_BGR = np.array(
    [[1.164, 2.018, 0, -276.9], [1.164, -0.391, -0.813, 135.5], [1.164, 0, 1.596, -222.9]]
)


def decode_message(message: Any, topic: str = "") -> np.ndarray:
    """An Image or a CompressedImage, from rclpy or from a bag."""
    if hasattr(message, "encoding"):
        return decode_raw(message, topic)
    # image_transport writes "<the raw encoding>; png compressed", and leaves a mosaic as it is.
    encoding = message.format.partition(";")[0].strip().lower()
    _refuse_depth(f"a {message.format[:40]!r} image", encoding, topic)
    if encoding in (*VIDEO_FORMATS, "zstd"):
        raise AffectError(
            f"the images are {encoding}, not JPEG or PNG: use the camera's raw topic, or make one "
            "with its decoder node or `ros2 run image_transport republish`"
        )
    image = decode_image(bytes(message.data))
    layout = _LAYOUTS.get(encoding) if encoding.startswith("bayer") else None
    if layout and layout.to_bgr and min(image.shape[:2]) > 2 and _is_grey(image):
        return cv2.cvtColor(cv2.extractChannel(image, 0), layout.to_bgr)
    return image


def _refuse_depth(described: str, encoding: str, topic: str) -> None:
    """Drivers use 16UC1 for depth and for infrared alike. Only the topic's name tells which."""
    if encoding == "32fc1" or (encoding == "16uc1" and content_of(topic) != Content.INFRARED):
        raise AffectError(
            f"{described} holds depth: use the camera's colour topic. Infrared is read as "
            "mono16, or as 16UC1 on a topic with `ir` in its name"
        )


def _is_grey(image: np.ndarray) -> bool:
    return np.array_equal(image[..., 0], image[..., 2])


def decode_raw(image: RawImage, topic: str = "") -> np.ndarray:
    described = f"a {image.width}x{image.height} {image.encoding[:40]!r} image"
    _refuse_depth(described, image.encoding.lower(), topic)
    if not (layout := _LAYOUTS.get(image.encoding.lower())):
        raise AffectError(f"{described} has an unsupported encoding")
    check_size(image.width, image.height)
    rows = int(image.height * layout.rows_a_line)
    row_bytes = image.width * layout.channels * layout.bits // 8
    # Some drivers count a planar image's colour into its step.
    step = (
        row_bytes if layout.rows_a_line > 1 and len(image.data) == rows * row_bytes else image.step
    )
    if step < row_bytes or len(image.data) < rows * step:
        raise AffectError(
            f"{described} needs a step of {row_bytes} or more and {rows} rows, "
            f"but has step {image.step} and {len(image.data)} bytes"
        )
    padded = np.frombuffer(image.data, np.uint8, rows * step).reshape(rows, step)
    if image.encoding.lower() == "nv24":
        return _from_nv24(padded, image.width, image.height)
    pixels = np.ascontiguousarray(padded[:, :row_bytes])
    if layout.bits == 16:
        pixels = to_8_bits(pixels.view(">u2" if image.is_bigendian else "<u2"))
    pixels = pixels.reshape(rows, image.width, layout.channels)
    try:
        return pixels if layout.to_bgr is None else cv2.cvtColor(pixels, layout.to_bgr)
    except cv2.error as error:
        raise AffectError(f"{described} has a size that its encoding cannot have") from error


def _from_nv24(rows: np.ndarray, width: int, height: int) -> np.ndarray:
    """A plane of Y, then one of U and V in turn, for every pixel. OpenCV has no such conversion."""
    chroma = rows[height:].reshape(height, -1, 2)
    return cv2.transform(np.dstack([rows[:height, :width], chroma[:, :width]]), _YUV_TO_BGR)
