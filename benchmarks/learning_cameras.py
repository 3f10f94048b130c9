"""Simulated cameras that the factory model was not trained for. Each takes a 48 px grey face."""

import cv2
import numpy as np
from numpy.random import Generator

from affect_node.face.degrade import noisy, to_bytes

_ROWS, _COLUMNS = np.mgrid[:48, :48].astype(np.float32)


def clean(face: np.ndarray, rng: Generator) -> np.ndarray:
    return face


def flicker(face: np.ndarray, rng: Generator) -> np.ndarray:
    """Bands of light from an LED lamp, under a rolling shutter."""
    return to_bytes(face * (1 + 0.35 * np.sin(_ROWS * 1.3 + rng.uniform(0, 2 * np.pi))))


def shaken(face: np.ndarray, rng: Generator) -> np.ndarray:
    return cv2.blur(face, (11, 1))


def hot_pixels(face: np.ndarray, rng: Generator) -> np.ndarray:
    return np.where(rng.random(face.shape) < 0.08, np.uint8(255), face)


def overexposed(face: np.ndarray, rng: Generator) -> np.ndarray:
    return to_bytes(face * (290 / max(face.mean(), 1)))


def from_above(face: np.ndarray, rng: Generator) -> np.ndarray:
    return _remapped(face, 24 + (_COLUMNS - 24) * (0.8 + _ROWS / 60), 3 + _ROWS**1.3 / 2.7)


def column_noise(face: np.ndarray, rng: Generator) -> np.ndarray:
    """A sensor whose columns each have their own offset."""
    return to_bytes(face + rng.normal(0, 36, (1, 48)))


def ghosted(face: np.ndarray, rng: Generator) -> np.ndarray:
    """A second image, as through a thick cover glass."""
    return cv2.addWeighted(face, 0.5, _remapped(face, _COLUMNS + 3, _ROWS + 5), 0.5, 0)


def oversharpened(face: np.ndarray, rng: Generator) -> np.ndarray:
    grainy = noisy(face, 0.45, rng)
    return to_bytes(9.0 * grainy - 8.0 * cv2.GaussianBlur(grainy, (0, 0), 1.5))


def night(face: np.ndarray, rng: Generator) -> np.ndarray:
    """Dark, with the coarse grain that noise reduction leaves."""
    grain = cv2.GaussianBlur(rng.normal(0, 14, face.shape), (0, 0), 0.7)
    return to_bytes(0.2 * face + grain + 12)


def from_below(face: np.ndarray, rng: Generator) -> np.ndarray:
    height = 47 - _ROWS
    return _remapped(face, 24 + (_COLUMNS - 24) * (0.75 + height / 45), 47 - height**1.45 / 4)


def _remapped(face: np.ndarray, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return cv2.remap(face, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


TUNING = (flicker, shaken, hot_pixels, overexposed, from_above)
REPORTED = (column_noise, ghosted, oversharpened, night, from_below)
