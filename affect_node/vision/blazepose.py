"""BlazePose (Bazarevsky et al., 2020): the skeleton of the person in one region of an image."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from affect_node.body.joints import BLAZEPOSE
from affect_node.body.skeleton import Skeleton
from affect_node.vision.assets import POSE
from affect_node.vision.litert import open_model
from affect_node.vision.outline import Outline
from affect_node.vision.square import Square

_LEAST_PRESENCE = 0.5
_SURE_PRESENCE = 0.95  # people get 0.99, and a flag or a motorcycle up to 0.9
_HEAD_JOINTS, _SHOULDERS = slice(0, 11), slice(11, 13)
_MARGIN = 1.25
_FURTHEST_LEAN = math.radians(70)
# The outline of a head and chest, in sides of the face, from its centre.
_HALF_BUST = np.array([(0.35, -1.05), (0.7, -0.5), (0.65, 0.5), (0.9, 0.6), (0.9, 2.8)])
_BUST = np.concatenate([_HALF_BUST, _HALF_BUST[::-1] * [-1, 1]])
_STANDING = np.array([(0, 0), (-1.2, 1.3), (1.2, 1.3), (-1.2, 9), (1.2, 9)])  # its joints, likewise


@dataclass(frozen=True)
class Pose:
    skeleton: Skeleton
    region: Square  # where to look for this body next
    presence: float  # the chance that anyone is there

    @property
    def is_convincing(self) -> bool:
        """High presence and a visible shoulder, which rules out a cat's face."""
        shows_a_shoulder = self.skeleton.confidence[_SHOULDERS].max() > 0.5
        return bool(self.presence >= _SURE_PRESENCE and shows_a_shoulder)

    @property
    def head(self) -> np.ndarray:
        return self.skeleton.positions[_HEAD_JOINTS].mean(axis=0)


class BlazePose:
    def __init__(self, models_dir: Path, threads: int) -> None:
        # Its other outputs, a mask and heat maps, would take half of its time.
        self._model = open_model(POSE, models_dir, darkest=0, threads=threads, outputs=2)

    def estimate(
        self, image: np.ndarray, region: Square, head: Square, others: Sequence[Square]
    ) -> Pose | None:
        """The pose of whoever has `head`. BlazePose mixes neighbours up, so `others` are hidden."""
        picture = region.cut(image, self._model.size)
        if others:
            hidden = np.zeros(picture.shape[:2], np.uint8)
            for one in (*others, head):
                outline = region.from_image(one.to_image(0.5 + _BUST)) * len(picture)
                cv2.fillPoly(hidden, [outline.round().astype(np.int32)], int(one is not head))
            cv2.copyTo(np.full_like(picture, 128), hidden, picture)
        landmarks, presence = self._model.run(picture)
        if presence[0] < _LEAST_PRESENCE:
            return None
        landmarks = landmarks.reshape(-1, 5)  # x, y, depth, visibility, presence
        points = region.to_image(landmarks[:, :2] / self._model.size)
        count = len(BLAZEPOSE)
        in_view = ((points >= 0) & (points < image.shape[1::-1])).all(axis=1)
        confidence = (1 + np.tanh(landmarks[:, 3:].min(axis=1) / 2)) / 2 * in_view  # a sigmoid
        # Two more landmarks give the middle of the hips, and a point above the head.
        following = region_around(points[count], points[count + 1])
        return Pose(
            Skeleton(BLAZEPOSE, points[:count], confidence[:count]), following, float(presence[0])
        )


def region_around(hips: np.ndarray, top: np.ndarray) -> Square:
    (x, y), (up_x, up_y) = hips.tolist(), (top - hips).tolist()
    return Square(x, y, 2 * _MARGIN * math.hypot(up_x, up_y), math.atan2(up_x, -up_y))


def region_below(face: Square) -> Square:
    """Where the body of an adult with this face would be. The face has the body's `stance`."""
    x, y = face.to_image(np.array([0.5, 3.5])).tolist()
    return Square(x, y, 10 * face.side, face.angle)


def outline_below(face: Square) -> Outline:
    return Outline(face.to_image(0.5 + _STANDING), face)


def stance(angle: float, upright: float) -> float:
    """The angle of the body under a head that has this one. A head can lean far on its trunk."""
    lean = math.remainder(angle - upright, math.tau)
    quarters = round(lean / (math.pi / 2)) if abs(lean) > _FURTHEST_LEAN else 0
    return upright + quarters * math.pi / 2
