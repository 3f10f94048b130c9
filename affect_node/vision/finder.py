"""Finding new faces: a full search of the first frame, and then a few windows a frame."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from affect_node.vision.blazeface import BlazeFace
from affect_node.vision.detector import same_face
from affect_node.vision.examiner import Examiner, MeshedFace
from affect_node.vision.false_leads import FalseLeads
from affect_node.vision.mesh import FaceMesh
from affect_node.vision.search import Search
from affect_node.vision.square import Square
from affect_node.vision.upright import Upright

MAX_PEOPLE = 64
_MOST_FALSE_LEADS = 3  # in one window, which bounds the cost of clutter
_SIZE_TOLERANCE = 0.7  # boxes are loose, and a face of `min_size` must never be dropped
_KNOWN_SIZE_TOLERANCE = 0.6  # lower, so that a face at the limit does not flicker


class FaceFinder:
    def __init__(self, examiner: Examiner, min_size: int) -> None:
        self.examiner, self.min_size = examiner, min_size
        self.upright = Upright()
        self.restart()

    @classmethod
    def load(cls, models_dir: Path, min_size: int, threads: int = 1) -> "FaceFinder":
        examiner = Examiner(BlazeFace(models_dir, threads), FaceMesh(models_dir, threads))
        return cls(examiner, min_size)

    def restart(self) -> None:
        """Search the whole of the next frame, which may have another size."""
        self._search: Search | None = None
        self._false_leads = FalseLeads()

    @property
    def view_moved_at(self) -> float:
        """When most of the image last changed, as it does when the camera turns."""
        return self._search.motion.view_moved_at if self._search else -math.inf

    def in_still(self, image: np.ndarray) -> list[MeshedFace]:
        self.restart()
        self.upright.reset()
        return self.newcomers(image, [], 0)

    def newcomers(
        self, image: np.ndarray, known: Sequence[Square], now: float, hurried: bool = False
    ) -> list[MeshedFace]:
        if self._search:
            windows = self._search.due(image, known, now, self.upright.angle, hurried)
            return self._search_windows(image, windows, known, now)
        self._search = search = Search(image.shape[1], image.shape[0], self.min_size, now)
        search.motion.update(image, known, now)
        found: list[MeshedFace] = []

        def search_in(windows: list[Square]) -> None:
            turned = [window.turned(self.upright.angle) for window in windows]
            found.extend(
                self._search_windows(image, turned, [*known, *(one.face for one in found)], now)
            )

        assumed = self.upright.angle
        search_in(search.everywhere())
        search_in(search.more_finely(thorough=bool(found)))
        search_in(search.other_ways_up(thorough=not (known or any(one.mesh.fits for one in found))))
        self.upright.update([*known, *(one.face for one in found if one.mesh.fits)], now)
        if self.upright.angle != assumed:
            # Those without a mesh were assumed upright, which was wrong, so search again.
            found[:] = [one for one in found if one.mesh.fits]
            self._false_leads = FalseLeads()
            search_in(search.everywhere() + search.more_finely(thorough=True))
        return found

    def admits(
        self, image: np.ndarray, face: Square, known: Sequence[Square], is_new: bool = True
    ) -> bool:
        return (
            face.side >= (_SIZE_TOLERANCE if is_new else _KNOWN_SIZE_TOLERANCE) * self.min_size
            and face.lies_in(image)
            and len(known) < MAX_PEOPLE
            and not any(same_face(face, other) for other in known)
        )

    def _search_windows(
        self, image: np.ndarray, windows: Iterable[Square], known: Sequence[Square], now: float
    ) -> list[MeshedFace]:
        faces, found = list(known), []
        for window in windows:
            if len(faces) == MAX_PEOPLE:
                break
            false_leads = 0
            for candidate in self.examiner.detector.candidates(image, window):
                if not self.admits(image, candidate.face, faces) or self._false_leads.repeats(
                    candidate, now
                ):
                    continue
                meshed = self.examiner.newcomer(image, candidate, faces)
                if meshed and self.admits(image, meshed.face, faces):
                    faces.append(meshed.face)
                    found.append(meshed)
                    continue
                self._false_leads.add(candidate, now, for_certain=meshed is not None)
                if (false_leads := false_leads + 1) == _MOST_FALSE_LEADS:
                    break
        return found
