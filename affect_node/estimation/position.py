"""Where a head is in space, from how large it looks."""

import math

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
        centre = cues.landmarks[_SELLION].tolist() if cues else [x + width / 2, y + height / 2]
        right, down, ahead = lens.direction(*centre)
        # The distance is smoothed, and not the depth, which changes whenever the camera turns.
        measured = _sensor_depth(seen) / ahead or _distance(seen, lens, centre)
        distance = math.exp(self._log_distance.update(math.log(measured), elapsed))
        return round(right * distance, 3), round(down * distance, 3), round(ahead * distance, 3)


def _sensor_depth(seen: Sighting) -> float:
    """0 without a depth sensor's skeleton."""
    if seen.posture and (solid := seen.posture.solid):
        neck = solid.seen_positions()[solid.joint_names.index("neck")]
        if neck[2] > 0:
            return float(neck[2])
    return 0.0


def _distance(seen: Sighting, lens: Lens, centre: list[float]) -> float:
    """From an angle, not from pixels: a wide lens stretches a face at the image's edge."""
    if seen.face and (cues := seen.face.cues):
        (x, y), (to_x, to_y) = (cues.landmarks[corner].tolist() for corner in _EYE_CORNERS)
        scale = cues.pupil_span / math.hypot(to_x - x, to_y - y)
        return _PUPILS_METRES / lens.angle_across(centre, (scale * (to_x - x), scale * (to_y - y)))
    side = max(seen.box[2:])
    angles = lens.angle_across(centre, (side, 0)) + lens.angle_across(centre, (0, side))
    return _FACE_METRES / (angles / 2)
