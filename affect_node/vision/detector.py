"""The interface of a face detector. To use another detector, implement `FaceDetector`."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from affect_node.vision.square import Square

SAME_FACE = 0.45  # separation below which two boxes show one face


class Detection(NamedTuple):
    face: Square
    score: float  # the chance that it is a face
    frontal: bool = False  # it seems to face the camera


class FaceDetector(Protocol):
    def candidates(self, image: np.ndarray, window: Square) -> list[Detection]:
        """Whatever in the window may be a face, likeliest first, at the window's angle."""

    def glance(self, image: np.ndarray, guess: Square) -> Detection:
        """The cheapest look at one place, at the guess's angle. A score of 0 is nothing."""

    def confirm(
        self, image: np.ndarray, candidate: Square, known: Sequence[Square]
    ) -> Detection | None:
        """The newcomer's face, if a closer look shows that there is one."""

    def relocate(self, image: np.ndarray, guess: Square) -> Detection | None:
        """A face that is known to be about there."""


def same_face(one: Square, other: Square) -> bool:
    return one.separation(other) < SAME_FACE


def alike_in_size(one: Square, other: Square) -> bool:
    return 0.5 < one.side / other.side < 2
