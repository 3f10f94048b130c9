"""The paper's retraining: each branch learns from its own sample of the confident predictions."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity

from affect_node.face.circumplex import bins_from_votes
from affect_node.face.network import FaceEnsemble
from affect_node.face.reference import Reference
from affect_node.learning.round.labels import Labels
from affect_node.learning.round.reading import Reading, read_features

_BATCH = 32
_MOST_BLENDED = 0.5


class _Pace(NamedTuple):
    steps: int
    rate: float
    anchor_weight: float


_PREDICTIONS = _Pace(30, 5e-5, anchor_weight=5)
_LESSONS = _Pace(120, 3e-4, anchor_weight=25)  # or one person's lesson spreads to everyone


def retrain_branches(
    network: FaceEnsemble,
    factory: FaceEnsemble,
    reference: Reference | None,
    reading: Reading,
    labels: Labels,
) -> None:
    """Taught labels come first. A prediction that they overturn is then no longer a label."""
    trainer = _Trainer(network, factory, reference, reading.features, labels.targets)
    weights = labels.weights
    if labels.taught.any():
        trainer.train(weights * labels.taught, _LESSONS)
        now = read_features(network, reading.features).probabilities
        weights = weights * (labels.taught | (cosine_similarity(now, reading.probabilities) > 0.9))
    if weights.any():
        trainer.train(weights, _PREDICTIONS)


class _Trainer:
    def __init__(
        self,
        network: FaceEnsemble,
        factory: FaceEnsemble,
        reference: Reference | None,
        features: dict[str, Tensor],
        categories: Tensor,
    ) -> None:
        self._network, self._factory, self._features = network, factory, features
        self._targets = {"category": categories} | {
            task: torch.from_numpy(bins_from_votes(categories.numpy(), task))
            for task in ("valence", "arousal")
        }
        # The other half of the anchors is the gate's.
        self._anchors = {t: all_[::2] for t, all_ in reference.anchors.items()} if reference else {}

    def train(self, weights: Tensor, pace: _Pace) -> None:
        # A Poisson count for each face and branch is a bootstrap sample for each branch.
        counts = torch.poisson(torch.ones(len(weights), self._network.config.branches))
        counts = counts + 0.25  # with few faces, no branch may go without
        optimizer = torch.optim.Adam(self._network.branches.parameters(), pace.rate)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.1, pace.steps)
        for _ in range(pace.steps):
            rows = torch.multinomial(weights, _BATCH, replacement=True)
            for task, targets in self._targets.items():
                surprise = self._surprise(task, self._features[task][rows], targets[rows, None])
                loss = (counts[rows] * surprise).mean()
                if task in self._anchors:
                    loss = loss + pace.anchor_weight * self._forgotten(task)
                loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()

    def _forgotten(self, task: str) -> Tensor:
        """Against the factory's answers on blends of two anchors, which fill the gaps between."""
        anchors = self._anchors[task]
        one, other = anchors[torch.randint(len(anchors), (2, 2 * _BATCH))]
        blends = one.lerp(other, _MOST_BLENDED * torch.rand(2 * _BATCH, 1, 1, 1))
        with torch.no_grad():
            kept = _log_chances(self._factory, task, blends).exp()
        return self._surprise(task, blends, kept).mean()

    def _surprise(self, task: str, features: Tensor, targets: Tensor) -> Tensor:
        """Cross-entropy, (n, branches)."""
        return -(targets * _log_chances(self._network, task, features)).sum(dim=-1)


def _log_chances(network: FaceEnsemble, task: str, features: Tensor) -> Tensor:
    logits = network.branches[task](features)
    if task == "category":
        return network.calibrated(logits).clamp(min=1e-9).log()
    return logits.log_softmax(dim=-1)
