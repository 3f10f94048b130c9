"""How far the eyes are open, by the eye contours of MediaPipe Iris (Ablavatski et al., 2020).

The face mesh draws most closed eyes half open, so it cannot tell a sleeper from narrow eyes.
"""

import math
from pathlib import Path

import cv2
import numpy as np

from affect_node.vision.assets import EYES
from affect_node.vision.litert import open_model
from affect_node.vision.mesh import Mesh
from affect_node.vision.square import Square

_MARGIN = 2.3  # the model's input, in widths of the eye
_SHUT, _REOPENED = 0.15, 0.18  # eye aspect ratios (Soukupová and Čech, 2016), with hysteresis
_WELL_LIT = 110  # the mean level, of 255
_CORNERS, _LIDS = [0, 8], [4, 12]


class Eyelids:
    def __init__(self, models_dir: Path, threads: int) -> None:
        # Its second output is the iris, which we do not use.
        self._model = open_model(EYES, models_dir, darkest=0, threads=threads, outputs=1)

    def are_closed(self, image: np.ndarray, mesh: Mesh, were_closed: bool) -> bool:
        """Both are. The nearer eye goes first, and mostly settles it."""
        nearer_first = (False, True) if mesh.head.yaw > 0 else (True, False)
        widest = _REOPENED if were_closed else _SHUT
        return all(self._opening(image, mesh.eye(left), left) < widest for left in nearer_first)

    def _opening(self, image: np.ndarray, eye: Square, mirrored: bool) -> float:
        picture = eye.scaled(_MARGIN).cut(image, self._model.size, cv2.BORDER_REPLICATE, 2)
        # The model has seen only well-lit eyes, and draws dark ones open.
        picture = cv2.convertScaleAbs(picture, alpha=max(1, _WELL_LIT / (picture.mean() + 1)))
        contour = self._model.run(cv2.flip(picture, 1) if mirrored else picture)[0]
        points = contour.reshape(-1, 3)[:, :2]
        return math.dist(*points[_LIDS]) / max(math.dist(*points[_CORNERS]), 1)
