"""What poor cameras and rooms do to a grey face. `severity` runs from 0, none, to 1, harsh."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

Degradation = Callable[[np.ndarray, float, Generator], np.ndarray]


def to_bytes(image: np.ndarray) -> np.ndarray:
    return (image + 0.5).clip(0, 255).astype(np.uint8)


def noisy(face: np.ndarray, severity: float, rng: Generator) -> np.ndarray:
    return to_bytes(face + 20 * severity * rng.standard_normal(face.shape, dtype=np.float32))


def dim(face: np.ndarray, severity: float, rng: Generator) -> np.ndarray:
    darkened = 255 * (face / 255) ** (1 + 0.5 * severity) * (1 - 0.85 * severity)
    return noisy(darkened, 0.15 * severity, rng)


def blurred(face: np.ndarray, severity: float, rng: Generator) -> np.ndarray:
    return cv2.GaussianBlur(face, (0, 0), 0.01 + severity * len(face) / 28)


def smeared(face: np.ndarray, severity: float, rng: Generator) -> np.ndarray:
    """By movement, in any direction."""
    angle, reach = rng.uniform(0, np.pi), severity * len(face) / 11
    steps = np.linspace(-reach, reach, 9)[:, None] * (np.cos(angle), np.sin(angle))
    centres = (steps + (len(face) - 1) / 2).tolist()
    return to_bytes(np.mean([cv2.getRectSubPix(face, face.shape, one) for one in centres], axis=0))


def grainy(face: np.ndarray, severity: float, rng: Generator) -> np.ndarray:
    """The coarse noise that a camera's noise reduction leaves at night."""
    grain = cv2.GaussianBlur(rng.standard_normal(face.shape), (0, 0), rng.uniform(0.4, 1.0))
    return to_bytes(face + 0.4 * severity * face.std() * grain / grain.std())


def small(face: np.ndarray, severity: float, rng: Generator) -> np.ndarray:
    return shrunk(face, round(len(face) * (1 - 0.68 * severity)))


def shrunk(face: np.ndarray, side: int) -> np.ndarray:
    """With the detail of `side` pixels."""
    return cv2.resize(cv2.resize(face, (side, side), interpolation=cv2.INTER_AREA), face.shape)


def compressed(face: np.ndarray, severity: float, rng: Generator) -> np.ndarray:
    _, jpeg = cv2.imencode(".jpg", face, [cv2.IMWRITE_JPEG_QUALITY, round(80 * 0.125**severity)])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))


def tilted(face: np.ndarray, severity: float, rng: Generator) -> np.ndarray:
    centre = (len(face) - 1) / 2
    turn = cv2.getRotationMatrix2D((centre, centre), rng.choice((-25, 25)) * severity, 1)
    return cv2.warpAffine(face, turn, face.shape, borderMode=cv2.BORDER_REPLICATE)


def side_lit(face: np.ndarray, severity: float, rng: Generator) -> np.ndarray:
    direction = rng.uniform(0, 2 * np.pi)
    across = np.linspace(-1, 1, len(face), dtype=np.float32)
    towards_light = np.cos(direction) * across + np.sin(direction) * across[:, None]
    return to_bytes(face * (1 + 0.75 * severity * np.tanh(rng.uniform(1, 4) * towards_light)))


# In the order in which light meets them.
DEGRADATIONS: dict[str, Degradation] = {
    step.__name__: step
    for step in (tilted, side_lit, smeared, blurred, small, dim, noisy, grainy, compressed)
}
