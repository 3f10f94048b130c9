"""Labels from the ensemble's own predictions, spread along a track.

An expression outlasts a turn of the head, so the views that are easy to read label those that are
not. The labels never come from retrained branches, and so errors cannot feed on themselves.
"""

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.face.runtime import PLAINLY_READABLE, agreement
from affect_node.learning.logistic import softmax
from affect_node.learning.views import Context, Views

UNLABELLED = -1
_CONFIDENT = 0.8
_EXPRESSION_SECONDS = 3.0  # how long one lasts, on average
_INDEPENDENT_SECONDS = 0.4  # views closer than this share their errors
_TRUST = np.array([8, 1, 3, 0.05])  # by context; a frontal view outweighs its neighbours


def pseudo_labels(views: Views, logits: np.ndarray, times: np.ndarray) -> np.ndarray:
    """(n,) categories for one take, whose views have these (n, 8) logits, or UNLABELLED.

    It is the forward-backward pass of a hidden Markov model whose state is the expression.
    """
    gaps = np.diff(times)
    spans = np.minimum(1, np.append(gaps, gaps[-1:] if len(gaps) else 1) / _INDEPENDENT_SECONDS)
    readable = views.readable > PLAINLY_READABLE
    trust = _TRUST[views.contexts] * spans * readable
    evidence = softmax(trust[:, None] * (logits + np.log(agreement(*views.ratings.T))))
    stays = np.exp(-gaps / _EXPRESSION_SECONDS)
    chances = evidence * _expected(evidence, stays) * _expected(evidence[::-1], stays[::-1])[::-1]
    sure = readable & (chances.max(axis=1) >= _CONFIDENT * chances.sum(axis=1))
    return np.where(sure, chances.argmax(axis=1), UNLABELLED)


def soft_targets(views: Views, logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(n, 8): for each view, the mean answer to the frontal ones that share its label, if any.

    The labels themselves would make the branches surer of their errors (confirmation bias).
    `logits` are (n, branches, 8).
    """
    weights = (labels[:, None] == np.arange(len(CATEGORIES))) * np.where(
        views.contexts == Context.FRONTAL, 1, 1e-6
    )[:, None]
    sums = (weights.T @ softmax(logits).mean(axis=1))[labels]
    return sums / sums.sum(axis=1, keepdims=True)


def _expected(evidence: np.ndarray, stays: np.ndarray) -> np.ndarray:
    """Each view's chances, given only the views before it."""
    expected = np.full_like(evidence, 1 / len(CATEGORIES))
    for row, stay in enumerate(stays):
        belief = expected[row] * evidence[row]
        expected[row + 1] = stay * belief / belief.sum() + (1 - stay) / len(CATEGORIES)
    return expected
