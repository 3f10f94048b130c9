"""A pinhole camera, which turns pixels into directions, and where its intrinsics come from."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from affect_node.vision.topics import base_topic

NOMINAL_FIELD_OF_VIEW = 65.0  # degrees, along the image's longer side
KINECT_FIELD_OF_VIEW = 90.0  # of Azure Kinect's colour camera
CAMERA_INFO_TYPE = "sensor_msgs/msg/CameraInfo"
_OFF_CENTRE = 0.1  # of the image's side; a calibrated principal point is nearer its middle


@dataclass(frozen=True)
class Lens:
    """The intrinsics of sensor_msgs/CameraInfo, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def nominal(cls, width: int, height: int, degrees: float = NOMINAL_FIELD_OF_VIEW) -> "Lens":
        focal_length = max(width, height) / 2 / math.tan(math.radians(degrees) / 2)
        return cls(focal_length, focal_length, width / 2, height / 2)

    def to_space(self, pixels: np.ndarray, depth: float) -> np.ndarray:
        """Pixels (..., 2) at one depth, as points (..., 3) of the optical frame."""
        across = (pixels - (self.cx, self.cy)) / (self.fx, self.fy)
        return depth * np.concatenate([across, np.ones_like(across[..., :1])], axis=-1)

    def direction(self, x: float, y: float) -> tuple[float, float, float]:
        """The unit vector through one pixel. Plain floats are much faster than a tiny array."""
        right, down = (x - self.cx) / self.fx, (y - self.cy) / self.fy
        length = math.hypot(right, down, 1)
        return right / length, down / length, 1 / length

    def angle_across(self, centre: Iterable[float], span: Iterable[float]) -> float:
        """The radians that a line covers, given its middle and its extent in pixels."""
        x, y, across, down = map(float, (*centre, *span))
        one = self.direction(x - across / 2, y - down / 2)
        other = self.direction(x + across / 2, y + down / 2)
        return 2 * math.asin(math.dist(one, other) / 2)


class Calibration:
    """Reads the CameraInfo of one image topic, from rclpy or from a bag. Needs no ROS."""

    def __init__(self, image_topic: str, warn: Callable[[str], None]) -> None:
        """`warn` hears of each problem once."""
        namespace, _, image = base_topic(image_topic).rpartition("/")
        self.topic = f"{namespace}/camera_info"  # where image_transport puts it
        self._is_rectified = "rect" in image.split("_")
        self._warn = warn
        self._named: set[str] = set()

    def lens(self, info: Any, size: tuple[int, int]) -> Lens | None:
        """For an image of `size`, which is (width, height). None if the nominal lens must serve."""
        if info is None:
            return None
        sensor = (info.width, info.height) if info.width and info.height else size
        raw = Lens(*(float(info.k[index]) for index in (0, 4, 2, 5)))
        rectified = Lens(*(float(info.p[index]) for index in (0, 5, 2, 6)))
        candidates = (rectified, raw) if self._is_rectified else (raw, rectified)
        lens = next((one for one in candidates if _is_possible(one, sensor)), None)
        if not lens:
            self._name_once(
                "uncalibrated",
                f"holds no calibration (fx {raw.fx:g}, cx {raw.cx:g}), so positions assume a "
                "nominal lens: run camera_calibration",
            )
            return None
        if stale := _size_calibrated_at(lens, sensor):
            self._name_once(
                "stale",
                f"says {sensor[0]}x{sensor[1]} but its principal point fits {stale[0]}x{stale[1]}, "
                "so it is scaled to fit: calibrate at the size in use",
            )
            lens = _scaled(lens, stale, sensor)
        if sensor == size:
            return lens
        lens, expected = _as_read_out(lens, sensor, info)
        if expected == size:
            return lens
        self._name_once(
            "size",
            f"is for {expected[0]}x{expected[1]} but the images are {size[0]}x{size[1]}, so it is "
            "scaled to fit: calibrate at the size in use",
        )
        return _scaled(lens, expected, size)

    def _name_once(self, kind: str, problem: str) -> None:
        if kind not in self._named:
            self._named.add(kind)
            self._warn(f"{self.topic} {problem}")


def _is_possible(lens: Lens, size: tuple[int, int]) -> bool:
    """False for zeros, NaN and placeholders such as the identity matrix."""
    in_range = all(0.05 < focal_length / max(size) < 100 for focal_length in (lens.fx, lens.fy))
    return in_range and 0 < lens.cx < size[0] and 0 < lens.cy < size[1]


def _size_calibrated_at(lens: Lens, size: tuple[int, int]) -> tuple[int, int] | None:
    """None if the lens fits `size`.

    Drivers write the present size over a calibration file's, and keep its matrices. The
    principal point is then off centre in the same direction on both axes.
    """
    offsets = lens.cx / size[0] - 0.5, lens.cy / size[1] - 0.5
    if min(offsets) > _OFF_CENTRE or max(offsets) < -_OFF_CENTRE:
        return math.ceil(2 * lens.cx), math.ceil(2 * lens.cy)
    return None


def _as_read_out(lens: Lens, sensor: tuple[int, int], info: Any) -> tuple[Lens, tuple[int, int]]:
    """The lens and the image's size after the driver's region of interest and binning (REP-104)."""
    roi, across, down = info.roi, info.binning_x or 1, info.binning_y or 1
    width, height = roi.width or sensor[0], roi.height or sensor[1]
    cx, cy = lens.cx - roi.x_offset, lens.cy - roi.y_offset
    binned = Lens(lens.fx / across, lens.fy / down, cx / across, cy / down)
    return binned, (max(width // across, 1), max(height // down, 1))


def _scaled(lens: Lens, old: tuple[int, int], new: tuple[int, int]) -> Lens:
    """Another shape is taken for the middle of the picture, as a camera's other modes are."""
    scale = max(max(new) / max(old), min(new) / min(old))
    if (old[0] - old[1]) * (new[0] - new[1]) < 0:  # turned on its side, who knows which way
        return Lens(scale * lens.fy, scale * lens.fx, new[0] / 2, new[1] / 2)
    cx = new[0] / 2 + scale * (lens.cx - old[0] / 2)
    cy = new[1] / 2 + scale * (lens.cy - old[1] / 2)
    return Lens(scale * lens.fx, scale * lens.fy, cx, cy)
