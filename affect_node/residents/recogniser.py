"""Computes face embeddings on a thread of its own, since one costs as much as several frames."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from affect_node.face.preprocess import grey_square
from affect_node.face.runtime import PLAINLY_READABLE, FaceModel
from affect_node.residents import model
from affect_node.residents.chip import Chip
from affect_node.residents.resident import NO_VIEWS

_LEAST_SHARPNESS = 0.3  # fine detail over coarse detail


class Look(NamedTuple):
    embedding: np.ndarray
    chip: Chip
    is_clear: bool  # neither covered nor blurred, so that failing to match means something


class Recogniser:
    def __init__(self, models_dir: Path, ensemble: FaceModel) -> None:
        self._models_dir, self._ensemble = models_dir, ensemble
        self._thread = ThreadPoolExecutor(1, "recognition")

    @cached_property
    def is_available(self) -> bool:
        return not model.problem(self._models_dir)

    def load(self) -> model.Embedder:
        """Open the recognition network, which is not needed until someone is remembered."""
        return _embedder(self._models_dir)

    def start(self, chip: Chip) -> Future[Look]:
        return self._thread.submit(self._look, chip)

    def views(self, chips: Sequence[Chip]) -> np.ndarray:
        """Their embeddings; none where the recognition model is missing."""
        if not chips or model.problem(self._models_dir):
            return NO_VIEWS
        return np.stack([self.load()(chip.pixels) for chip in chips])

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def _look(self, chip: Chip) -> Look:
        readable = self._ensemble.outputs([chip.crop], [False])["readable"][0]
        is_clear = readable >= PLAINLY_READABLE and sharpness(chip.crop) >= _LEAST_SHARPNESS
        return Look(self.load()(chip.pixels), chip, is_clear)


def sharpness(crop: np.ndarray) -> float:
    face = grey_square(crop, 48).astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(face, (0, 0), width) for width in (0.8, 2.5))
    middle = np.s_[8:-8, 8:-8]
    return float((face - fine)[middle].std() / ((fine - coarse)[middle].std() + 1e-3))


_embedder = lru_cache(1)(model.Embedder)  # `affect analyze` asks again for each file
