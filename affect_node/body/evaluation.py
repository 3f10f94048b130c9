"""Accuracy on clips that the model was not trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.stats import binomtest

from affect_node.body.answers import Predictor
from affect_node.body.classification import classify
from affect_node.body.clip import Clip
from affect_node.body.labels import label_key, vocabulary
from affect_node.body.storage import predictor_of
from affect_node.body.training.fitting import fit_network
from affect_node.body.training.recipe import BodyRecipe
from affect_node.errors import AffectError
from affect_node.support.progress import note

PAPER_GRID = tuple(product((10, 20, 30, 50, 70, 100, 200), (5, 10)))  # hidden units, history
_RANDOM_FOLDS = 5

Split = tuple[str, list[Clip], list[Clip]]  # name, training clips, test clips


@dataclass(frozen=True)
class ClipAnswer:
    """What a model said of one labelled clip, for one task."""

    clip: str  # its `sequence_id`
    truth: str
    answer: str
    confidence: float

    @property
    def is_right(self) -> bool:
        return label_key(self.answer) == label_key(self.truth)


Answers = dict[str, list[ClipAnswer]]  # by task


@dataclass(frozen=True)
class Score:
    """One task's accuracy in each run over the same clips."""

    accuracies: tuple[float, ...]
    clips: int

    @property
    def mean(self) -> float:
        return float(np.mean(self.accuracies))

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval. More seeds do not narrow it, since they reuse the clips."""
        return binomtest(round(self.mean * self.clips), self.clips).proportion_ci(method="wilson")

    def __str__(self) -> str:
        low, high = self.interval
        return f"{100 * self.mean:.1f}% ({100 * low:.0f} to {100 * high:.0f})"


def scores(runs: Sequence[Answers]) -> dict[str, Score]:
    return {
        task: Score(tuple(_accuracy(run[task]) for run in runs), len(answers))
        for task, answers in runs[0].items()
        if answers
    }


def _accuracy(answers: Sequence[ClipAnswer]) -> float:
    return float(np.mean([answer.is_right for answer in answers]))


def hits_of(predictor: Predictor, clips: Sequence[Clip]) -> Answers:
    """Each task's answers, for the clips that have its label."""
    verdicts = classify(predictor, clips)
    return {
        task: [
            ClipAnswer(clip.name, clip.labels[task], verdict[task].label, verdict[task].confidence)
            for clip, verdict in zip(clips, verdicts, strict=True)
            if clip.labels.get(task)
        ]
        for task in predictor.config.tasks
    }


def splits_by(clips: Sequence[Clip], column: str | None) -> list[Split]:
    """Hold out each value of the column in turn, or only `test` if it also has `train`."""
    if column is None:
        folds = np.random.default_rng(0).permutation(len(clips)) % _RANDOM_FOLDS + 1
        values = [str(fold) for fold in folds]
    else:
        values = [label_key(clip.labels.get(column, "")) for clip in clips]
    names = vocabulary(values)
    if len(names) < 2:
        raise AffectError(f"{column or 'the clips'} must make at least two groups to validate on")

    def among(wanted: Sequence[str]) -> list[Clip]:
        return [clip for clip, value in zip(clips, values, strict=True) if value in wanted]

    if {"train", "test"} <= set(names):
        return [("test", among(["train"]), among(["test"]))]
    return [
        (name, among([other for other in ("", *names) if other != name]), among([name]))
        for name in names
    ]


def cross_validate(splits: Sequence[Split], recipe: BodyRecipe, grid: bool = False) -> Answers:
    """With `grid`, each split chooses its sizes on its own training clips."""
    answers: Answers = {task: [] for task in recipe.tasks}
    for name, training, test in splits:
        chosen = _grid_search(training, recipe) if grid else recipe
        if grid:
            note(
                f"without {name}: {chosen.hidden} hidden units, {chosen.history} frames of history"
            )
        for task, found in hits_of(predictor_of(fit_network(training, chosen)), test).items():
            answers[task] += found
    return answers


def _grid_search(clips: Sequence[Clip], recipe: BodyRecipe) -> BodyRecipe:
    """Section 6.2's grid, scored on a third of the actors, or of the clips if none is named."""
    actors = np.unique([clip.labels.get("subject", "") for clip in clips], return_inverse=True)[1]
    if actors.max() < 2:
        actors = np.random.default_rng(0).permutation(len(clips))
    thirds = [
        replace(clip, labels=clip.labels | {"third": "train" if actor % 3 else "test"})
        for clip, actor in zip(clips, actors, strict=True)
    ]
    inner = splits_by(thirds, "third")

    def merit(candidate: BodyRecipe) -> float:
        return sum(score.mean for score in scores([cross_validate(inner, candidate)]).values())

    return max(_candidates(recipe), key=merit)


def _candidates(recipe: BodyRecipe) -> Iterator[BodyRecipe]:
    return (replace(recipe, hidden=hidden, history=history) for hidden, history in PAPER_GRID)
