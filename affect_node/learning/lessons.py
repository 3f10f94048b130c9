"""What a resident was said to feel: the taught views, and a kernel correction that honours them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.learning.arrays import Unpacked
from affect_node.learning.logistic import fit_correction, softmax
from affect_node.learning.source import COMPONENTS, Source
from affect_node.learning.views import Context, Views

VIEWS_A_LESSON = 32
_MOST_VIEWS = 400
_LOCALITY, _LINEAR_SHARE = 1.5, 0.5  # of the kernel
_RIDGE = 0.002
_SOFTENING = 0.3  # of the logits while fitting, which widens the margin round each lesson
_IMAGINED_STRENGTH, _IMAGINED_WEIGHT = 0.7, 0.3
_NORMALISATION = 300  # over the variance within lessons at which a direction counts half
_CALM_SPEECH = 2.5  # logits: most speech is calm, and looks much like any other
_SAME_LOOK = 0.03  # squared distance between two lessons' mean components


@dataclass(frozen=True)
class Lessons:
    views: Views
    categories: np.ndarray  # (views,)
    numbers: np.ndarray  # (views,) which lesson each came with

    @classmethod
    def first(cls, views: Views, category: int) -> "Lessons":
        return cls(views, np.full(len(views), category), np.zeros(len(views), int))

    @classmethod
    def of(cls, stored: Unpacked) -> "Lessons":
        logits = stored.floats("logits", None, None, len(CATEGORIES))
        if (count := len(logits)) > _MOST_VIEWS:
            raise ValueError("there are more views than were ever written")
        views = Views(
            logits,
            stored.floats("components", count, COMPONENTS),
            stored.indices("contexts", count, below=len(Context)),
            stored.floats("ratings", count, 2),
            stored.floats("readable", count),
        )
        categories = stored.indices("categories", count, below=len(CATEGORIES))
        return cls(views, categories, stored.indices("numbers", count))

    def arrays(self) -> dict[str, np.ndarray]:
        views = {name: column.astype(np.float16) for name, column in vars(self.views).items()}
        return views | {"categories": self.categories, "numbers": self.numbers}

    def counts(self) -> dict[str, int]:
        _, firsts = np.unique(self.numbers, return_index=True)
        counted = np.bincount(self.categories[firsts], minlength=len(CATEGORIES))
        return {name: int(count) for name, count in zip(CATEGORIES, counted, strict=True) if count}

    @cached_property
    def shown(self) -> dict[Context, set[str]]:
        """The categories that were taught in each context."""
        return {
            context: {CATEGORIES[one] for one in self.categories[self.views.contexts == context]}
            for context in Context
        }

    def including(self, views: Views, category: int) -> "Lessons":
        """With a new lesson, which replaces any that gave the same look another category."""
        look = views.components.mean(axis=0)
        overruled = [
            number
            for number in np.unique(self.numbers[self.categories != category])
            if ((self.views.components[self.numbers == number].mean(axis=0) - look) ** 2).sum()
            < _SAME_LOOK
        ]
        kept = self._only(~np.isin(self.numbers, overruled))
        return Lessons(
            Views.joined([kept.views, views]),
            np.append(kept.categories, np.full(len(views), category)),
            np.append(kept.numbers, np.full(len(views), self.numbers.max() + 1)),
        )._thinned()

    def _only(self, rows: np.ndarray) -> "Lessons":
        return Lessons(self.views[rows], self.categories[rows], self.numbers[rows])

    def _thinned(self) -> "Lessons":
        """Room is made by the views that a later one of their category stands in for best."""
        kept = np.ones(len(self.views), bool)
        if len(kept) <= _MOST_VIEWS:
            return self
        distances = _squared_distances(self.views.components, self.views.components)
        distances[(self.categories[:, None] != self.categories) | np.tri(len(kept), dtype=bool)] = (
            np.inf
        )
        for _ in range(len(kept) - _MOST_VIEWS):
            spare = distances.min(axis=1).argmin()
            kept[spare], distances[spare], distances[:, spare] = False, np.inf, np.inf
        return self._only(kept)


@dataclass(frozen=True)
class TaughtCorrection:
    """Kernel logistic regression on the taught views."""

    metric: np.ndarray  # (components, components)
    points: np.ndarray  # (n, components), in that metric
    weights: np.ndarray  # (n, 8)

    @classmethod
    def fit(cls, lessons: Lessons, logits: np.ndarray, source: Source) -> "TaughtCorrection":
        """`logits`, (views, 8), are what the taught views would get without it."""
        taught, categories = lessons.views.components, lessons.categories
        imagined, imagined_logits = _untaught(lessons, logits, source)
        metric = _within_class_normalisation(lessons)
        points = np.r_[taught, imagined] @ metric
        # A logit-adjusted loss: what is taken from neutral here, the fit gives back when served.
        prior = np.outer(lessons.views.contexts == Context.SPEAKING, np.eye(len(CATEGORIES))[0])
        softened = _SOFTENING * np.r_[logits - _CALM_SPEECH * prior, imagined_logits]
        targets = np.r_[np.eye(len(CATEGORIES))[categories], softmax(softened[len(taught) :])]
        shares = np.r_[
            1 / np.bincount(categories)[categories], np.full(len(imagined), _IMAGINED_WEIGHT)
        ]
        root = np.linalg.cholesky(_kernel(points, points) + 1e-6 * np.eye(len(points)))
        weights = np.linalg.solve(root.T, fit_correction(root, softened, targets, shares, _RIDGE))
        return cls(metric, points, weights / _SOFTENING)

    def correction(self, views: Views) -> np.ndarray:
        """(n, 8) to add to the logits."""
        return _kernel(views.components @ self.metric, self.points) @ self.weights


def _within_class_normalisation(lessons: Lessons) -> np.ndarray:
    """WCCN (Hatch et al., 2006): what varies within one lesson, as the lips do, counts for less."""
    each = (lessons.views.components[lessons.numbers == one] for one in np.unique(lessons.numbers))
    residuals = np.concatenate([views - views.mean(axis=0) for views in each])
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(residuals))
    return axes / np.sqrt(1 + _NORMALISATION * variances)


def _untaught(
    lessons: Lessons, logits: np.ndarray, source: Source
) -> tuple[np.ndarray, np.ndarray]:
    """How this face might look in each category that was not taught: moved as the training faces
    move. These keep their answers, or a single lesson would colour everything."""
    others = source.known & ~np.isin(np.arange(len(CATEGORIES)), lessons.categories)
    shown = softmax(lessons.views.logits).mean(axis=(0, 1))
    others &= shown < 0.5  # what the lessons look like now is what they are meant to change
    moves = _IMAGINED_STRENGTH * (np.eye(len(CATEGORIES))[others] - shown)
    return (
        lessons.views.components.mean(axis=0) + moves @ source.typical_components,
        logits.mean(axis=0) + moves @ source.typical_logits,
    )


def _kernel(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.exp(-_LOCALITY * _squared_distances(one, other)) + _LINEAR_SHARE * one @ other.T


def _squared_distances(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return (one**2).sum(axis=1)[:, None] + (other**2).sum(axis=1) - 2 * one @ other.T
