"""One epoch of augmented training batches."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from torch.utils.data import Dataset

from affect_node.face.degrade import to_bytes
from affect_node.face.training.augment import non_face, random_view
from affect_node.face.training.covering import Covered, covered
from affect_node.face.turning import turned

_NON_FACE_SHARE = 0.025
_COVERED_SHARE = 0.16
_TURNED_SHARE = 0.4
_BLENDED_SHARE = 0.25
_OCCLUDED_SHARE = 0.4

Batch = tuple[np.ndarray, dict[str, np.ndarray]]


@dataclass(frozen=True)
class AugmentedBatches(Dataset):
    """Each batch has a seed of its own, so any process makes the same one.

    `harshness`, 0..1, scales the two changes that only fight overfitting: occlusion and blending.
    """

    images: np.ndarray
    targets: dict[str, np.ndarray]
    rows: list[np.ndarray]  # of each batch
    harshness: float
    seed: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, number: int) -> Batch:
        """The views (n, size, size) and their targets."""
        batch, rng = self.rows[number], np.random.default_rng([*self.seed, number])
        occluded = self.harshness * _OCCLUDED_SHARE
        faces = [_in_a_home(self.images[row], rng) for row in batch]
        views = np.array([random_view(face.picture, rng, occluded) for face in faces], np.float32)
        wanted = {name: target[batch] for name, target in self.targets.items()}
        wanted["readable"] *= [face.readable for face in faces]
        _blend([views, *wanted.values()], self.harshness * _BLENDED_SHARE, rng)
        for index in np.flatnonzero(rng.random(len(batch)) < _NON_FACE_SHARE):
            views[index] = non_face(self.images[batch[index]], rng)
            for target in wanted.values():
                target[index] = 0
        return to_bytes(views), wanted


def _in_a_home(face: np.ndarray, rng: Generator) -> Covered:
    """Web photographs look at the camera with nothing in the way. People at home do not."""
    picture, readable = covered(face, rng) if rng.random() < _COVERED_SHARE else Covered(face)
    return Covered(turned(picture, rng) if rng.random() < _TURNED_SHARE else picture, readable)


def _blend(arrays: list[np.ndarray], share: float, rng: Generator) -> None:
    """Mixup (Zhang et al., 2018), in place: fade some samples and their targets into others."""
    count = len(arrays[0])
    partners = rng.permutation(count)
    fade = rng.uniform(0, 0.5, count) * (rng.random(count) < share)
    for array in arrays:
        array += ((array[partners] - array).T * fade.astype(np.float32)).T
