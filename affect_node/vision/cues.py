"""What the shape of a face shows, apart from its expression."""

import math
from dataclasses import dataclass, field

import numpy as np

from affect_node.record import Head
from affect_node.vision.eyelids import Eyelids
from affect_node.vision.lips import Lips
from affect_node.vision.mesh import Mesh

_EYELID_SECONDS = 1.0  # between looks at the eyelids, unless the mesh hints that they moved
_EYELID_HINT = 0.035


@dataclass(frozen=True)
class Cues:
    head: Head
    lip_gap: float  # over the span of the eyes
    speaking: bool
    may_speak: bool  # also before that is certain
    eyes_closed: bool
    gape: float  # see Mesh.gape
    pupil_span: float  # in pixels, as it would be if the face were turned to the camera
    landmarks: np.ndarray = field(repr=False, compare=False)  # the mesh, (468, 2), in pixels


class CueReader:
    """Reads one face's meshes as they come, since speech shows only over time."""

    def __init__(self, eyelids: Eyelids) -> None:
        self._eyelids, self._lips = eyelids, Lips()
        self._eyes_closed, self._eyes_seen_at, self._eye_opening = False, -math.inf, 0.0

    def read(self, image: np.ndarray, mesh: Mesh, now: float) -> Cues | None:
        """None for a mesh that does not fit, as on a profile."""
        if not mesh.fits:
            return None
        lips, span = self._lips.update(mesh, now), mesh.pupil_span
        self._update_eyes(image, mesh, now)
        return Cues(
            mesh.head, mesh.lip_gap, *lips, self._eyes_closed, mesh.gape, span, mesh.points[:, :2]
        )

    def _update_eyes(self, image: np.ndarray, mesh: Mesh, now: float) -> None:
        opening = mesh.eye_opening
        # Open eyes can only have closed, and closed ones opened.
        hint = (opening - self._eye_opening) * (1 if self._eyes_closed else -1)
        if hint > _EYELID_HINT or now - self._eyes_seen_at > _EYELID_SECONDS:
            self._eyes_closed = self._eyelids.are_closed(image, mesh, self._eyes_closed)
            self._eyes_seen_at, self._eye_opening = now, opening
