"""New faces made of two real ones. The teachers label them too, so the student sees what the
teachers make of far more faces than there are (Beyer et al., "Knowledge distillation: A good
teacher is patient and consistent", 2022)."""

from dataclasses import replace

import numpy as np

from affect_node.face.datasets.faces import NO_CATEGORY, FaceSet
from affect_node.face.degrade import to_bytes

_CHUNK = 10_000


def with_blends(faces: FaceSet, count: int) -> FaceSet:
    """The blends come last, and have no label. No held-out face goes into one."""
    rng, rows = np.random.default_rng(0), faces.split_for_tuning()[0]
    rows = rows[faces.readable[rows]]
    voted = rows[faces.votes[rows].any(axis=1)]

    def drawn(among: np.ndarray, size: int) -> np.ndarray:
        shares = faces.frequencies[among] / faces.frequencies[among].sum()
        return faces.images[rng.choice(among, size, p=shares)]

    sizes = np.diff([*range(0, count, _CHUNK), count])
    blends = [_blended(drawn(voted, size), drawn(rows, size), rng) for size in sizes]

    def extended(column: np.ndarray, value: object) -> np.ndarray:
        return np.concatenate([column, np.full((count, *column.shape[1:]), value, column.dtype)])

    blank = {"categories": NO_CATEGORY, "votes": 0, "readable": True, "frequencies": 1}
    blank |= {"people": "", "paths": "", "groups": 1, "fingerprints": 0}
    return replace(
        faces,
        images=np.concatenate([faces.images, *blends]),
        ratings={name: extended(column, np.nan) for name, column in faces.ratings.items()},
        **{name: extended(getattr(faces, name), value) for name, value in blank.items()},
    )


def _blended(first: np.ndarray, second: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Half are fades, and half have the eyes of one face above the mouth of the other."""
    count, size = first.shape[:2]
    first, second = first.astype(np.float32), second.astype(np.float32)
    second[::2] = second[::2, :, ::-1]
    (mean, spread), (own_mean, own_spread) = (
        (one.mean((1, 2), keepdims=True), one.std((1, 2), keepdims=True) + 1)
        for one in (first, second)
    )
    second = (second - own_mean) * spread / own_spread + mean
    seam = (np.linspace(0, 1, size) - rng.uniform(0.48, 0.62, (count, 1))) * 12
    spliced = 0.5 + 0.5 * np.tanh(seam * rng.choice((-1, 1), (count, 1)))
    shares = np.where(rng.random((count, 1)) < 0.5, spliced, rng.uniform(0.15, 0.6, (count, 1)))
    return to_bytes(first + shares[..., None].astype(np.float32) * (second - first))
