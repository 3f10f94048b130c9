"""A run's losses by epoch, and its scores on a validation set."""

import csv
import io
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from affect_node.face.circumplex import BINS
from affect_node.face.datasets.faces import NO_CATEGORY, FaceSet
from affect_node.face.network import FaceEnsemble
from affect_node.face.training.checkpoint import LOSSES_FILE
from affect_node.face.training.targets import EnsembleLoss, targets_for
from affect_node.support.files import write_atomically
from affect_node.support.progress import note

Epoch = dict[str, float]  # a row of the file


class LossLog:
    def __init__(self, folder: Path, validation: FaceSet | None) -> None:
        self._path, self._validation = folder / LOSSES_FILE, validation
        self._steps: defaultdict[str, list[Tensor]] = defaultdict(list)

    def add_step(self, losses: dict[str, Tensor]) -> None:
        for name, loss in losses.items():
            self._steps[name].append(loss.detach())

    def end_epoch(self, number: int, network: FaceEnsemble, loss_of: EnsembleLoss) -> Epoch:
        row = {name: torch.stack(losses).mean().item() for name, losses in self._steps.items()}
        self._steps.clear()
        if self._validation:
            scores = _scores(network, self._validation, loss_of)
            row |= {f"validation_{name}": value for name, value in scores.items()}
        totals = (
            name for name in ("loss", "validation_loss", "validation_accuracy") if name in row
        )
        note(f"epoch {number}: " + ", ".join(f"{name} {row[name]:.3f}" for name in totals))
        return {"epoch": number} | {name: round(value, 5) for name, value in row.items()}

    def write(self, epochs: list[Epoch]) -> None:
        text = io.StringIO()
        columns = list(dict.fromkeys(name for row in epochs for name in row))
        table = csv.DictWriter(text, columns, lineterminator="\n")
        table.writeheader()
        table.writerows(epochs)
        write_atomically(self._path, text.getvalue().encode())


@torch.no_grad()
def _scores(network: FaceEnsemble, faces: FaceSet, loss_of: EnsembleLoss) -> dict[str, float]:
    """As the paper reads a face: once, as it is, by the mean of the branches' probabilities."""
    network.eval()
    device = network.temperature.device
    parts = [network(part.to(device)) for part in torch.tensor(faces.images).split(128)]
    logits = {name: torch.cat([part[name] for part in parts]) for name in parts[0]}
    targets = targets_for(faces, network.config)
    losses = loss_of(logits, {name: torch.from_numpy(targets[name]).to(device) for name in targets})
    scores = {name: loss.item() for name, loss in losses.items()}
    for task in network.config.tasks:
        chances = logits[task].softmax(dim=-1).mean(dim=1).cpu().numpy()
        if task == "category":
            if (known := faces.categories != NO_CATEGORY).any():
                scores["accuracy"] = float(np.mean((chances.argmax(1) == faces.categories)[known]))
        elif (rated := ~np.isnan(faces.ratings[task])).any():
            errors = (chances @ BINS - faces.ratings[task])[rated]
            scores[f"{task}_rmse"] = float(np.sqrt(np.mean(errors**2)))
    return scores
