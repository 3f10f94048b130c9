"""A trained ensemble, served by onnxruntime."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.face.config import CAMERA_FOLDER, ONNX_FILE, SHIPPED_MODEL, FaceConfig
from affect_node.face.constraints import allowed_categories
from affect_node.face.patch_covariance import load_patch_covariance, patch_covariances, taken_by
from affect_node.face.preprocess import grey_square
from affect_node.support.inference import open_session

if TYPE_CHECKING:  # `open_session` checks the processor before onnxruntime is imported
    from onnxruntime import InferenceSession

PLAINLY_READABLE = 0.8
_LARGEST_BATCH = 8  # onnxruntime keeps the memory of the largest batch that it has run
_CONTRADICTED_WEIGHT = 0.25


@dataclass(frozen=True)
class FacePrediction:
    """Estimates for n faces. Those of a task that the model was not trained for are NaN."""

    branches: np.ndarray  # (n, branches, 8) probabilities
    valence: np.ndarray  # (n,), -1..1
    arousal: np.ndarray
    readable: np.ndarray  # (n,) the chance that there is an expression to read

    @cached_property
    def probabilities(self) -> np.ndarray:
        """(n, 8): the branches' mean, held to agree with valence and arousal, and fading to no
        opinion where the picture is unreadable."""
        agreed = self.branches.mean(axis=1) * agreement(self.valence, self.arousal)
        trust = trust_in(self.readable)[:, None]
        return trust * agreed / agreed.sum(axis=1, keepdims=True) + (1 - trust) / len(CATEGORIES)

    @property
    def disagreement(self) -> np.ndarray:
        """(n,), 0..1: the branches' mean total-variation distance from their consensus."""
        consensus = self.branches.mean(axis=1, keepdims=True)
        return np.abs(self.branches - consensus).sum(axis=2).mean(axis=1) / 2


def trust_in(readable: np.ndarray) -> np.ndarray:
    """0..1: how much of the branches' opinion counts, by how readable the picture is."""
    return np.minimum(1, readable / PLAINLY_READABLE) ** 2


def agreement(valence: np.ndarray, arousal: np.ndarray) -> np.ndarray:
    """(n, 8): what the cross-task constraint leaves of each category's chance."""
    return np.where(allowed_categories(valence, arousal), 1, _CONTRADICTED_WEIGHT)


class FaceModel:
    def __init__(self, folder: Path, threads: int, features: bool = False) -> None:
        """With `features`, `outputs` includes what the category branches' last layers read."""
        self.folder = folder
        self.threads = threads
        self.config = FaceConfig.read(folder)
        self._session = _open(folder, threads, features)
        self._names = [output.name for output in self._session.get_outputs()]
        self._camera = None
        if (camera := folder / CAMERA_FOLDER).is_dir():
            covariances = load_patch_covariance(camera), load_patch_covariance(folder)
            self._camera = (_open(camera, threads, features), *covariances)

    @classmethod
    def load(cls, folder: Path | str | None = None, threads: int = 1) -> "FaceModel":
        """The model in `folder`, or the shipped one."""
        return cls(Path(folder or SHIPPED_MODEL), threads)

    def predict(
        self, crops: Sequence[np.ndarray] | np.ndarray, mirrored: Sequence[bool | None] = ()
    ) -> FacePrediction:
        """Read tight face crops, BGR or grey, of any size, framed like those of FER2013.

        Each is read as it is and mirrored, which is a point more accurate than either, unless
        `mirrored` names the one side to read.
        """
        count = len(crops)
        outputs = self.outputs(crops, mirrored) if count else {}
        unknown = np.full((count, self.config.branches, len(CATEGORIES)), np.nan)
        return FacePrediction(
            outputs.get("category", unknown),
            *(outputs.get(name, unknown[:, 0, 0]) for name in ("valence", "arousal", "readable")),
        )

    def outputs(
        self, crops: Sequence[np.ndarray] | np.ndarray, mirrored: Sequence[bool | None] = ()
    ) -> dict[str, np.ndarray]:
        """The network's own outputs by name, one row for each of at least one crop."""
        faces = np.stack([grey_square(crop, self.config.size) for crop in crops])
        outputs: dict[str, np.ndarray] = {}
        sides = [
            (False, True) if side is None else (side,) for _, side in zip_longest(faces, mirrored)
        ]
        for session, rows in self._batches(faces):
            shown = [faces[row, :, :: -1 if side else 1] for row in rows for side in sides[row]]
            counts = np.array([len(sides[row]) for row in rows])
            ends = counts.cumsum()
            values = session.run(None, {"faces": np.stack(shown)})
            for name, value in zip(self._names, values, strict=True):
                if name not in outputs:
                    outputs[name] = np.empty((len(faces), *value.shape[1:]))
                outputs[name][rows] = (value[ends - counts] + value[ends - 1]) / 2
        return outputs

    def _batches(self, faces: np.ndarray) -> list[tuple["InferenceSession", np.ndarray]]:
        """A trunk that was adapted to a camera reads only the faces that look taken by it, so it
        gives way to the factory's trunk on the very frame in which the camera recovers."""
        batches = []
        for start in range(0, len(faces), _LARGEST_BATCH):
            rows = np.arange(start, min(start + _LARGEST_BATCH, len(faces)))
            if self._camera:
                session, camera, training = self._camera
                own = taken_by(camera, patch_covariances(faces[rows]), training)
                batches += [(session, rows[own]), (self._session, rows[~own])]
            else:
                batches.append((self._session, rows))
        return [(session, rows) for session, rows in batches if len(rows)]


def _open(folder: Path, threads: int, features: bool) -> "InferenceSession":
    path = folder / ONNX_FILE
    if not features:
        return open_session(path, threads)
    from affect_node.face.graph import load_graph, with_features  # only learning pays for onnx

    return open_session(path, threads, with_features(load_graph(path)).SerializeToString())
