"""BlazeFace (Bazarevsky et al., 2019): the faces in one region of an image."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from affect_node.vision.assets import FAR_FACES, NEAR_FACES, Asset
from affect_node.vision.body_detector import anchors
from affect_node.vision.detector import SAME_FACE, Detection, alike_in_size
from affect_node.vision.litert import lacks_contrast, open_model
from affect_node.vision.square import Square

_CANDIDATE_SCORE = 0.2  # low, since every candidate gets a closer look
_CLOSE_UP_SCORE = 0.55
_CENTRE_EYES_NOSE = [0, 2, 3, 4]
_FRONTAL_EYES, _FRONTAL_NOSE = 0.35, 0.1  # in sides: the least span, and the most offset
_PROFILE_EYES = 0.2  # a span below which the line through the eyes may point anywhere
# The near detector's score that is enough alone, and the least weighted mean of both detectors.
_Thresholds = tuple[float, float]
_KNOWN_FACE, _NEWCOMER, _IN_HAIR = (0.65, 0.4), (0.82, 0.55), (0.82, 0.7)


class BlazeFace:
    """Both of its networks, as a `FaceDetector`."""

    def __init__(self, models_dir: Path, threads: int) -> None:
        # The far one finds faces down to a twelfth of a region. The near one takes a third as long.
        self._far = _Network(FAR_FACES, models_dir, {48: 1}, threads)
        self._near = _Network(NEAR_FACES, models_dir, {16: 2, 8: 6}, threads)

    def candidates(self, image: np.ndarray, window: Square) -> list[Detection]:
        found = self._far.detect(image, window, _CANDIDATE_SCORE)
        if window.side >= max(image.shape):
            found = self._near.detect(image, window.scaled(1.5), _CLOSE_UP_SCORE) + found
        # A candidate's tilt is a poor guess.
        return [one._replace(face=replace(one.face, angle=window.angle)) for one in found]

    def glance(self, image: np.ndarray, guess: Square) -> Detection:
        return _best_match(self._near, image, guess, zoom=2)

    def confirm(
        self, image: np.ndarray, candidate: Square, known: Sequence[Square]
    ) -> Detection | None:
        # The curls of a large head can look like small faces.
        in_hair = any(
            one.side > 4 * candidate.side and one.separation(candidate) < 1.2 for one in known
        )
        found = self._look(image, candidate, _IN_HAIR if in_hair else _NEWCOMER)
        return found and (self.relocate(image, found.face) or found)

    def relocate(self, image: np.ndarray, guess: Square) -> Detection | None:
        return self._look(image, guess, _KNOWN_FACE)

    def _look(self, image: np.ndarray, guess: Square, thresholds: _Thresholds) -> Detection | None:
        """The face at `guess`, detected at a fixed scale so that its crop is repeatable."""
        sure, least = thresholds
        near = self.glance(image, guess)
        if near.score >= sure:
            return near
        # The far detector is slower, but knows profiles and is seldom fooled by a lamp or a hand.
        far = _best_match(self._far, image, guess, zoom=4)
        if (near.score + 2 * far.score) / 3 < least:
            return None
        return near if near.score >= 0.5 else far


class _Network:
    def __init__(self, asset: Asset, models_dir: Path, grids: dict[int, int], threads: int) -> None:
        """`grids` gives, for each of the model's square grids, the anchors in one cell."""
        self._model = open_model(asset, models_dir, darkest=-1, threads=threads)
        self._anchors = anchors(grids)

    def detect(self, image: np.ndarray, region: Square, least_score: float) -> list[Detection]:
        """Faces, surest first, each turned so that its eyes are level. A profile is not turned."""
        if lacks_contrast(picture := region.cut(image, self._model.size)):
            return []
        shapes, logits = self._model.run(picture)
        hits = np.flatnonzero(logits > math.log(least_score / (1 - least_score)))
        if not len(hits):
            return []
        hits = hits[np.argsort(-logits[hits, 0])]
        scores = 1 / (1 + np.exp(-logits[hits, 0]))
        shapes = shapes[hits].reshape(-1, 8, 2) / self._model.size
        sides = shapes[:, 1].mean(axis=1) * region.side
        points = region.to_image(shapes[:, _CENTRE_EYES_NOSE] + self._anchors[hits, None])

        found = []
        left = sides > 0
        while left.any():
            best = left.argmax()
            distances = np.linalg.norm(points[:, 0] - points[best, 0], axis=1)
            same = left & (distances < SAME_FACE * sides[best])
            # Averaging the anchors that agree is steadier than keeping the best one.
            shares = scores * same / (scores * same).sum()
            mean = np.einsum("n,npd->pd", shares, points).tolist()
            found.append(_detection(mean, float(shares @ sides), float(scores[best]), region.angle))
            left &= ~same
        return found


def _detection(points: list[list[float]], side: float, score: float, angle: float) -> Detection:
    centre, first_eye, second_eye, nose = (complex(*point) for point in points)
    span, roll = cmath.polar(second_eye - first_eye)
    offset = ((nose - (first_eye + second_eye) / 2) * cmath.rect(1, -roll)).real
    frontal = span > _FRONTAL_EYES * side and abs(offset) < _FRONTAL_NOSE * side
    angle = roll if span > _PROFILE_EYES * side else angle
    return Detection(Square(centre.real, centre.imag, side, angle), score, frontal)


def _best_match(detector: _Network, image: np.ndarray, guess: Square, zoom: float) -> Detection:
    """With a score of 0 if nothing is near the guess in place and size."""
    alike = [
        found
        for found in detector.detect(image, guess.scaled(zoom), 0.25)
        if alike_in_size(found.face, guess) and guess.separation(found.face) < 0.8
    ]
    return max(
        alike,
        key=lambda found: found.score - guess.separation(found.face) / 2,
        default=Detection(guess, 0),
    )
