"""When a camera calls for a trunk of its own, and whether the one that was made may go live."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from affect_node.face.config import ONNX_FILE, SIGNATURE_FILE
from affect_node.face.patch_covariance import (
    distance,
    load_patch_covariance,
    patch_covariances,
    save_patch_covariance,
    taken_by,
)
from affect_node.face.runtime import FaceModel
from affect_node.learning.camera.mutual_information import mutual_information
from affect_node.learning.camera.process import align_in_worker
from affect_node.learning.gate import lost_category
from affect_node.learning.memory import Take
from affect_node.learning.views import Context, evenly

# Distances between patch covariances. Good cameras lie up to 0.8 from the training faces.
_STRANGE_CAMERA, _NEW_CAMERA = 0.85, 0.35
_FEWEST_TRACKS = 3
_FEWEST_PAIRS, _MOST_PAIRS = 8, 96
_LEAST_GAIN = 0.2  # in the mutual-information score
_FIRST_PAUSE = 4  # rounds before the same camera is tried again; it doubles


@dataclass
class CameraTrainer:
    factory: FaceModel
    _tried: np.ndarray | None = None
    _pause: int = 0
    _rounds_left: int = 0

    def train(
        self, takes: Sequence[Take], in_use: FaceModel, cancelled: threading.Event
    ) -> dict[str, bytes] | None:
        """The files of a trunk that reads held-out takes better than the model in use, if any."""
        self._rounds_left -= 1
        if not (found := self._strange([take for take in takes if len(take.faces)])):
            return None
        camera, own = found
        training = _pairs([take for take in own if not take.held_out])
        trial = _pairs([take for take in own if take.held_out])
        if min(len(training), len(trial)) < _FEWEST_PAIRS or not self._is_due(camera):
            return None
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            if not align_in_worker(self.factory.folder, training, folder, cancelled):
                self._tried = None
                return None
            save_patch_covariance(camera, folder)
            candidate = FaceModel(self.factory.folder, self.factory.threads, camera=folder)
            if not is_better(candidate, in_use, trial):
                return None
            return {name: (folder / name).read_bytes() for name in (ONNX_FILE, SIGNATURE_FILE)}

    def _strange(self, takes: Sequence[Take]) -> tuple[np.ndarray, list[Take]] | None:
        """The look of the odder half of the takes, and all that share it; unless it is usual."""
        if len({take.track for take in takes}) < _FEWEST_TRACKS:
            return None
        training = load_patch_covariance(self.factory.folder)
        looks = np.stack([patch_covariances(take.faces[::3]).mean(axis=0) for take in takes])
        distances = distance(looks, training)
        camera = looks[distances >= np.median(distances)].mean(axis=0)
        if distance(camera, training) < _STRANGE_CAMERA:
            return None
        shared = taken_by(camera, looks, training)
        own = [take for take, shares in zip(takes, shared, strict=True) if shares]
        enough = len({take.track for take in own}) >= _FEWEST_TRACKS
        return (looks[shared].mean(axis=0), own) if enough else None

    def _is_due(self, camera: np.ndarray) -> bool:
        same = self._tried is not None and distance(camera, self._tried) < _NEW_CAMERA
        if same and self._rounds_left > 0:
            return False
        self._tried = camera
        self._rounds_left = self._pause = 2 * self._pause if same else _FIRST_PAUSE
        return True


def is_better(candidate: FaceModel, in_use: FaceModel, pairs: np.ndarray) -> bool:
    """It must tell faces clearly better apart, and lose no category on which the two agree."""
    faces = pairs.reshape(-1, *pairs.shape[2:])
    new, old = (
        model.predict(faces).branches.mean(axis=1).reshape(len(pairs), 2, -1)
        for model in (candidate, in_use)
    )
    labels = new.sum(axis=1).argmax(axis=1)
    agreed = labels == old.sum(axis=1).argmax(axis=1)
    new_views, old_views = (one[agreed].reshape(-1, one.shape[2]) for one in (new, old))
    lost = lost_category(new_views, old_views, labels[agreed].repeat(2))
    return not lost and mutual_information(new) > mutual_information(old) + _LEAST_GAIN


def _pairs(takes: Sequence[Take]) -> np.ndarray:
    """(pairs, 2, size, size): views close in time, the second mirrored, and none a profile."""
    pairs: list[tuple[np.ndarray, np.ndarray]] = []
    for take in takes:
        faces = take.faces[take.views.contexts != Context.PROFILE]
        pairs += zip(faces[:-2:2], faces[2::2, :, ::-1], strict=True)
    return np.array([pairs[row] for row in evenly(len(pairs), _MOST_PAIRS)])
