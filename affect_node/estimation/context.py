"""What changes the reading of a face, apart from its expression."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from affect_node.scene.faces import TrackedFace


class Context(NamedTuple):
    """All zeros for a crop that a user gave, whose pose and size are unknown."""

    camera: float = 0.0  # 1 for a face that was found in a frame
    turned: float = 0.0  # radians to either side
    lowered: float = 0.0  # near 0 until the head is bent well down, as over a book
    averted: float = 0.0  # near 0 until the head is turned far away, in any direction
    profile: float = 0.0  # 1 where no face mesh fits
    speech: float = 0.0  # 1 in speech, and 0.5 while parted lips may be starting it
    lips: float = 0.0  # their gap in speech, over the span of the eyes
    gape: float = 0.0  # about 1 and more for a yawn
    small: float = 0.0  # 1 for a face of 24 pixels, and soon near 0 for larger ones
    faint: float = 0.0  # the same for a contrast of 4 grey levels
    burnt: float = 0.0  # the share of the face that is overexposed

    @classmethod
    def of(cls, face: TrackedFace, crop: np.ndarray, is_still: bool = False) -> "Context":
        """A still shows no speech, so an open mouth in one is taken as it looks."""
        if not face.place:
            return cls()
        context = cls(camera=1, profile=not face.cues).in_picture(crop, face.place.side)
        if not (cues := face.cues):
            return context
        yaw, pitch = math.radians(cues.head.yaw), math.radians(cues.head.pitch)
        speech = cues.may_speak and not is_still
        return context._replace(
            turned=abs(yaw),
            lowered=max(0, -pitch) ** 3,
            averted=(yaw**2 + pitch**2) ** 3,
            speech=speech * (1 if cues.speaking else 0.5),
            lips=speech * cues.lip_gap,
            gape=min(cues.gape, 10),
        )

    def in_picture(self, crop: np.ndarray, side: float) -> "Context":
        """With the size and the light of a BGR or grey crop, whose face was `side` pixels wide."""
        margin = len(crop) // 5
        middle = crop[margin:-margin, margin:-margin]
        # Green, since under a warm lamp skin burns out in red while it can still be read.
        green = middle[..., 1] if middle.ndim == 3 else middle
        contrast = max(cv2.meanStdDev(green)[1].item(), 1)
        burnt = np.count_nonzero(green > 251) / green.size
        return self._replace(small=(24 / side) ** 3, faint=(4 / contrast) ** 2, burnt=burnt)
