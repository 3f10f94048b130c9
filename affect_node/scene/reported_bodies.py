"""Another detector's skeletons, each tied to the face that is where its head is."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import cv2
import numpy as np

from affect_node.body.skeleton import Skeleton
from affect_node.record import Posture
from affect_node.scene.body import TrackedBody
from affect_node.scene.view import View
from affect_node.support.pairing import pair_up
from affect_node.vision.keypoints import as_keypoints, head_of, turned_upright
from affect_node.vision.lens import KINECT_FIELD_OF_VIEW, Lens
from affect_node.vision.square import Square

# Azure Kinect's colour camera looks 6 degrees higher than its depth camera.
_DEPTH_TO_COLOUR, _ = cv2.Rodrigues(np.radians([-6.0, 0, 0]))
_NEAREST_METRES = 0.1
_FURTHEST_HEAD = 2.0  # from its face, in the face's sides: two detectors see at different times
_HYSTERESIS = 0.5  # how much nearer another face must be to take a body over


class ReportedBodies:
    def __init__(self) -> None:
        self.reset()

    @property
    def ids(self) -> Iterable[str]:
        return self._owners.values()

    def reset(self) -> None:
        self._bodies: dict[str, TrackedBody] = {}
        self._reported: Mapping[str, Skeleton] = {}
        self._owners: dict[str, str] = {}

    def interrupt(self) -> None:
        """The other detector's ids go on, and so do their ties to faces."""

    def update(
        self, view: View, faces: Mapping[str, Square], upright: float, now: float
    ) -> dict[str, TrackedBody]:
        """The bodies by their face's id. One whose face was never seen goes by its own."""
        earlier, self._reported = self._reported, view.reports.skeletons
        self._bodies = {name: body for name, body in self._bodies.items() if name in self._reported}
        for name, skeleton in self._reported.items():
            if skeleton is not earlier.get(name):
                self._see(_posture(name, skeleton, view, upright), now)
        self._match_faces(faces)
        return {self._owners[name]: body for name, body in self._bodies.items()}

    def _see(self, posture: Posture, now: float) -> None:
        if head := head_of(posture.keypoints):
            if posture.id not in self._bodies:
                self._bodies[posture.id] = TrackedBody(head)
            self._bodies[posture.id].see(posture, head, now)
        else:
            self._bodies.pop(posture.id, None)

    def _match_faces(self, faces: Mapping[str, Square]) -> None:
        def distance(body: str, face: str) -> float:
            hysteresis = _HYSTERESIS * (self._owners.get(body) == face)
            return self._bodies[body].head.separation(faces[face]) - hysteresis

        tied = dict(pair_up(list(self._bodies), list(faces), distance, _FURTHEST_HEAD))
        owners = dict(tied)
        for body in self._bodies.keys() - tied.keys():
            claims = (self._owners.get(body, body), body, f"{body}_alone")
            owners[body] = next(
                name for name in claims if name not in faces and name not in owners.values()
            )
        self._owners = owners


def _posture(name: str, skeleton: Skeleton, view: View, upright: float) -> Posture:
    if skeleton.positions.shape[1] == 2:
        in_pixels = replace(skeleton, positions=skeleton.positions * view.size)
        return Posture(name, turned_upright(in_pixels, upright), as_keypoints(in_pixels))
    solid = as_keypoints(skeleton)
    points = solid.positions if view.image is None else solid.positions @ _DEPTH_TO_COLOUR.T
    depth = points[:, 2:].clip(_NEAREST_METRES)
    lens = view.calibration or Lens.nominal(*view.size, KINECT_FIELD_OF_VIEW)
    pixels = points[:, :2] / depth * (lens.fx, lens.fy) + (lens.cx, lens.cy)
    in_front = points[:, 2] > _NEAREST_METRES
    flat = replace(solid, positions=pixels, confidence=solid.confidence * in_front)
    return Posture(name, skeleton, flat, solid)
