"""Telling a picture from a person. However the camera moves, a flat face only warps as a whole.

Each crop is aligned with an earlier one by an affine warp (Evangelidis and Psarakis, 2008). The
residual is noise, or else movement: a blink, a glance, lips, or a head that turns a little.
"""

import math

import cv2
import numpy as np

from affect_node.vision.square import Square

_SIZE, _RIM, _MARGIN = 48, 9, 1.3  # a crop's pixels; those ignored at each edge; its faces across
_BLUR = 1.0
_ALIGNMENT = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-4)
# A residual is movement above both: a share of the face's contrast, and a multiple of the noise.
_OF_CONTRAST, _OF_NOISE = 0.24, 5.5
# At the edges, whatever surrounds the face is aligned least well.
_WEIGHTS = np.pad(np.ones((_SIZE - 2 * _RIM - 4,) * 2, np.float32), 2, constant_values=0.7)
_REFERENCE_SECONDS = 3.0  # after which the light or the viewpoint may have changed
_LIFELESS_SECONDS = 3.8
_DOUBT_SECONDS = 1.0  # of `may_be_still`, after which a picture counts as a person again
# Each movement marks the face as live for longer than the last, so one shadow counts for little.
_LIVE_SECONDS, _MOST_LIVE_SECONDS = 5.0, 60.0
_MOVEMENTS_APART_SECONDS, _MOVEMENTS_FORGOTTEN_SECONDS = 1.0, 30.0


class Liveness:
    def __init__(self, now: float) -> None:
        self.is_picture = False
        self._reference: np.ndarray | None = None
        self._taken_at = self._moved_at = -math.inf
        self._time, self._seconds_left = now, _LIFELESS_SECONDS
        self._movements = 0

    def update(self, image: np.ndarray, face: Square, may_be_still: bool, now: float) -> None:
        """`may_be_still` stops the countdown, for a sleeper or a face that no mesh fits."""
        elapsed, self._time = min(now - self._time, _DOUBT_SECONDS), now
        if not may_be_still:
            self._seconds_left = max(self._seconds_left - elapsed, 0)
        elif self._seconds_left < _LIFELESS_SECONDS:
            self._seconds_left += elapsed
        needs_proof = self._seconds_left < _MOST_LIVE_SECONDS
        if needs_proof and now - self._moved_at >= _MOVEMENTS_APART_SECONDS:
            self._compare(_grey_crop(image, face), now)
        self.is_picture = self._seconds_left <= (_DOUBT_SECONDS if self.is_picture else 0)

    def _compare(self, crop: np.ndarray, now: float) -> None:
        if self._reference is not None and _differs(crop, self._reference):
            self._movements = (
                self._movements + 1 if now - self._moved_at < _MOVEMENTS_FORGOTTEN_SECONDS else 1
            )
            self._seconds_left += min(self._movements * _LIVE_SECONDS, _MOVEMENTS_FORGOTTEN_SECONDS)
            self._reference, self._moved_at = None, now
        elif self._reference is None or now - self._taken_at > _REFERENCE_SECONDS:
            self._reference, self._taken_at = crop[_RIM:-_RIM, _RIM:-_RIM], now


def _grey_crop(image: np.ndarray, face: Square) -> np.ndarray:
    pixels = face.scaled(_MARGIN).cut(image, _SIZE, cv2.BORDER_REPLICATE)
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY).astype(np.float32)
    return cv2.GaussianBlur(grey, (0, 0), _BLUR)


def _differs(crop: np.ndarray, reference: np.ndarray) -> bool:
    peak, noise = _residual(crop, reference)
    return peak > max(_OF_CONTRAST, _OF_NOISE * noise)


def _residual(crop: np.ndarray, reference: np.ndarray) -> tuple[float, float]:
    """The largest and the median of what alignment leaves, over the face's contrast."""
    warp = np.array([[1, 0, _RIM], [0, 1, _RIM]], np.float32)
    try:
        cv2.findTransformECC(reference, crop, warp, cv2.MOTION_AFFINE, _ALIGNMENT, None, 1)  # type: ignore[call-overload]
    except cv2.error:  # nothing alike to align
        return math.inf, 0
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    aligned = cv2.warpAffine(crop, warp, reference.shape, None, flags, cv2.BORDER_REPLICATE)
    new, old = _standardised(aligned), _standardised(reference)
    left = new - old
    left -= cv2.blur(left, (9, 9))  # light changes broadly
    sharpness = cv2.Laplacian(new + old, -1)  # and focus changes every edge alike
    sharpened = np.vdot(left, sharpness) / (np.vdot(sharpness, sharpness) + 1e-9)
    left = np.abs(left - sharpened * sharpness)
    return float((_WEIGHTS * left).max()), float(np.sort(left, axis=None)[left.size // 2])


def _standardised(pixels: np.ndarray) -> np.ndarray:
    mean, spread = cv2.meanStdDev(pixels)
    return (pixels - mean.item()) / max(spread.item(), 1.0)
