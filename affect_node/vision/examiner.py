"""A close look at one place: whether a person's face is there, and which way up.

The detector takes any face for an upright one, and a pet's for a person's. The mesh fits only a
human face that is within about 40 degrees of upright, so the mesh decides.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from affect_node.vision.detector import Detection, FaceDetector
from affect_node.vision.mesh import FaceMesh, Mesh
from affect_node.vision.square import QUARTER_TURN, Square

REORIENT_SECONDS = 1.5  # between tries of other ways up, on a known face whose mesh is poor
_SURE_PRESENCE = 12.0  # no wrongly turned face reaches it, so a weak detection is enough
_ABSENT_PRESENCE = -5.0  # even a profile is seldom below it, so the detector must confirm twice
_PRESENCE_MARGIN = 4.0  # by which another way up, or a wider box, must win
_WIDER = 1.15
_WORTH_TURNING = 0.28  # a candidate's score
_WORTH_A_MESH, _CLEAR_FACE = 0.62, 0.8  # a glance's score
_MOST_DRIFT = 0.12  # of a side: a mesh that lands further from the guess was badly framed
SMALLEST_FOR_MESH = 32  # pixels, below which a poor mesh says nothing against a face
_MASKED_DETAIL = 0.45  # of the eyes' contrast, at the mouth


class MeshedFace(NamedTuple):
    face: Square
    mesh: Mesh


class Examiner:
    def __init__(self, detector: FaceDetector, mesh: FaceMesh) -> None:
        self.detector, self._mesh = detector, mesh

    def fit(self, image: np.ndarray, found: Detection) -> MeshedFace:
        mesh = self._mesh.fit(image, found.face)
        # The box may just be too tight.
        if found.frontal and not mesh.fits and found.face.side >= SMALLEST_FOR_MESH:
            wider = self._mesh.fit(image, found.face.scaled(_WIDER))
            mesh = wider if wider.presence >= mesh.presence + _PRESENCE_MARGIN else mesh
        return MeshedFace(found.face, mesh)

    def newcomer(
        self, image: np.ndarray, candidate: Detection, known: Sequence[Square]
    ) -> MeshedFace | None:
        found = self.detector.confirm(image, candidate.face, known)
        if found and abs(found.face.turned(-candidate.face.angle).angle) > QUARTER_TURN / 2:
            found = self.detector.confirm(image, found.face, known) or found
        meshed = self.fit(image, found) if found else None
        if found and found.face.side < SMALLEST_FOR_MESH and found.score >= _CLEAR_FACE:
            return meshed
        if (meshed or candidate.score >= _WORTH_TURNING) and (
            reoriented := self.reoriented(image, candidate.face, meshed)
        ):
            return reoriented
        if not (found and meshed and _is_human(image, found, meshed.mesh)):
            return None
        is_doubtful = meshed.mesh.presence < _ABSENT_PRESENCE
        return (
            None if is_doubtful and not self.detector.confirm(image, found.face, known) else meshed
        )

    def refit(self, image: np.ndarray, guess: Square, by_mesh: bool) -> MeshedFace | None:
        """Find a known face again. With `by_mesh`, try the mesh alone before the detector."""
        if by_mesh:
            mesh = self._mesh.fit(image, guess)
            face = mesh.face
            drift = face.separation(guess) + abs(face.side / guess.side - 1) / 2
            if mesh.fits and drift < _MOST_DRIFT:
                return MeshedFace(face, mesh)
        found = self.detector.relocate(image, guess)
        return self.fit(image, found) if found else None

    def reoriented(
        self, image: np.ndarray, guess: Square, meshed: MeshedFace | None
    ) -> MeshedFace | None:
        """The face at the quarter turn where the mesh fits best, if that beats `meshed`."""
        best, to_beat = None, meshed.mesh.presence + _PRESENCE_MARGIN if meshed else 0.0
        for turn in (1, -1, 2) if meshed else (0, 1, -1, 2):
            if to_beat >= _SURE_PRESENCE + _PRESENCE_MARGIN:
                break
            found = self.detector.glance(image, guess.turned(turn * QUARTER_TURN))
            if found.score < _WORTH_A_MESH:
                continue
            second = self.detector.glance(image, found.face)
            found = second if second.score >= _WORTH_A_MESH else found
            mesh = self._mesh.fit(image, found.face)
            believed = mesh.presence >= _SURE_PRESENCE or (mesh.fits and found.score >= _CLEAR_FACE)
            if believed and mesh.presence > to_beat:
                best, to_beat = MeshedFace(found.face, mesh), mesh.presence + _PRESENCE_MARGIN
        # Detect it once more upright, to get the same crop as a level camera would give.
        return best and (self.refit(image, best.face, by_mesh=False) or best)


def _is_human(image: np.ndarray, found: Detection, mesh: Mesh) -> bool:
    """A person's mesh may fail for a profile, a tiny face or a mask, but not otherwise."""
    if mesh.fits or not found.frontal or found.face.side < SMALLEST_FOR_MESH:
        return True
    grey = cv2.cvtColor(found.face.cut(image, 24, cv2.BORDER_REPLICATE), cv2.COLOR_BGR2GRAY)
    eyes, mouth = grey[3:11, 6:18], grey[15:21, 8:16]
    return bool(mouth.std() < _MASKED_DETAIL * eyes.std())
