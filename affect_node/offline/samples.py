"""Which faces and poses of a recording are kept for a data set. A withheld person has none."""

import base64

import cv2
import numpy as np

from affect_node.record import Person, Posture, Result

_SECONDS_BETWEEN_FACES = 0.5  # closer ones look alike, and someone has to label each
_LARGEST_SIDE = 128


class Sampler:
    def __init__(self, with_faces: bool, with_poses: bool) -> None:
        self._with_faces, self._with_poses = with_faces, with_poses
        self._due: dict[str, float] = {}
        self._postures: dict[str, Posture] = {}

    def take(
        self, result: Result, now: float
    ) -> tuple[dict[str, str], dict[str, list[list[float]]]]:
        """One frame's face crops and poses to keep, in the form that `Reading` holds."""
        faces = self._faces(result, now) if self._with_faces else {}
        return faces, self._new_poses(result) if self._with_poses else {}

    def _faces(self, result: Result, now: float) -> dict[str, str]:
        self._due = {name: due for name, due in self._due.items() if due > now}
        faces = {}
        for person in result.people:
            if person.id in self._due or person.is_picture or _shows_the_withheld(person, result):
                continue
            if person.crop and (crop := person.crop()) is not None:
                self._due[person.id] = now + _SECONDS_BETWEEN_FACES - 1e-3
                faces[person.id] = _as_png(crop)
        return faces

    def _new_poses(self, result: Result) -> dict[str, list[list[float]]]:
        before = self._postures
        self._postures = {
            one.id: one.posture for one in result.people if one.posture and not one.is_picture
        }
        return {
            name: np.column_stack([it.skeleton.positions, it.skeleton.confidence]).tolist()
            for name, it in self._postures.items()
            if it is not before.get(name)
        }


def _shows_the_withheld(person: Person, result: Result) -> bool:
    boxes = np.array([person.box, *(outline.box for outline in result.blanked)])
    centres, reaches = boxes[:, :2] + boxes[:, 2:] / 2, 0.7 * boxes[:, 2:].max(axis=1)
    return bool((np.linalg.norm(centres - centres[0], axis=1) < reaches + reaches[0])[1:].any())


def _as_png(crop: np.ndarray) -> str:
    if max(crop.shape) > _LARGEST_SIDE:
        crop = cv2.resize(crop, (_LARGEST_SIDE, _LARGEST_SIDE), interpolation=cv2.INTER_AREA)
    return base64.b64encode(cv2.imencode(".png", crop)[1].tobytes()).decode()
