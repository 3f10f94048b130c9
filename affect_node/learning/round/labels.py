"""Which of the ensemble's own predictions are safe to learn from."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from affect_node.categories import CATEGORIES
from affect_node.face.constraints import allowed_categories
from affect_node.face.runtime import PLAINLY_READABLE
from affect_node.learning.job import UNTAUGHT, Job
from affect_node.learning.round.reading import Reading
from affect_node.learning.round.shots import is_mirrored

_THRESHOLDS = (0.4, 0.7)
_FIRM = 0.85


@dataclass(frozen=True)
class Evidence:
    job: Job
    reading: Reading
    strangeness: Tensor  # (n,) how far each view's signature is from the factory's

    def say(self, groups: np.ndarray) -> tuple[Tensor, np.ndarray]:
        """Each view's share in its group, (groups, views), by clearness; and each view's group."""
        _, numbers = np.unique(groups, return_inverse=True)
        members = one_hot(torch.from_numpy(numbers)).T.float()
        return normalize(members * self.strangeness.clamp(min=0.6) ** -4, p=1, dim=1), numbers


@dataclass(frozen=True)
class Labels:
    targets: Tensor  # (n, 8)
    weights: Tensor  # (n,), 0 for a face without a label
    taught: Tensor  # (n,)

    @classmethod
    def with_lessons(cls, job: Job, targets: Tensor, sure: Tensor) -> "Labels":
        """What was taught overrules what was predicted."""
        lessons = torch.from_numpy(job.taught)
        taught = lessons != UNTAUGHT
        known = one_hot(lessons.clamp(min=0), len(CATEGORIES)).float()
        return cls(torch.where(taught[:, None], known, targets), (sure | taught).float(), taught)

    @property
    def categories(self) -> Tensor:
        return self.targets.argmax(dim=1)

    @property
    def predicted(self) -> Tensor:
        """Which faces carry a label of the ensemble's own."""
        return (self.weights > 0) & ~self.taught

    def without(self, rows: np.ndarray) -> "Labels":
        return replace(self, weights=self.weights * torch.from_numpy(~rows))

    def only(self, rows: np.ndarray) -> "Labels":
        return Labels(self.targets[rows], self.weights[rows], self.taught[rows])


def confident_labels(evidence: Evidence) -> Labels:
    """One label an episode, led by its clearest views, where everything agrees on it."""
    reading = evidence.reading
    say, numbers = evidence.say(evidence.job.episodes)
    # A geometric mean, since a plain one of noisy views leans towards the common categories.
    branches = torch.einsum("ev,vbc->ebc", say, (reading.branches + 1e-9).log()).softmax(dim=2)
    probabilities = branches.mean(dim=1)
    confidence, categories = probabilities.max(dim=1)

    branches_agree = (branches.argmax(dim=2) == categories[:, None]).float().mean(dim=1) >= 0.75
    allowed = torch.from_numpy(allowed_categories(*(say @ reading.ratings).T.numpy()))
    tasks_agree = allowed[torch.arange(len(categories)), categories]
    # A clear view that firmly says otherwise means that the expression changed on the way.
    view_confidence, view_categories = reading.probabilities.max(dim=1)
    dissent = (view_categories != categories[:, None]) & (view_confidence > _FIRM) & (say > 0.15)
    confident = confidence >= _thresholds(confidence, categories)[categories]
    readable = say @ reading.features["readable"].sigmoid() > PLAINLY_READABLE
    sure = readable & branches_agree & tasks_agree & ~dissent.any(dim=1) & confident
    return Labels.with_lessons(evidence.job, probabilities[numbers], sure[numbers])


def agreed_features(evidence: Evidence) -> Tensor:
    """For each view, the category features of its episode's views that face the same way."""
    episodes = evidence.job.episodes
    say, numbers = evidence.say(2 * episodes + is_mirrored(len(episodes)))
    return torch.tensordot(say, evidence.reading.features["category"], dims=1)[numbers]


def _thresholds(confidence: Tensor, categories: Tensor) -> Tensor:
    """Each category's own, since one for all would starve those that are hard to see."""
    own = torch.where(one_hot(categories, len(CATEGORIES)).bool(), confidence[:, None], torch.nan)
    return own.nanquantile(0.25, dim=0).nan_to_num().clamp(*_THRESHOLDS)
