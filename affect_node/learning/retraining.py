"""Self-retraining: the ensemble's branches learn from its own confident predictions.

Siqueira proposes this in "An Adaptive Neural Approach Based on Ensemble and Multitask Learning for
Affect Recognition". A model cannot teach itself what it already reads, so here easy views teach
hard ones. One round for one owner goes like this:

1. Label each stretch of a track from its clear moments (pseudo_labels.py).
2. Add the neutral stretches to the baseline, the owner's usual face (baseline.py).
3. For each kind of hard view, refit each branch's output layer on those stretches, and on
   degraded copies of their clear views. Each branch leaves out other stretches.
4. Keep the result only if the branches now read the stretches that they left out better.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.estimation.affect import LEAST_CONFIDENCE
from affect_node.face.runtime import trust_in
from affect_node.learning.baseline import Baseline
from affect_node.learning.copies import degraded_copies
from affect_node.learning.logistic import fit_correction, softmax
from affect_node.learning.memory import Episode
from affect_node.learning.model import PersonalModel, branch_inputs
from affect_node.learning.observations import Condition, Observations
from affect_node.learning.pseudo_labels import Stretch, stretches

NEUTRAL = 0
# The hard views, each with the penalty that holds its branches near what they were.
_HARD = {Condition.SPEAKING: 3e-3, Condition.PROFILE: 3e-4, Condition.POOR: 3e-2}
_STRETCHES_A_CATEGORY, _READINGS_A_STRETCH = 40, 8  # in each condition
_FOLDS, _NO_FOLD = 4, -1
_FEWEST_STRETCHES = 4
_LEAST_GAIN = 0.04  # of the chance that was given to wrong categories
_FALSE_ALARMS = 0.2  # the share of held-out neutral readings that one branch may give an emotion
_PLAINLY_CONFIDENT = 0.8


@dataclass(frozen=True)
class Outcome:
    model: PersonalModel  # with the newer baseline, whatever became of the branches
    retrained: tuple[Condition, ...] = ()
    objection: str = ""  # why none was


class _Trial(NamedTuple):
    """What the gate sees: readings' labels, and their probabilities before and after a refit."""

    labels: np.ndarray
    before: np.ndarray
    after: np.ndarray


class _Examples(NamedTuple):
    seen: Observations
    labels: np.ndarray
    stretches: np.ndarray  # which each is from

    def only(self, rows: np.ndarray) -> "_Examples":
        return _Examples(self.seen[rows], self.labels[rows], self.stretches[rows])


def baseline_only(model: PersonalModel, episodes: Sequence[Episode], copies: int = 0) -> Outcome:
    """Steps 1 and 2."""
    new = [one for one in episodes if one.is_new]
    model = replace(model, seconds_seen=model.seconds_seen + sum(one.seconds.sum() for one in new))
    if calm := usual_in(model, new):
        usual = Observations.joined([one.seen for one in calm])
        seconds = np.concatenate([one.seconds for one in calm]) * trust_in(usual.readable)
        model = replace(model.with_usual(usual), baseline=model.baseline.including(usual, seconds))
    return Outcome(model, objection="learning.method is baseline")


def full(model: PersonalModel, episodes: Sequence[Episode], copies: int) -> Outcome:
    """All four steps, with up to this many degraded copies."""
    model = baseline_only(model, episodes).model
    found = _some_of_each_category(_labelled(episodes, model, model.baseline.offsets))
    if len({one.category for one in found}) < 2:
        return Outcome(model, objection="fewer than two categories were clearly seen")
    examples = _examples(found, degraded_copies(found, model.network, copies))
    changed, objection = {}, "no hard view was seen often enough"
    for condition in _HARD:
        own = examples.only(examples.seen.conditions == condition)
        if len(set(zip(own.labels, own.stretches, strict=True))) >= _FEWEST_STRETCHES:
            weights, trial = _refit(model, condition, own)
            if not (objection := _objection(trial)):
                changed[condition] = weights
    if not changed:
        return Outcome(model, objection=objection)
    return Outcome(model.with_branches(changed), tuple(changed))


def plain(model: PersonalModel, episodes: Sequence[Episode], copies: int = 0) -> Outcome:
    """A rival: each reading's own confident answer is its label, with no safeguard."""
    seen = Observations.joined([one.seen.evenly(_READINGS_A_STRETCH) for one in episodes])
    chances = softmax(model.logits(seen)).mean(axis=1)
    sure = chances.max(axis=1) >= _PLAINLY_CONFIDENT
    changed = {}
    for condition in map(Condition, np.unique(seen.conditions[sure])):
        rows = sure & (seen.conditions == condition)
        inputs, logits = branch_inputs(seen[rows]), model.untaught_logits(seen[rows])
        targets = np.eye(len(CATEGORIES))[chances[rows].argmax(axis=1)]
        shares = np.full(len(targets), 1 / len(targets))
        changes = [fit_correction(inputs, one, targets, shares, 3e-3) for one in _each(logits)]
        changed[condition] = _weights(model, condition) + np.stack(changes, axis=1)
    if not changed:
        return Outcome(model, objection="no prediction was confident")
    return Outcome(model.with_branches(changed), tuple(changed))


METHODS = {"full": full, "baseline": baseline_only, "plain": plain}


def usual_in(model: PersonalModel, episodes: Sequence[Episode]) -> list[Episode]:
    """The neutral stretches. The baseline has no say in that, or it could follow a person into a
    lasting mood."""
    found = _labelled(episodes, model, Baseline().offsets)
    return [one.episode for one in found if one.category == NEUTRAL]


def looks_usual(seen: Observations) -> bool:
    """The same for a whole photograph or clip."""
    return bool(softmax(seen.calibrated.mean(axis=1)).mean(axis=0).argmax() == NEUTRAL)


def _labelled(
    episodes: Sequence[Episode], model: PersonalModel, offsets: np.ndarray
) -> list[Stretch]:
    found = []
    for episode in episodes:
        seen = Observations.joined([episode.seen])
        logits = seen.calibrated.mean(axis=1) + offsets[seen.conditions]
        if model.taught:
            logits += model.taught.correction(seen)
        found += stretches(replace(episode, seen=seen), logits)
    return found


def _some_of_each_category(found: list[Stretch]) -> list[Stretch]:
    """From all through the memory, so that everyone at home is among them."""
    groups = ([one for one in found if one.category == label] for label in range(len(CATEGORIES)))
    return [one for group in groups for one in group[:: 1 + len(group) // _STRETCHES_A_CATEGORY]]


def _examples(found: list[Stretch], copies: list[Observations | None]) -> _Examples:
    parts, labels, numbers = [], [], []
    for place, (stretch, copied) in enumerate(zip(found, copies, strict=True)):
        seen = stretch.episode.seen
        own = [seen[seen.conditions == one].evenly(_READINGS_A_STRETCH) for one in _HARD]
        parts.append(Observations.joined([*own, copied] if copied else own))
        labels += [stretch.category] * len(parts[-1])
        numbers += [place] * len(parts[-1])
    return _Examples(Observations.joined(parts), np.array(labels, int), np.array(numbers, int))


def _refit(
    model: PersonalModel, condition: Condition, examples: _Examples
) -> tuple[np.ndarray, _Trial]:
    """Each branch is tried on the stretches that it left out: an out-of-bag estimate."""
    seen, labels, _ = examples
    inputs, logits = branch_inputs(seen), model.untaught_logits(seen)
    weights, folds, trials = _weights(model, condition).copy(), _folds(examples), []
    is_blank = condition is Condition.PROFILE and not weights.any()
    for branch, own in enumerate(_each(logits)):
        out = folds == branch % _FOLDS
        start = _factory_start(model, examples.only(~out), branch) if is_blank else 0
        begun = own + inputs @ start if is_blank else own
        change = start + _fit(inputs[~out], begun[~out], labels[~out], _HARD[condition])
        weights[:, branch] += change
        trials.append((labels[out], softmax(own[out]), softmax(own[out] + inputs[out] @ change)))
    return weights, _Trial(*map(np.concatenate, zip(*trials, strict=True)))


def _folds(examples: _Examples) -> np.ndarray:
    """The stretches take turns. A category's only one is left out by no branch."""
    folds = np.unique(examples.stretches, return_inverse=True)[1] % _FOLDS
    for label in np.unique(examples.labels):
        if np.ptp(examples.stretches[rows := examples.labels == label]) == 0:
            folds[rows] = _NO_FOLD
    return folds


def _factory_start(model: PersonalModel, examples: _Examples, branch: int) -> np.ndarray:
    """The factory's reading of a profile is too biased to publish, but a good start once this
    owner's neutral profile is moved to where neutral faces are."""
    source, calm = model.network.source, examples.seen[examples.labels == NEUTRAL]
    assert source
    start = source.logit_map[:, branch].copy()
    if calm:
        start[0] += source.typical_logits[NEUTRAL] / 2 - branch_inputs(calm).mean(axis=0) @ start
    return start


def _fit(inputs: np.ndarray, logits: np.ndarray, labels: np.ndarray, ridge: float) -> np.ndarray:
    """Class-balanced, or the branches would learn that people are mostly neutral. A category that
    was not seen is left out of the softmax, so what was learned of it earlier stays."""
    counts = np.bincount(labels, minlength=len(CATEGORIES))
    targets, shares = np.eye(len(CATEGORIES))[labels], 1 / counts[labels]
    return fit_correction(inputs, np.where(counts > 0, logits, -np.inf), targets, shares, ridge)


def _objection(trial: _Trial) -> str:
    """The gate: are hard views now read as the clear ones were, with neutral kept?"""
    labels, before, after = trial
    if not (calm := labels == NEUTRAL).any():
        return "too few neutral stretches were seen to check on"
    if _error(labels, after) > (1 - _LEAST_GAIN) * _error(labels, before):
        return "held-out stretches are read no better"
    alarms = [
        (one[calm, 1:].max(axis=1) > np.maximum(one[calm, NEUTRAL], LEAST_CONFIDENCE)).mean()
        for one in (before, after)
    ]
    if alarms[1] > max(alarms[0], _FALSE_ALARMS):
        return "too many held-out neutral faces would be given an emotion"
    return ""


def _error(labels: np.ndarray, chances: np.ndarray) -> float:
    """The chance that is given to wrong categories, with each label counting alike."""
    return float(np.mean([1 - chances[labels == one, one].mean() for one in np.unique(labels)]))


def _weights(model: PersonalModel, condition: Condition) -> np.ndarray:
    branches = model.with_branches({}).branches
    assert branches is not None
    return branches[condition]


def _each(logits: np.ndarray) -> np.ndarray:
    """Each branch's, in turn."""
    return logits.swapaxes(0, 1)
