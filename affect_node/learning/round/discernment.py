"""How well a model reads some faces, judged without labels."""

import numpy as np

from affect_node.learning.round.shots import Shots
from affect_node.learning.round.version import Version

_MOST_PAIRS = 160


def neighbours(episodes: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Rows (pairs, 2) of views that follow each other in an episode, one of them `among` these."""
    firsts = np.flatnonzero((episodes[:-1] == episodes[1:]) & (among[:-1] | among[1:]))
    picks = np.linspace(0, len(firsts) - 1, min(len(firsts), _MOST_PAIRS)).astype(int)
    return firsts[picks, None] + [0, 1]


def discernment(version: Version, shots: Shots, pairs: np.ndarray) -> float:
    """High where different faces get different answers, and two views of one face the same.

    It is the entropy of all answers together, less each view's cross-entropy with its neighbour.
    Neither one answer for everyone nor confident guessing can raise it.
    """
    rows, places = np.unique(pairs, return_inverse=True)
    answers = version.read(shots[rows]).probabilities.numpy()[places.reshape(-1, 2)] + 1e-6
    mix = answers.mean(axis=(0, 1))
    surprise = -(answers * np.log(answers[:, ::-1])).sum(axis=2).mean()
    return float(-mix @ np.log(mix) - surprise)
