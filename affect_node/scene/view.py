"""The input at one moment: a camera's frame, and what other detectors report."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from affect_node.body.skeleton import Skeleton
from affect_node.vision.lens import Lens

_SIZE_WITHOUT_IMAGE = 640, 480


@dataclass(frozen=True)
class ReportedFace:
    corners: tuple[float, ...] | None = None  # left, top, right, bottom; 0..1
    picture: np.ndarray | None = None  # the detector's crop; without one, it is cut from the image
    in_sight: bool = True  # false for a face that is still tracked, but not seen in this frame


@dataclass(frozen=True)
class Reports:
    """By the detectors' own ids.

    A skeleton is in fractions of the image, or in metres in an Azure Kinect's depth frame. Pass
    the same object again while there is no new skeleton.
    """

    faces: Mapping[str, ReportedFace] = field(default_factory=dict)
    skeletons: Mapping[str, Skeleton] = field(default_factory=dict)
    names: Mapping[str, str] = field(default_factory=dict)  # by face, from a person manager


@dataclass(frozen=True)
class View:
    image: np.ndarray | None  # BGR
    reports: Reports
    calibration: Lens | None = None
    focus: str | None = None  # whose readings should be the freshest
    hurried: bool = False  # later frames are waiting, so optional work is put off

    @property
    def lens(self) -> Lens:
        return self.calibration or Lens.nominal(*self.size)

    @property
    def size(self) -> tuple[int, int]:
        if self.image is None:
            return _SIZE_WITHOUT_IMAGE
        return self.image.shape[1], self.image.shape[0]
