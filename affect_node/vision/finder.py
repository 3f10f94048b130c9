"""All the faces in a frame: known ones where they should be, and newcomers by a rolling search."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from affect_node.vision.blazeface import BlazeFace, Detection, same_face
from affect_node.vision.false_leads import FalseLeads
from affect_node.vision.search import Search
from affect_node.vision.square import Square
from affect_node.vision.stillness import Stillness

MAX_PEOPLE = 64
_CANDIDATE_SCORE = 0.2  # low, since every candidate gets a closer look
_MOST_FALSE_LEADS = 3  # in one window, which bounds the cost of clutter
_SIZE_TOLERANCE = 0.7  # boxes are loose, and a face of `min_size` must never be dropped

# The near detector's score that settles it, and else the least that both must give together.
_Standard = tuple[float, float]
_KNOWN_FACE, _NEWCOMER, _IN_HAIR = (0.65, 0.4), (0.82, 0.55), (0.82, 0.7)


class FaceFinder:
    def __init__(self, models_dir: Path, min_size: int, threads: int) -> None:
        self._near = BlazeFace.near(models_dir, threads)
        self._far = BlazeFace.far(models_dir, threads)
        self._min_size = min_size
        self.reset()

    def reset(self) -> None:
        """Search the whole of the next frame, which may have another size."""
        self._search: Search | None = None
        self._stillness, self._false_leads = Stillness(), FalseLeads()

    def find(
        self,
        image: np.ndarray,
        expected: Iterable[Square],
        now: float,
        known: Iterable[Square] = (),
    ) -> list[Square]:
        """`expected` is where faces should be. Those `known` to be there need no look."""
        height, width = image.shape[:2]
        self._search = self._search or Search(width, height, self._min_size)
        faces: list[Square] = []

        def is_new(face: Square) -> bool:
            large_enough = face.side >= _SIZE_TOLERANCE * self._min_size
            in_view = 0 <= face.x < width and 0 <= face.y < height
            return large_enough and in_view and not any(same_face(face, seen) for seen in faces)

        def admit(face: Square | None) -> bool:
            if face and is_new(face) and len(faces) < MAX_PEOPLE:
                faces.append(face)
                return True
            return False

        for face in known:
            admit(face)
        for guess in expected:
            admit(self.closest(image, guess))
        for window in self._search.due(now):
            sway = window in self._search.shortcuts
            if len(faces) == MAX_PEOPLE or self._stillness.may_skip(image, window, faces, sway):
                continue
            false_leads = 0
            for lead in self._candidates(image, window):
                if not is_new(lead.face) or self._false_leads.repeats(lead, now):
                    continue
                if not admit(self._confirmed(image, lead.face, faces)):
                    self._false_leads.add(lead, now)
                    false_leads += 1
                if false_leads == _MOST_FALSE_LEADS:
                    break
        return faces

    def closest(
        self, image: np.ndarray, guess: Square, standard: _Standard = _KNOWN_FACE
    ) -> Square | None:
        """The face at `guess`. Seen always at one scale, it gets one crop however it was found."""
        sure, least = standard
        near = _best_match(self._near, image, guess, zoom=2)
        if near.score >= sure:
            return near.face
        # The far detector is slower, but knows profiles and is seldom fooled by a lamp or a hand.
        far = _best_match(self._far, image, guess, zoom=4)
        if (near.score + 2 * far.score) / 3 < least:
            return None
        return near.face if near.score >= 0.5 else far.face

    def _candidates(self, image: np.ndarray, window: Square) -> list[Detection]:
        found = self._far.detect(image, window, _CANDIDATE_SCORE)
        if window.side >= max(image.shape):
            found = self._near.detect(image, window.scaled(1.5), 0.6) + found  # close-ups
        return found

    def _confirmed(
        self, image: np.ndarray, candidate: Square, known: list[Square]
    ) -> Square | None:
        """A candidate's tilt is a poor guess, so look upright first and then at the tilt found."""
        # The curls of a large head can look like small faces.
        in_hair = any(
            one.side > 4 * candidate.side and one.separation(candidate) < 1.2 for one in known
        )
        face = self.closest(image, replace(candidate, angle=0), _IN_HAIR if in_hair else _NEWCOMER)
        return face and (self.closest(image, face) or face)


def _best_match(detector: BlazeFace, image: np.ndarray, guess: Square, zoom: float) -> Detection:
    """With a score of 0 if nothing is near the guess in place and size."""
    alike = [
        found
        for found in detector.detect(image, guess.scaled(zoom), 0.25)
        if 0.5 < found.face.side / guess.side < 2 and guess.separation(found.face) < 0.8
    ]
    return max(
        alike,
        key=lambda found: found.score - guess.separation(found.face) / 2,
        default=Detection(guess, 0),
    )
