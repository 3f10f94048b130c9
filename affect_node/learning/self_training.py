"""One round for one person, or for a household of strangers: label, retrain, and judge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from affect_node.learning.adaptation import Adaptation
from affect_node.learning.baseline import Baseline
from affect_node.learning.branches import retrain
from affect_node.learning.gate import lost_category, mean_recall, objection
from affect_node.learning.lessons import Lessons
from affect_node.learning.memory import Take
from affect_node.learning.pseudo_labels import UNLABELLED, pseudo_labels, soft_targets
from affect_node.learning.views import Context, Views

_FULL_CATEGORY = 15  # views, from which a category has its whole weight
# If the retrained branches do harm, half the change may not, or the newer baseline alone.
_STEPS = (1, 0.5, 0)
_FORGETTING = 0.1  # of a category's recall on replayed faces


@dataclass(frozen=True)
class HeldOut:
    """Mean recall of pseudo-labels on held-out takes: the factory's, and of what is served."""

    before: float
    after: float
    takes: int


@dataclass(frozen=True)
class Outcome:
    candidate: Adaptation | None  # if it passed the gate
    objection: str = ""
    held_out: HeldOut | None = None
    profile_views: int = 0  # that it was trained on


def self_train(
    takes: Sequence[Take],
    in_use: Adaptation,
    baseline: Baseline,
    lessons: Lessons | None,
    rng: np.random.Generator,
) -> Outcome:
    source = in_use.source
    teacher = Adaptation(source, baseline).honouring(lessons)
    training = _labelled([take for take in takes if not take.held_out], teacher)
    checked = [take for take in takes if take.held_out]
    trial = _labelled(checked, teacher)
    if not (training and trial):
        return Outcome(None, "too few predictions were confident to learn from and to check on")

    views, labels = training
    targets = soft_targets(views, teacher.logits(views), labels)
    learned = retrain(
        in_use.branches, views, teacher.bias, targets, _shares(labels), source.replay[::2], rng
    )
    faces, truth = trial
    factory, old = (one.answers(faces) for one in (Adaptation(source), in_use))
    # A profile is little trusted when served, and which category it errs towards is chance.
    guarded = faces.contexts != Context.PROFILE
    for step in _STEPS:
        untaught = Adaptation(source, baseline, learned.part_way(in_use.branches, step))
        candidate = untaught.honouring(lessons)
        new = candidate.answers(faces)
        if not (reason := objection(new, old, truth, guarded) or _forgetting(untaught)):
            break
    served = old if reason else new
    held_out = HeldOut(mean_recall(factory, truth), mean_recall(served, truth), len(checked))
    profile_views = int((views.contexts == Context.PROFILE).sum())
    return Outcome(None if reason else candidate, reason, held_out, profile_views)


def _labelled(takes: Sequence[Take], teacher: Adaptation) -> tuple[Views, np.ndarray] | None:
    if not takes:
        return None
    # The teacher is sensitive from the start, or early takes would be labelled neutral for good.
    extra = teacher.baseline.bias(teacher.source, whole=True) - teacher.bias
    labels = np.concatenate(
        [
            pseudo_labels(views, teacher.logits(views).mean(axis=1) + extra[views.contexts], times)
            for views, times in ((take.views, take.times) for take in takes)
        ]
    )
    sure = labels != UNLABELLED
    return (
        (Views.joined([take.views for take in takes])[sure], labels[sure]) if sure.any() else None
    )


def _shares(labels: np.ndarray) -> np.ndarray:
    """Class-balanced, or the branches would learn that people are mostly neutral."""
    counts = np.maximum(np.bincount(labels), _FULL_CATEGORY)
    return 1 / counts[labels]


def _forgetting(candidate: Adaptation) -> str:
    """Judged on the half of the replayed training faces that the branches did not see."""
    unseen, truth = candidate.source.replay[1::2], candidate.source.categories[1::2]
    new, old = candidate.answers(unseen), replace(candidate, branches=None).answers(unseen)
    category = lost_category(new, old, truth, _FORGETTING)
    return category and f"it forgets the training faces' {category}"
