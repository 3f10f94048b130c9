"""The teachers label clean faces, and the student learns those labels on poor and turned copies
(Xie et al., "Self-training with Noisy Student", 2020)."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from labelled import CALM
from teacher import Teacher

from affect_node.face.circumplex import QUARTILES
from affect_node.face.datasets.faces import FaceSet
from affect_node.support.files import replacing

_TEACHERS_SHARE = 0.5  # of a labelled face's target
_REAL_FREQUENCY = 8  # beside a blend's 1
_NEUTRAL, _CHUNK = 0, 50_000


def save_answers(teacher: Teacher, faces: FaceSet, real: int, path: Path) -> None:
    """Its probabilities, and its guess at each rating: a ridge regression on the rated faces.

    The first `real` faces are also read mirrored.
    """
    rated = ~np.isnan(faces.ratings["valence"])
    known = teacher.read(faces.images[rated])[1]
    centre = known.mean(dim=0)
    gram = (known - centre) @ (known - centre).T
    gram += 0.1 * gram.diagonal().mean() * torch.eye(len(gram), device=gram.device)
    ratings = torch.tensor(np.column_stack(list(faces.ratings.values()))[rated]).to(gram)
    weights = (known - centre).T @ torch.linalg.solve(gram, ratings - ratings.mean(dim=0))

    def answers(images: np.ndarray) -> np.ndarray:
        parts = map(teacher.read, np.split(images, range(_CHUNK, len(images), _CHUNK)))
        rows = [torch.cat([chances, (own - centre) @ weights], dim=1) for chances, own in parts]
        return torch.cat(rows).cpu().numpy()

    found = answers(faces.images)
    found[:real] = (found[:real] + answers(faces.images[:real, :, ::-1].copy())) / 2
    with replacing(path) as draft:
        np.save(draft, found)


def as_taught(faces: FaceSet, real: int, answers: np.ndarray) -> FaceSet:
    """Most unlabelled faces are plainly calm, and teach little, so those are shown seldom."""
    chances, guesses = np.split(answers, [faces.votes.shape[1]], axis=1)
    voted = faces.votes.any(axis=1)
    votes = faces.votes + np.where(voted, _TEACHERS_SHARE, 1)[:, None] * (chances - faces.votes)
    votes[~faces.readable] = 0
    interest = 0.2 + 0.3 * (1 - chances.max(axis=1)) + (1 - chances[:, CALM].sum(axis=1))
    frequencies = faces.frequencies * np.where(voted | ~faces.readable, 1, interest)
    frequencies[:real] *= _REAL_FREQUENCY
    faces = replace(faces, votes=votes.astype(np.float32), frequencies=frequencies)
    return _with_intensity(faces, guesses)


def _with_intensity(faces: FaceSet, guesses: np.ndarray) -> FaceSet:
    """Pseudo-label the unrated faces: their categories' usual ratings, moved by how far the guess
    for them is from that for others with the same votes."""
    unrated = faces.votes.any(axis=1) & np.isnan(faces.ratings["valence"])
    votes, ratings = faces.votes[unrated], {}
    for (name, known), guess in zip(faces.ratings.items(), guesses[unrated].T, strict=True):
        intensity = guess - votes @ np.linalg.lstsq(votes, guess, rcond=None)[0]
        # A neutral face has no intensity, and its wrinkles must not pass for one.
        intensity *= 1 - 0.6 * votes[:, _NEUTRAL]
        ratings[name] = known.copy()
        ratings[name][unrated] = (votes @ QUARTILES[name][:, 1] + intensity).clip(-1, 1)
    return replace(faces, ratings=ratings)
