"""How well a face can be read, from 0 to 1. What is covered is for the ensemble itself to say."""

import cv2
import numpy as np

from affect_node.estimation.averages import ramp
from affect_node.scene.faces import TrackedFace
from affect_node.vision.cues import Cues

# Each is where nothing can be read, and where everything can.
_YAW_DEGREES = 70, 58
_PITCH_DEGREES = 55, 35
_SIDE_PIXELS = 24, 36
_CONTRAST_LEVELS = 2, 6
_BURNT_OUT_SHARE = 0.2, 0.04
# Of the smoothing. Readings of these scatter, so each one counts for less.
_SPEECH_PACE, _PARTED_LIPS_PACE, _TURNED_PACE = 0.3, 0.6, 0.45
_TURNED_DEGREES = 20, 45
_NEARLY_WHITE = 251


def pose_quality(face: TrackedFace) -> float:
    if not face.cues:  # no mesh fits a profile
        return 0.0 if face.place else 1.0
    head = face.cues.head
    return min(ramp(abs(head.yaw), *_YAW_DEGREES), ramp(abs(head.pitch), *_PITCH_DEGREES))


def pace(cues: Cues | None) -> float:
    """How quickly a reading should be followed."""
    if not cues:
        return 1.0
    lips = _SPEECH_PACE if cues.speaking else _PARTED_LIPS_PACE if cues.may_speak else 1.0
    return lips * (1 - (1 - _TURNED_PACE) * ramp(abs(cues.head.yaw), *_TURNED_DEGREES))


def picture_quality(face: TrackedFace, crop: np.ndarray) -> float:
    """By size and light."""
    if not face.place:  # a crop, which whoever cut it vouches for
        return 1.0
    margin = len(crop) // 5
    middle = crop[margin:-margin, margin:-margin]
    contrast = cv2.meanStdDev(cv2.cvtColor(middle, cv2.COLOR_BGR2GRAY))[1].item()
    # In green: under a warm lamp, skin loses its red while it can still be read.
    burnt_out = float((middle[..., 1] > _NEARLY_WHITE).mean())
    light = min(ramp(contrast, *_CONTRAST_LEVELS), ramp(burnt_out, *_BURNT_OUT_SHARE))
    return min(light, ramp(face.place.side, *_SIDE_PIXELS))
