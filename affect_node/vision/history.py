"""What one face's meshes show over time: its cues, and whether it is a picture."""

import math

import numpy as np

from affect_node.vision.cues import CueReader, Cues
from affect_node.vision.examiner import MeshedFace
from affect_node.vision.eyelids import Eyelids
from affect_node.vision.liveness import Liveness
from affect_node.vision.square import QUARTER_TURN


class FaceHistory:
    def __init__(self, eyelids: Eyelids, now: float) -> None:
        self._reader, self._liveness = CueReader(eyelids), Liveness(now)
        self.cues: Cues | None = None
        self.read_at = -math.inf

    @property
    def is_picture(self) -> bool:
        return self._liveness.is_picture

    def read(self, image: np.ndarray, meshed: MeshedFace, upright: float, now: float) -> None:
        self.cues, self.read_at = self._reader.read(image, meshed.mesh, now), now
        # Portraits hang upright, with their eyes open.
        lying = abs(meshed.face.turned(-upright).angle) > QUARTER_TURN / 2
        may_sleep = lying or not self.cues or self.cues.eyes_closed
        self._liveness.update(image, meshed.face, may_sleep, now)
