"""A face network that things are learned on: the factory's, or one that a state folder keeps.

What was learned means nothing on other weights, and no picture is kept to learn it from again.
So a state folder holds a copy of each network that anything in it was learned on.
"""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from affect_node.errors import AffectError
from affect_node.face.config import (
    CAMERA_FOLDER,
    CONFIG_FILE,
    ONNX_FILE,
    REFERENCE_FILE,
    SHIPPED_MODEL,
    SIGNATURE_FILE,
    TASKS,
)
from affect_node.face.runtime import FaceModel, agreement
from affect_node.learning.observations import Observations, logits_of
from affect_node.learning.source import Source
from affect_node.settings import Settings, folder_named

_FILES = (CONFIG_FILE, ONNX_FILE, SIGNATURE_FILE)
NETWORK_FILES = (*_FILES, *(f"{CAMERA_FOLDER}/{name}" for name in _FILES))


class FaceNetwork:
    """Without a `source`, it reads faces, but nothing can be learned on it."""

    def __init__(self, key: str, model: FaceModel, source: Source | None) -> None:
        self.key, self.model, self.source = key, model, source

    @classmethod
    def from_files(
        cls, key: str, files: Mapping[str, bytes], source: Source | None, threads: int = 1
    ) -> "FaceNetwork":
        with TemporaryDirectory() as folder:
            for name in files.keys() & NETWORK_FILES:
                (path := Path(folder, name)).parent.mkdir(exist_ok=True)
                path.write_bytes(files[name])
            return cls(key, FaceModel(Path(folder), threads, features=bool(source)), source)

    def observe(
        self,
        crops: Sequence[np.ndarray] | np.ndarray,
        contexts: Sequence[Sequence[float]] | np.ndarray,
        mirrored: Sequence[bool | None] = (),
    ) -> Observations:
        outputs = self.model.outputs(crops, mirrored)
        valence, arousal = outputs["valence"], outputs["arousal"]
        return Observations(
            np.array(contexts, float),
            logits_of(outputs["category"] * agreement(valence, arousal)[:, None]),
            self.source.project(outputs["features"]) if self.source else np.empty((len(crops), 0)),
            np.column_stack([valence, arousal]),
            outputs["readable"],
        )


class Factory:
    """The installed face model, or the one that `face.model` names."""

    def __init__(self, folder: Path, threads: int, with_features: bool) -> None:
        self.folder, self.model = folder, FaceModel(folder, threads, with_features)
        if lacking := [task for task in TASKS if task not in self.model.config.tasks]:
            raise AffectError(f"{folder} was trained without {lacking[0]}: use all three tasks")
        self.key, self._with_features = key_of(self.files()), with_features

    def files(self) -> dict[str, bytes]:
        return files_of(self.folder)

    @cached_property
    def source(self) -> Source | None:
        can_learn = self._with_features and (self.folder / REFERENCE_FILE).exists()
        return Source.measure(self.folder) if can_learn else None


def factory_for(settings: Settings, with_features: bool = False) -> Factory:
    """Opened once in a process, since `affect analyze` asks again for each file."""
    folder = folder_named(settings.face_model) or SHIPPED_MODEL
    marks = tuple(file.stat().st_ctime_ns for file in sorted(folder.glob("model.*")))
    return _factory(folder, settings.threads, with_features, marks)


@lru_cache(1)
def _factory(folder: Path, threads: int, with_features: bool, _marks: object) -> Factory:
    return Factory(folder, threads, with_features)


def files_of(folder: Path) -> dict[str, bytes]:
    """Those that it takes to serve a model folder."""
    return {name: path.read_bytes() for name in NETWORK_FILES if (path := folder / name).exists()}


def key_of(files: Mapping[str, bytes]) -> str:
    graphs = b"".join(files[name] for name in sorted(files) if name.endswith(ONNX_FILE))
    return hashlib.sha256(graphs).hexdigest()[:16]
