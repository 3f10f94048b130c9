"""Reading followed faces at half the cost: each frame as it is or mirrored, in turn."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from affect_node.face.runtime import FaceModel, FacePrediction

_UNCHANGED = 0.95  # correlation with the frame before


@dataclass(frozen=True)
class _Glance:
    face: np.ndarray
    mirrored: bool
    answers: np.ndarray


class Glances:
    """While a face is unchanged, the last frame's glance serves as this one's other side."""

    def __init__(self) -> None:
        self._model: FaceModel | None = None
        self._last: dict[str, _Glance] = {}

    def read(self, model: FaceModel, crops: Mapping[str, np.ndarray]) -> FacePrediction:
        faces = dict(zip(crops, model.squares(list(crops.values())), strict=True))
        earlier = {
            name: glance
            for name, glance in self._last.items()
            if model is self._model and name in faces and _alike(glance.face, faces[name])
        }
        earlier |= _glance(model, faces, {name: True for name in faces if name not in earlier})
        latest = _glance(model, faces, {name: not earlier[name].mirrored for name in faces})
        self._model, self._last = model, latest
        return model.mean_of(
            *([side[name].answers for name in faces] for side in (earlier, latest))
        )


def _glance(
    model: FaceModel, faces: Mapping[str, np.ndarray], mirrored: Mapping[str, bool]
) -> dict[str, _Glance]:
    answers = model.glance(np.array([faces[name] for name in mirrored]), list(mirrored.values()))
    return {
        name: _Glance(faces[name], mirrored[name], row)
        for name, row in zip(mirrored, answers, strict=True)
    }


def _alike(face: np.ndarray, other: np.ndarray) -> bool:
    return cv2.matchTemplate(face, other, cv2.TM_CCOEFF_NORMED).item() > _UNCHANGED
