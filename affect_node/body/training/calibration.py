"""Making confidences mean what they say about people the model has not seen.

By temperature scaling (Guo et al. 2017). A model is far less often right in a new place than
about a new actor, so whole data sets are held out wherever there are several.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from scipy.stats import binom

from affect_node.body.answers import Predictor
from affect_node.body.classification import clip_logits
from affect_node.body.clip import RATE, Clip
from affect_node.body.config import MIN_CONFIDENCE
from affect_node.body.crbm.network import Network
from affect_node.body.storage import predictor_of
from affect_node.body.training.examples import choose_clips, label_indices
from affect_node.body.training.filming import film
from affect_node.body.training.fitting import fit_network
from affect_node.body.training.recipe import BodyRecipe

_VIEWS = 600
_LONGEST = round(4 * RATE)  # about what a live estimate rests on
_MOST_FOLDS = 4
_LEAST_RIGHT = 0.7  # of the answers on affect, in every trial
_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Trial:
    """One task's answers on filmed views of held-out clips, with each label about as often."""

    task: str
    labels: tuple[str, ...]
    logits: np.ndarray  # (views, labels)
    truth: np.ndarray  # (views,), indices of `labels`
    views: Sequence[np.ndarray]
    clips: Sequence[Clip]  # one for each view
    predictor: Predictor  # which was trained without them

    def calibrated(self, temperature: float) -> "Trial":
        return replace(self, logits=self.logits / temperature)

    @property
    def chances(self) -> np.ndarray:
        return softmax(self.logits, axis=1)

    @property
    def cross_entropy(self) -> float:
        logs = log_softmax(self.logits, axis=1)
        return -np.take_along_axis(logs, self.truth[:, None], axis=1).mean()

    def hits(self, min_confidence: float) -> np.ndarray:
        """Whether each answer of at least this confidence is right."""
        right = self.logits.argmax(axis=1) == self.truth
        return right[self.chances.max(axis=1) >= min_confidence]


def calibrate(network: Network, trials: Sequence[Trial]) -> None:
    """Set each task's temperature, and the confidence from which the network names an affect."""
    temperatures = {
        task: temperature_for([trial for trial in trials if trial.task == task])
        for task in network.config.tasks
    }
    classes = torch.tensor(network.classes)
    network.temperature = torch.tensor(list(temperatures.values())).repeat_interleave(classes)
    affects = [it.calibrated(temperatures["affect"]) for it in trials if it.task == "affect"]
    least = reliable_confidence(affects)
    network.config = network.config.model_copy(update={"min_affect_confidence": least})


def reliable_confidence(trials: Sequence[Trial]) -> float | None:
    """The lowest confidence from which over 70% of the answers are right in every trial, if any.

    A binomial test keeps a handful of lucky answers from passing.
    """

    def is_reliable(hits: np.ndarray) -> bool:
        return binom.sf(hits.sum() - 1, len(hits), _LEAST_RIGHT) < _SIGNIFICANCE

    for confidence in np.arange(MIN_CONFIDENCE, 1, 0.01).round(2):
        if trials and all(is_reliable(trial.hits(confidence)) for trial in trials):
            return float(confidence)
    return None


def temperature_for(trials: Sequence[Trial]) -> float:
    def cross_entropy(temperature: float) -> float:
        return sum(trial.calibrated(temperature).cross_entropy for trial in trials)

    return float(minimize_scalar(cross_entropy, bounds=(0.5, 20)).x) if trials else 1.0


def held_out_trials(clips: Sequence[Clip], recipe: BodyRecipe) -> Iterator[Trial]:
    """Each data set in turn. A task that this leaves untried holds out a third of the actors."""
    sources = np.unique([clip.source for clip in clips], return_inverse=True)[1] % _MOST_FOLDS
    untried = set(recipe.tasks)
    for fold in np.unique(sources):
        for trial in _trials(clips, sources == fold, recipe):
            untried.discard(trial.task)
            yield trial
    if untried:
        yield from (it for it in _trials(clips, _a_third(clips), recipe) if it.task in untried)


def _a_third(clips: Sequence[Clip]) -> np.ndarray:
    """Of the actors or, where actors are unnamed, of the actions."""
    groups = [
        clip.labels.get("subject") or clip.labels.get("recorded_action") or clip.name
        for clip in clips
    ]
    return np.unique(groups, return_inverse=True)[1] % 3 == 0


def _trials(clips: Sequence[Clip], held_out: np.ndarray, recipe: BodyRecipe) -> Iterator[Trial]:
    rest, out = (list(compress(clips, it)) for it in (~held_out, held_out))
    tasks = tuple(task for task in recipe.tasks if any(clip.labels.get(task) for clip in rest))
    if not tasks:
        return
    network = fit_network(rest, replace(recipe, tasks=tasks))
    predictor, config = predictor_of(network), network.config
    rng = np.random.default_rng(recipe.seed)
    ends = np.cumsum(config.classes)
    for task, labels, end in zip(tasks, label_indices(out, config).T, ends, strict=True):
        known = config.tasks[task]
        if len(known) < 2 or labels.max() < 0:
            continue
        chosen = choose_clips(labels[:, None], min(_VIEWS, recipe.examples_for(config)), rng)
        views = [film(out[row].motion()[:_LONGEST], rng) for row in chosen]
        logits = clip_logits(predictor, views)[:, end - len(known) : end]
        if (usable := (labels[chosen] >= 0) & ~np.isnan(logits[:, 0])).any():
            rows, views = chosen[usable], list(compress(views, usable))
            filmed = [out[row] for row in rows]
            yield Trial(task, known, logits[usable], labels[rows], views, filmed, predictor)
