"""The teachers label clean faces, and the student learns those labels on poor and turned copies
(Xie et al., "Noisy Student", 2020)."""

from dataclasses import replace
from pathlib import Path

import dinov2
import numpy as np
import torch
from dlib_start import CONFIG
from labelled import CALM, labelled_faces
from teachers import DINOV2_FILE, DLIB_FOLDER
from unlabelled import unlabelled_faces

from affect_node.face.circumplex import QUARTILES
from affect_node.face.datasets.faces import FaceSet
from affect_node.face.export import load_network
from affect_node.face.network import FaceEnsemble
from affect_node.face.training.loop import FaceRecipe, train
from affect_node.face.training.workers import Workers, mixed_precision
from affect_node.learning.logistic import softmax

_RECIPE = FaceRecipe(epochs=19, batch_size=128, learning_rate=1e-3, seed=1)
_DINOV2_SHARE = 0.65  # of the teachers' answer
_TEACHERS_SHARE = 0.5  # of a labelled face's target
_PLAINLY_CALM = 0.9  # from which the slow teacher is not asked
_NEUTRAL = 0


def training_faces(data: Path, utkface: Path, lfw: Path) -> FaceSet:
    samples = [*labelled_faces(data), *unlabelled_faces(data, utkface, lfw, CONFIG.size)]
    return FaceSet.collect(samples, CONFIG.size)


def label_part(faces: FaceSet, work: Path, part: int, parts: int) -> None:
    """Save the teachers' answers to one share of the faces, and the dlib teacher's features."""
    if (path := work / f"answers-{part}.npz").exists():
        return
    rows = np.arange(part, len(faces.images), parts)
    images = faces.images[rows]
    chances, features = _read(load_network(work / DLIB_FOLDER), images)
    votes = faces.votes[rows]
    agreed = np.where(votes.any(axis=1, keepdims=True), np.minimum(chances, votes + 0.2), chances)
    asked = agreed[:, CALM].max(axis=1) < _PLAINLY_CALM
    second = softmax(dinov2.read(images[asked], work / DINOV2_FILE))
    chances[asked] += _DINOV2_SHARE * (second - chances[asked])
    np.savez(draft := work / f"draft-{part}.npz", rows=rows, chances=chances, features=features)
    draft.replace(path)


def distil(faces: FaceSet, work: Path, output: Path) -> None:
    """The student starts as the dlib teacher, whose shape it has."""
    parts = [np.load(path) for path in sorted(work.glob("answers-*.npz"))]
    rows, chances, features = (
        np.concatenate([part[name] for part in parts]) for name in ("rows", "chances", "features")
    )
    taught = _with_answers(faces, chances[rows.argsort()])
    taught = _with_intensity(taught, features[rows.argsort()].astype(np.float32))
    train(load_network(work / DLIB_FOLDER), taught, _RECIPE, output, Workers.alone())


@torch.inference_mode()
def _read(network: FaceEnsemble, images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    chances, features = [], []
    for chunk in torch.from_numpy(images).split(128):
        with mixed_precision():
            stage = network.stages["category"](network.shared_features(chunk))
            chances.append(network.branches["category"](stage).softmax(dim=-1).mean(dim=1))
        features.append(stage.flatten(1).half())
    return torch.cat(chances).numpy(), torch.cat(features).numpy()


def _with_answers(faces: FaceSet, chances: np.ndarray) -> FaceSet:
    """Most unlabelled faces are plainly calm, and teach little, so those are shown seldom."""
    voted = faces.votes.any(axis=1)
    votes = faces.votes + np.where(voted, _TEACHERS_SHARE, 1)[:, None] * (chances - faces.votes)
    votes[~faces.readable] = 0
    interest = 0.1 + 0.3 * (1 - chances.max(axis=1)) + (1 - chances[:, CALM].sum(axis=1))
    frequencies = faces.frequencies * np.where(voted | ~faces.readable, 1, interest)
    return replace(faces, votes=votes.astype(np.float32), frequencies=frequencies)


def _with_intensity(faces: FaceSet, features: np.ndarray) -> FaceSet:
    """Pseudo-label the unrated faces: their categories' usual ratings, moved by how far a ridge
    regression on the rated faces puts them from others with the same votes."""
    rated, voted = ~np.isnan(faces.ratings["valence"]), faces.votes.any(axis=1)
    features -= features[rated].mean(axis=0)
    gram = features[rated] @ features[rated].T
    gram += 0.5 * gram.diagonal().mean() * np.eye(len(gram))
    unrated = voted & ~rated
    votes, ratings = faces.votes[unrated], {}
    for name, known in faces.ratings.items():
        weights = features[rated].T @ np.linalg.solve(gram, known[rated] - known[rated].mean())
        guesses = features[unrated] @ weights.astype(np.float32)
        intensity = guesses - votes @ np.linalg.lstsq(votes, guesses, rcond=None)[0]
        # A neutral face has no intensity, and its wrinkles must not pass for one.
        intensity *= 1 - 0.6 * votes[:, _NEUTRAL]
        ratings[name] = known.copy()
        ratings[name][unrated] = (votes @ QUARTILES[name][:, 1] + intensity).clip(-1, 1)
    return replace(faces, ratings=ratings)
