"""What each task is trained towards, and the loss that weights it differently for each branch."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from affect_node.categories import CATEGORIES
from affect_node.face.circumplex import BINS, bins_from_ratings, bins_from_votes
from affect_node.face.config import TASKS, FaceConfig, Task
from affect_node.face.datasets.faces import FaceSet

_WEIGHTS = {"readable": 1.0, "category": 1.0, "valence": 0.3, "arousal": 0.3}
_PAPER_WEIGHTS = {"readable": 0.0, "category": 1.0, "valence": 1.0, "arousal": 1.0}
_STRONGEST_BALANCING = 0.45


def targets_for(faces: FaceSet, config: FaceConfig) -> dict[str, np.ndarray]:
    """A distribution (n, classes) for each task, all zeros where unlabelled, and `readable`."""
    target_of = _distribution if config.departures else _single_label
    targets: dict[str, np.ndarray] = {task: target_of(faces, task) for task in config.tasks}
    return targets | {"readable": faces.readable.astype(np.float32)}


def _distribution(faces: FaceSet, task: Task) -> np.ndarray:
    if task == "category":
        return faces.votes
    ratings = faces.ratings[task]
    rated = ~np.isnan(ratings)
    return np.where(rated[:, None], bins_from_ratings(ratings), bins_from_votes(faces.votes, task))


def _single_label(faces: FaceSet, task: Task) -> np.ndarray:
    """As in the paper: one category, and the bin that is nearest to the rating."""
    category = (faces.categories[:, None] == np.arange(len(CATEGORIES))).astype(np.float32)
    if task == "category":
        return category
    ratings = faces.ratings[task][:, None]
    nearest = np.eye(len(BINS), dtype=np.float32)[np.abs(ratings - BINS).argmin(axis=1)]
    return np.where(np.isnan(ratings), bins_from_votes(category, task), nearest)


class EnsembleLoss(nn.Module):
    """Cross-entropy in which the first branch takes the data as it comes, and each further one
    gives more weight to rare classes. That is what makes the paper's branches differ."""

    def __init__(self, targets: dict[str, np.ndarray], config: FaceConfig) -> None:
        super().__init__()
        self.tasks = [task for task in TASKS if task in targets]
        self._weights = _WEIGHTS if config.departures else _PAPER_WEIGHTS
        balancing = torch.linspace(0, _STRONGEST_BALANCING, config.branches)[:, None]
        for task in self.tasks:
            counts = torch.from_numpy(targets[task].sum(axis=0)) + 1
            shares = counts / counts.sum()
            weights = shares.clamp(min=0.005) ** -balancing
            self.register_buffer(task, weights / (weights * shares).sum(dim=1, keepdim=True))

    def forward(self, logits: dict[str, Tensor], targets: dict[str, Tensor]) -> dict[str, Tensor]:
        """`loss`, which is to be minimised, and each task's own before it is weighted."""
        readable = binary_cross_entropy_with_logits(logits["readable"], targets["readable"])
        total, own = self._weights["readable"] * readable, {}
        for task in self.tasks:
            weighted = targets[task][:, None] * self.get_buffer(task)
            cross_entropy = -(weighted * logits[task].log_softmax(dim=-1)).sum(dim=-1).mean()
            total = total + self._weights[task] * cross_entropy
            own[f"{task}_loss"] = cross_entropy
        return {"loss": total} | own
