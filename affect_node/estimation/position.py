"""Where a head is in space, from how large it looks."""

import math

import numpy as np

from affect_node.estimation.averages import MovingAverage
from affect_node.scene.sighting import Sighting
from affect_node.vision.lens import Lens

# The adult mean in Dodgson, "Variation and extrema of human interpupillary distance", 2004.
_PUPILS_METRES = 0.063
_FACE_METRES = 0.156  # the side of a face's box
_SELLION = 168  # of the mesh: between the eyes, where REP-155 puts a face
_EYE_CORNERS = [33, 263]
_SMOOTHING_SECONDS = 0.15


class Locator:
    def __init__(self) -> None:
        self._log_distance = MovingAverage(_SMOOTHING_SECONDS)

    def locate(
        self, seen: Sighting, lens: Lens, elapsed: float
    ) -> tuple[float, float, float] | None:
        """Metres in the optical frame; None if nobody has said where the face is."""
        x, y, width, height = seen.box
        if not (width and height):
            return None
        cues = seen.face and seen.face.cues
        centre = cues.landmarks[_SELLION] if cues else np.array([x + width / 2, y + height / 2])
        ray = lens.to_space(centre, 1.0)
        # The distance is smoothed, and not the depth, which changes whenever the camera turns.
        measured = _sensor_depth(seen) * math.hypot(*ray) or _distance(seen, lens, centre)
        distance = math.exp(self._log_distance.update(math.log(measured), elapsed))
        right, down, ahead = (ray * distance / math.hypot(*ray)).tolist()
        return round(right, 3), round(down, 3), round(ahead, 3)


def _sensor_depth(seen: Sighting) -> float:
    """0 without a depth sensor's skeleton."""
    if seen.posture and (solid := seen.posture.solid):
        neck = solid.seen_positions()[solid.joint_names.index("neck")]
        if neck[2] > 0:
            return float(neck[2])
    return 0.0


def _distance(seen: Sighting, lens: Lens, centre: np.ndarray) -> float:
    """From an angle, not from pixels: a wide lens stretches a face at the image's edge."""
    if seen.face and (cues := seen.face.cues):
        eye_line = np.subtract(*cues.landmarks[_EYE_CORNERS])
        pupils = eye_line * cues.pupil_span / math.hypot(*eye_line)
        return _PUPILS_METRES / lens.angle_across(centre, pupils)
    sides = max(seen.box[2:]) * np.eye(2)
    return _FACE_METRES / float(np.mean([lens.angle_across(centre, side) for side in sides]))
