"""BlazePose's detector (Bazarevsky et al., 2020): where people are, whichever way they face."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from affect_node.vision.assets import PEOPLE
from affect_node.vision.blazepose import region_around
from affect_node.vision.litert import lacks_contrast, open_model
from affect_node.vision.square import Square

_LEAST_LOGIT = -0.7  # a chance of a third: low, since a pose estimate must confirm it
_GRIDS = {28: 2, 14: 2, 7: 6}  # for each of the model's square grids, the anchors in one cell
_FACES_A_REGION = 11


class BodyDetection(NamedTuple):
    head: Square
    region: Square  # where to estimate the pose


class BodyDetector:
    def __init__(self, models_dir: Path, threads: int) -> None:
        self._model = open_model(PEOPLE, models_dir, darkest=-1, threads=threads)
        self._anchors = anchors(_GRIDS)
        self.size = self._model.size

    def detect(self, picture: np.ndarray, window: Square) -> Iterator[BodyDetection]:
        """Surest first, and several of each person. It seldom sees more than one at a time."""
        if lacks_contrast(picture):
            return
        shapes, logits = self._model.run(picture)
        hits = np.flatnonzero(logits > _LEAST_LOGIT)
        for hit in hits[np.argsort(-logits[hits, 0])]:
            shape = shapes[hit].reshape(-1, 2) / self.size
            (x, y), hips, top = window.to_image(shape[[0, 2, 3]] + self._anchors[hit])
            if math.dist(hips, top) >= 1:
                region = region_around(hips, top)
                head = Square(float(x), float(y), region.side / _FACES_A_REGION, region.angle)
                yield BodyDetection(head, region)


def anchors(grids: dict[int, int]) -> np.ndarray:
    cells = (np.mgrid[:side, :side].T.reshape(-1, 2) for side in grids)
    return np.concatenate(
        [
            (it.repeat(grids[side], axis=0) + 0.5) / side
            for it, side in zip(cells, grids, strict=True)
        ]
    )
