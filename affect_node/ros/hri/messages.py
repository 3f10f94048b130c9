"""People as ROS4HRI's messages, and its skeletons as ours."""

import cv2
import numpy as np
from hri_msgs.msg import (
    Expression,
    FacialLandmarks,
    NormalizedPointOfInterest2D,
    NormalizedRegionOfInterest2D,
    Skeleton2D,
)
from sensor_msgs.msg import Image

from affect_node.body.skeleton import Skeleton
from affect_node.categories import UNCERTAIN
from affect_node.record import Person
from affect_node.ros.messages import image_message
from affect_node.vision.keypoints import KEYPOINTS
from affect_node.vision.square import Square

_CROP_SIZE = 128
_EXPRESSIONS = {
    "surprise": "surprised",
    "fear": "scared",
    "disgust": "disgusted",
    "anger": "angry",
    "contempt": "disgusted",  # the nearest that ROS4HRI has
}
# The face mesh's vertices that stand for dlib's 68 points, in the order of FacialLandmarks.
_RIGHT_EYE, _LEFT_EYE = [33, 160, 158, 133, 153, 144], [362, 385, 387, 263, 373, 380]
_VERTICES = [
    *(127, 234, 93, 132, 58, 172, 150, 176, 152, 400, 379, 397, 288, 361, 323, 454, 356),  # jaw
    *(70, 63, 105, 66, 107, 336, 296, 334, 293, 300),  # brows
    *(168, 197, 5, 4, 98, 97, 2, 326, 327),  # nose
    *_RIGHT_EYE,
    *_LEFT_EYE,
    *(61, 39, 37, 0, 267, 269, 291, 405, 314, 17, 84, 181),  # outer lips
    *(78, 82, 13, 312, 308, 317, 14, 87),  # inner lips
]


def expression(person: Person) -> Expression:
    likeliest = max(person.probabilities, key=person.probabilities.__getitem__)
    category = likeliest if person.emotion == UNCERTAIN else person.emotion
    return Expression(
        expression=_EXPRESSIONS.get(category, category),
        valence=person.valence,
        arousal=person.arousal,
        confidence=person.confidence,
    )


def roi(corners: np.ndarray, size: tuple[int, int]) -> NormalizedRegionOfInterest2D:
    """`corners` is ((left, top), (right, bottom)), in pixels."""
    (xmin, ymin), (xmax, ymax) = (corners / size).clip(0, 1).tolist()
    return NormalizedRegionOfInterest2D(xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, c=1.0)


def cropped(corners: np.ndarray, image: np.ndarray) -> Image:
    """In proportion, and padded to a square with black, as REP-155 asks."""
    (left, top), (right, bottom) = corners.clip(0, np.subtract(image.shape[1::-1], 1)).astype(int)
    region = image[top : bottom + 1, left : right + 1]
    height, width = region.shape[:2]
    square = Square(width / 2, height / 2, max(width, height))
    return image_message(square.cut(region, _CROP_SIZE, cv2.BORDER_CONSTANT))


def landmarks(mesh: np.ndarray | None, size: tuple[int, int]) -> FacialLandmarks:
    """The mesh has no irises, so each pupil is the middle of its eye.

    Without a mesh every point is zero: hri_rviz reads a tracked face's landmarks unchecked.
    """
    if mesh is None:
        return FacialLandmarks(width=size[0], height=size[1])
    pixels = np.vstack([mesh[_VERTICES], mesh[[_RIGHT_EYE, _LEFT_EYE], :].mean(axis=1)])
    return FacialLandmarks(landmarks=_points(pixels, 1.0, size), width=size[0], height=size[1])


def skeleton2d(keypoints: Skeleton, size: tuple[int, int]) -> Skeleton2D:
    return Skeleton2D(skeleton=_points(keypoints.positions, keypoints.confidence, size))


def skeleton_from(message: Skeleton2D) -> Skeleton:
    points = np.array([(point.x, point.y, point.c) for point in message.skeleton])
    return Skeleton(KEYPOINTS, points[:, :2], points[:, 2])


def _points(
    pixels: np.ndarray, confidence: np.ndarray | float, size: tuple[int, int]
) -> list[NormalizedPointOfInterest2D]:
    fractions = pixels / size
    in_view = ((fractions >= 0) & (fractions <= 1)).all(axis=1)
    points = np.column_stack([fractions.clip(0, 1), confidence * in_view]).tolist()
    return [NormalizedPointOfInterest2D(x=x, y=y, c=c) for x, y, c in points]
