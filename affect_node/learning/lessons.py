"""What a resident was said to feel, and a kernel correction that honours it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.learning.logistic import fit_correction, softmax
from affect_node.learning.observations import Condition, Observations
from affect_node.learning.source import Source

_READINGS_A_LESSON, _MOST_LESSONS = 32, 100
MOST_READINGS = 400  # of all lessons together, which bounds the time of a fit
_LOCALITY, _LINEAR_SHARE = 1.5, 0.5  # of the kernel
_RIDGE = 0.002
_SOFTENING = 0.3  # of the logits while fitting, which widens the margin round each lesson
_USUAL_WEIGHT = 3.0  # against each taught category, since most of a day is neutral
_IMAGINED_STRENGTH, _IMAGINED_WEIGHT = 0.7, 1.0
_NORMALISATION = 300  # over the variance within lessons at which a direction counts half
_SAME_LOOK = 0.03  # squared distance between components


@dataclass(frozen=True, eq=False)
class Lesson:
    category: int
    seen: Observations
    read_before: float | None = None  # the share of it that was read right before it was taught

    def contradicts(self, other: "Lesson") -> bool:
        """Whether it gives the same look another category."""
        apart = self.seen.components.mean(axis=0) - other.seen.components.mean(axis=0)
        return self.category != other.category and apart @ apart < _SAME_LOOK


def including(lessons: Sequence[Lesson], new: Lesson) -> tuple[Lesson, ...]:
    """It replaces those that it contradicts. Room is made by keeping fewer readings of each."""
    kept = [*(one for one in lessons if not one.contradicts(new)), new]
    if len(kept) > _MOST_LESSONS:
        categories = [one.category for one in kept]
        del kept[categories.index(max(categories, key=categories.count))]
    most = min(_READINGS_A_LESSON, MOST_READINGS // len(kept))
    return tuple(replace(one, seen=one.seen.evenly(most)) for one in kept)


@dataclass(frozen=True)
class TaughtCorrection:
    """Kernel logistic regression that tells each lesson from that person's usual face."""

    metric: np.ndarray  # (components, components)
    points: np.ndarray  # (n, components), in that metric
    weights: np.ndarray  # (n, 8)
    knows_profile: bool

    @classmethod
    def fit(
        cls,
        lessons: Sequence[Lesson],
        usual: Observations | None,
        untaught_logits: Callable[[Observations], np.ndarray],
        source: Source,
    ) -> "TaughtCorrection":
        parts = [one.seen for one in lessons]
        categories = np.repeat([one.category for one in lessons], list(map(len, parts)))
        metric = _within_class_normalisation(parts)
        seen = Observations.joined(parts)
        shares = 1 / np.bincount(categories)[categories]
        knows_profile = Condition.PROFILE in seen.conditions
        if usual and not knows_profile:
            usual = usual[usual.conditions != Condition.PROFILE]
        if usual := usual and _unlike(usual, seen[categories > 0]):
            seen = Observations.joined([seen, usual])
            categories = np.r_[categories, np.zeros(len(usual), int)]
            weight = _USUAL_WEIGHT * (2 + shares.sum())
            shares = np.r_[shares, weight / np.bincount(usual.conditions)[usual.conditions]]
        logits = untaught_logits(seen).mean(axis=1)
        imagined, imagined_logits = _untaught_categories(seen, categories, logits, source)
        points = np.r_[seen.components, imagined] @ metric
        softened = _SOFTENING * np.r_[logits, imagined_logits]
        targets = np.r_[np.eye(len(CATEGORIES))[categories], softmax(softened[len(seen) :])]
        shares = np.r_[shares, np.full(len(imagined), _IMAGINED_WEIGHT)]
        # The other categories keep their odds against each other.
        is_taught = np.isin(np.arange(len(CATEGORIES)), [one.category for one in lessons])
        root = np.linalg.cholesky(_kernel(points, points) + 1e-6 * np.eye(len(points)))
        weights = np.linalg.solve(
            root.T, fit_correction(root, softened, targets, shares, _RIDGE, is_taught)
        )
        return cls(metric, points, weights / _SOFTENING, knows_profile)

    def correction(self, seen: Observations) -> np.ndarray:
        """(n, 8) to add to the logits. Lessons from the front say nothing about a profile."""
        applies = self.knows_profile | (seen.conditions != Condition.PROFILE)
        return applies[:, None] * _kernel(seen.components @ self.metric, self.points) @ self.weights


def _unlike(usual: Observations, taught: Observations) -> Observations:
    """A look that was taken for the usual one, and has since been taught, is usual no more."""
    apart = _squared_distances(usual.components, taught.components)
    return usual[np.flatnonzero((apart > _SAME_LOOK).all(axis=1))]


def _within_class_normalisation(lessons: Sequence[Observations]) -> np.ndarray:
    """WCCN (Hatch et al., 2006): what varies within one lesson, as the lips do, counts for less."""
    residuals = np.concatenate([one.components - one.components.mean(axis=0) for one in lessons])
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(residuals))
    return axes / np.sqrt(1 + _NORMALISATION * variances)


def _untaught_categories(
    seen: Observations, categories: np.ndarray, logits: np.ndarray, source: Source
) -> tuple[np.ndarray, np.ndarray]:
    """Components and logits of this face in each category that was not taught, if it changed as
    the training faces do. These keep their answers, or one lesson would colour everything."""
    others = source.known & ~np.isin(np.arange(len(CATEGORIES)), categories)
    shown = softmax(seen.logits).mean(axis=(0, 1))
    others &= shown < 0.5  # what the lessons look like now is what they are meant to change
    moves = _IMAGINED_STRENGTH * (np.eye(len(CATEGORIES))[others] - shown)
    return (
        seen.components.mean(axis=0) + moves @ source.typical_components,
        logits.mean(axis=0) + moves @ source.typical_logits,
    )


def _kernel(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.exp(-_LOCALITY * _squared_distances(one, other)) + _LINEAR_SHARE * one @ other.T


def _squared_distances(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return (one**2).sum(axis=1)[:, None] + (other**2).sum(axis=1) - 2 * one @ other.T
