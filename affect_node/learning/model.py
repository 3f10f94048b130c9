"""All that was learned of one owner: a resident, or the home, which is everyone unnamed."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.estimation.affect import NO_OPINION, Affect
from affect_node.face.runtime import trust_in
from affect_node.learning.baseline import Baseline
from affect_node.learning.lessons import Lesson, TaughtCorrection, including
from affect_node.learning.logistic import softmax
from affect_node.learning.network import FaceNetwork
from affect_node.learning.observations import COMPONENTS, Condition, Observations

BRANCH_INPUTS = 1 + COMPONENTS
_USUAL_A_CONDITION = 48
_WEIGHT_STEP = 1 / 16  # moves a logit by about 0.02, and halves the stored branches


@dataclass(frozen=True, eq=False)
class PersonalModel:
    """It never changes: learning makes a new one. With only a network, it is the factory's."""

    network: FaceNetwork
    baseline: Baseline = field(default_factory=Baseline)
    # What retraining adds to each branch's output layer: (conditions, inputs, branches, 8).
    branches: np.ndarray | None = None
    lessons: tuple[Lesson, ...] = ()
    usual: Observations | None = None  # a resident's neutral face, to tell a lesson from
    seconds_seen: float = 0.0

    def logits(self, seen: Observations) -> np.ndarray:
        """(n, branches, 8)."""
        logits = self.untaught_logits(seen)
        return logits + self.taught.correction(seen)[:, None] if self.taught else logits

    def untaught_logits(self, seen: Observations) -> np.ndarray:
        offsets = self.baseline.offsets[seen.conditions, None]
        logits = seen.quality[:, None, None] * (seen.calibrated + offsets)
        if self.branches is not None:
            inputs = branch_inputs(seen)
            for condition in set(seen.conditions.tolist()):
                rows = seen.conditions == condition
                logits[rows] += np.tensordot(inputs[rows], self.branches[condition], axes=1)
        return logits

    @cached_property
    def taught(self) -> TaughtCorrection | None:
        """Fitted last, so nothing that is learned beneath the lessons can wear them away."""
        if not (self.lessons and self.network.source):
            return None
        source = self.network.source
        return TaughtCorrection.fit(self.lessons, self.usual, self.untaught_logits, source)

    @cached_property
    def without_branches(self) -> "PersonalModel":
        return self if self.branches is None else replace(self, branches=None)

    def read(self, seen: Observations) -> list[tuple[Affect, float]]:
        """Each face's affect, and how far the branches disagree on it."""
        branches = softmax(self.logits(seen))
        consensus = branches.mean(axis=1)
        disagreement = np.abs(branches - consensus[:, None]).sum(axis=2).mean(axis=1) / 2
        raw = map(Affect, softmax(seen.logits).mean(axis=1), *seen.ratings.T.tolist())
        affects = map(Affect.revised, raw, consensus)
        covered = map(NO_OPINION.towards, affects, trust_in(seen.readable).tolist())
        return list(zip(covered, disagreement.tolist(), strict=True))

    def taught_that(self, category: int, seen: Observations) -> "PersonalModel":
        """With a new lesson, which is scored first. Afterwards it would always be read right."""
        answers = [affect.emotion == CATEGORIES[category] for affect, _ in self.read(seen)]
        return self.with_lesson(Lesson(category, seen, float(np.mean(answers))))

    def with_lesson(self, lesson: Lesson) -> "PersonalModel":
        return replace(self, lessons=including(self.lessons, lesson))

    def with_usual(self, usual: Observations) -> "PersonalModel":
        """With more readings of the neutral face, of which a few are kept in each condition."""
        known = Observations.joined([self.usual, usual] if self.usual else [usual])
        kept = [known[known.conditions == one].evenly(_USUAL_A_CONDITION) for one in Condition]
        return replace(self, usual=Observations.joined(kept))

    def with_branches(self, changed: dict[Condition, np.ndarray]) -> "PersonalModel":
        """Rounded as they will be stored, so that a restart changes no answer."""
        shape = len(Condition), BRANCH_INPUTS, self.network.model.config.branches, len(CATEGORIES)
        branches = np.zeros(shape) if self.branches is None else self.branches.copy()
        for condition, weights in changed.items():
            branches[condition] = np.float16(_WEIGHT_STEP * (weights / _WEIGHT_STEP).round())
        return replace(self, branches=branches)


def branch_inputs(seen: Observations) -> np.ndarray:
    """(n, BRANCH_INPUTS)."""
    return np.column_stack([np.ones(len(seen)), seen.components])
