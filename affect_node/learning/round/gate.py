"""The checks that a candidate must pass before it goes live."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor
from torch.nn.functional import one_hot

from affect_node.categories import CATEGORIES
from affect_node.face.reference import Reference
from affect_node.learning.round.discernment import discernment
from affect_node.learning.round.labels import Labels
from affect_node.learning.round.reading import Reading, read_features
from affect_node.learning.round.shots import Shots
from affect_node.learning.round.version import Version

_FORGETTING = {False: 0.02, True: 0.05}  # a lesson is a deliberate change of mind
_CONTRADICTION = 0.05
_FEWEST_PAIRS = 3


@dataclass(frozen=True)
class Trial:
    shots: Shots  # held out of training, or taught
    labels: Labels
    reference: Reference


def objection(candidate: Version, live: Version, factory: Version, trial: Trial) -> str:
    """Why the candidate must not go live; empty if it may."""
    if reason := _forgetting(candidate, live, factory, trial):
        return reason
    if not len(trial.shots.faces):
        return "no face was left to check it on"
    # Unlike the anchors, these faces pass through every layer.
    new, old = candidate.read(trial.shots), live.read(trial.shots)
    if not (new.branches.isfinite().all() and new.ratings.isfinite().all()):
        return "its answers are not numbers"
    return _contradiction(new, old, trial.labels)


def trunk_objection(candidate: Version, live: Version, shots: Shots, pairs: np.ndarray) -> str:
    """Why a camera's new trunk must not go live, judged without labels on held-out `pairs`."""
    if len(pairs) < _FEWEST_PAIRS:
        return "too few faces were left to check its trunk on"
    new, old = (discernment(version, shots, pairs) for version in (candidate, live))
    if new > old:
        return ""
    return f"its trunk tells held-out faces apart no better: {new:.2f}, against {old:.2f}"


def _forgetting(candidate: Version, live: Version, factory: Version, trial: Trial) -> str:
    """The branches must still know the anchors that they did not train on."""
    unseen = {task: features[1::2] for task, features in trial.reference.anchors.items()}
    truth = trial.reference.anchor_categories[1::2]
    if not len(truth):
        return "the factory model has no reference faces to check it on"
    new, old, original = (
        _right(read_features(one.network, unseen), truth).mean()
        for one in (candidate, live, factory)
    )
    if new < min(old, original - _FORGETTING[bool(trial.labels.taught.any())]):
        return f"it forgets: {new:.0%} of the reference faces are right, against {original:.0%}"
    return ""


def _contradiction(new: Reading, old: Reading, labels: Labels) -> str:
    """It must match taught labels, and held-out confident ones, as well as the live model does."""
    truth = labels.categories
    lost = _right(old, truth) - _right(new, truth)
    if lost[labels.taught].sum() > 0:
        return "it gets more taught faces wrong than the model in use"
    checked = labels.predicted
    if labels.taught.any():  # it is meant to change its mind, towards what was taught
        lessons = one_hot(truth[labels.taught], len(CATEGORIES)).any(dim=0)
        checked = checked & ~lessons[new.probabilities.argmax(dim=1)]
    if lost[checked].sum() > 1 + _CONTRADICTION * checked.sum():
        return f"it loses {lost[checked].sum():.0f} of {checked.sum()} held-out confident faces"
    return ""


def _right(reading: Reading, truth: Tensor) -> Tensor:
    return (reading.probabilities.argmax(dim=1) == truth).float()
