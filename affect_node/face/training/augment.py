"""Random views of training faces, and made-up pictures with no face in them."""

import cv2
import numpy as np
from numpy.random import Generator

from affect_node.face.degrade import DEGRADATIONS, noisy, to_bytes

_POOR_CAMERA_SHARE = 0.45


def random_view(face: np.ndarray, rng: Generator, occluded_share: float = 0.0) -> np.ndarray:
    view = reframed(face, rng)
    view = cv2.LUT(view, to_bytes(255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.25))))
    if rng.random() < occluded_share:
        height, width = (rng.uniform(0.12, 0.32, 2) * len(view)).astype(int)
        top, left = rng.integers(0, (len(view) - height, len(view) - width))
        view[top : top + height, left : left + width] = rng.integers(30, 220)
    if rng.random() < _POOR_CAMERA_SHARE:
        steps = list(DEGRADATIONS.values())
        for index in sorted(rng.choice(len(steps), rng.integers(1, 4), replace=False)):
            view = steps[index](view, rng.random(), rng)
    return view


def reframed(face: np.ndarray, rng: Generator) -> np.ndarray:
    """Mirror, turn, zoom, stretch and shift the face, as a detector and a moving head would."""
    size = len(face)
    centre = np.full(2, (size - 1) / 2)
    turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 8), np.exp(rng.uniform(-0.17, 0.17)))
    linear = turn[:, :2] + rng.normal(0, 0.04, (2, 2))
    if rng.random() < 0.5:
        linear[:, 0] *= -1
    shift = centre - linear @ centre + rng.uniform(-0.08, 0.08, 2) * size
    return cv2.warpAffine(
        face,
        np.column_stack([linear, shift]),
        face.shape,
        # Both, so that the network learns on soft and on sharp pictures.
        flags=cv2.INTER_CUBIC if rng.random() < 0.6 else cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )


def non_face(face: np.ndarray, rng: Generator) -> np.ndarray:
    """A picture of the same size that shows no expression."""
    size = len(face)
    match rng.integers(4):
        case 0:  # clouds, from nearly flat to pure noise
            side = round(size ** rng.random())
            clouds = to_bytes(rng.normal(rng.uniform(0, 255), rng.uniform(0, 80), (side, side)))
            picture = cv2.resize(clouds, face.shape, interpolation=cv2.INTER_CUBIC)
        case 1:  # the edges and blocks of a room
            picture = np.full_like(face, rng.integers(256))
            for corners in rng.integers(-size // 2, size * 3 // 2, (rng.integers(2, 14), 2, 2)):
                draw = cv2.line if rng.random() < 0.5 else cv2.rectangle
                start, end = corners.tolist()
                draw(picture, start, end, int(rng.integers(256)), int(rng.integers(1, 12)))
        case 2:  # a patch of skin or hair
            side = rng.integers(size // 6, size // 2)
            top, left = rng.integers(0, size - side, 2)
            patch = np.rot90(face[top : top + side, left : left + side], int(rng.integers(4)))
            picture = cv2.resize(np.ascontiguousarray(patch), face.shape)
        case _:  # the texture of a photograph, melted out of shape
            flow = rng.uniform(0, size, (4, 4, 2)).astype(np.float32)
            grid = cv2.resize(flow, face.shape, interpolation=cv2.INTER_CUBIC)
            picture = cv2.remap(
                face, grid[..., 0], grid[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
            )
    return random_view(noisy(picture, 0.3 * rng.random() ** 2, rng), rng)
