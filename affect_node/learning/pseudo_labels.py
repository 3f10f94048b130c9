"""Labels from the ensemble's own confident predictions, carried from clear views to hard ones.

An expression outlasts a turn of the head, a few steps or a dimmed light. Retrained branches have
no say in the labels, so their errors cannot feed on themselves.
"""

from dataclasses import dataclass

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.face.runtime import trust_in
from affect_node.learning.logistic import softmax
from affect_node.learning.memory import Episode
from affect_node.learning.observations import Condition

_VOTE = np.array([1, 0.1, 0.25, 0, 0.02])  # of a second in each Condition
_FADING_SECONDS = 1.0  # of a vote, with the time between two readings
_LEAST_VOTES = 0.008  # as from a frontal second, almost five seconds away
_CONFIDENT = 0.4
_LONGEST_SECONDS, _SHORTEST_SECONDS = 6.0, 0.75  # of a stretch


@dataclass(frozen=True)
class Stretch:
    """Some seconds in which one person shows one category."""

    episode: Episode
    category: int


def stretches(episode: Episode, logits: np.ndarray) -> list[Stretch]:
    """Of an episode whose readings have these (n, 8) logits. What is unsure is left out."""
    seen, times = episode.seen, episode.times
    weights = _VOTE[seen.conditions] * seen.quality * trust_in(seen.readable) * episode.seconds
    nearness = np.exp(-np.abs(times[:, None] - times) / _FADING_SECONDS)
    votes = nearness @ (weights[:, None] * softmax(logits))
    # A frontal view speaks for itself, so that a change of expression is placed exactly.
    own = softmax(logits).argmax(axis=1)
    labels = np.where(seen.conditions == Condition.FRONTAL, own, votes.argmax(axis=1))
    totals = votes.sum(axis=1)
    support = (votes * np.eye(len(CATEGORIES))[labels]).sum(axis=1)
    rows = np.flatnonzero((totals > _LEAST_VOTES) & (support > _CONFIDENT * totals))
    found = []
    for run in np.split(rows, np.flatnonzero(np.diff(labels[rows])) + 1):
        if (seconds := episode.seconds[run].sum()) >= _SHORTEST_SECONDS:
            parts = np.array_split(run, int(seconds // _LONGEST_SECONDS) + 1)
            found += [Stretch(episode.only(part), int(labels[run[0]])) for part in parts]
    return found
