"""Supervised training of the ensemble, in one process or several under torchrun."""

import hashlib
import math
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.optim import Optimizer

from affect_node.errors import AffectError
from affect_node.face.datasets.faces import FaceSet
from affect_node.face.export import save_network
from affect_node.face.fingerprints import load_fingerprints, save_fingerprints
from affect_node.face.network import FaceEnsemble
from affect_node.face.reference import save_reference
from affect_node.face.training.averaging import average_with
from affect_node.face.training.batches import AugmentedBatches, Batch
from affect_node.face.training.calibration import calibrate, category_logits
from affect_node.face.training.checkpoint import CHECKPOINT_FILE, Checkpoint
from affect_node.face.training.losses import LossLog
from affect_node.face.training.muon import Muon
from affect_node.face.training.targets import EnsembleLoss, targets_for
from affect_node.face.training.workers import Workers, mixed_precision
from affect_node.support.progress import note, track

_LARGEST_BATCH, _SMALLEST_BATCH, _STEPS_AN_EPOCH = 192, 16, 20
_WARM_UP_SHARE = 0.03
_ALWAYS_READABLE = 10.0  # a logit


@dataclass(frozen=True)
class FaceRecipe:
    epochs: int
    batch_size: int | None  # None suits it to the number of faces
    learning_rate: float
    seed: int
    frozen_layers: int = 0  # of the trunk, from its start
    # Of the starting weights. It acts only at the end, so a run may resume with another.
    kept_share: float = field(default=0.0, repr=False)


def train(
    network: FaceEnsemble,
    faces: FaceSet,
    recipe: FaceRecipe,
    folder: Path,
    workers: Workers,
    start_folder: Path | None = None,
    log: LossLog | None = None,
) -> None:
    """Train, resuming from the folder's checkpoint if there is one, and save the model there.

    `start_folder` is where a network that is fine-tuned came from.
    """
    departs = network.config.departures  # else this is the paper's plain training
    targets = targets_for(faces, network.config)
    for task in network.config.tasks:
        if not targets[task].any():
            raise AffectError(f"the data set has no labels for {task}: leave it out of --tasks")
    training_rows, tuning_rows = faces.split_for_tuning()
    frequencies = faces.frequencies
    if not departs:
        frequencies = np.ones(len(frequencies))
        training_rows, tuning_rows = np.arange(len(frequencies)), np.empty(0, int)
        nn.init.zeros_(network.readable.requires_grad_(False).weight)
        nn.init.constant_(network.readable.bias, _ALWAYS_READABLE)
    network.to(workers.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    network.trunk[: recipe.frozen_layers].requires_grad_(False)
    optimizers = _optimizers(network, recipe.learning_rate)
    run = f"{recipe} {network.config} {_digest(targets)}"
    checkpoint = Checkpoint(folder / CHECKPOINT_FILE, run, network, optimizers)
    folder.mkdir(parents=True, exist_ok=True)
    start = deepcopy(network).cpu()
    if first_epoch := checkpoint.restore():
        note(f"resuming after epoch {first_epoch}")
    loss_of = EnsembleLoss(targets, network.config).to(workers.device)
    shared_network = workers.share(network)
    categories = torch.from_numpy(faces.categories[tuning_rows])
    batch_size = recipe.batch_size or _usual_batch_size(len(training_rows))
    tunable = "category" in targets and len(tuning_rows) > 0

    for epoch in range(first_epoch, recipe.epochs):
        order = _drawn(training_rows, frequencies, np.random.default_rng([recipe.seed, epoch]))
        whole_batches = np.array_split(order, math.ceil(len(order) / batch_size))
        rows = [workers.part_of(batch) for batch in whole_batches]
        seed = recipe.seed, epoch, workers.rank + 1
        torch.manual_seed(np.random.default_rng(seed).integers(2**31))
        network.train()
        title = f"epoch {epoch + 1}/{recipe.epochs}"
        # Nothing is overfitted yet in the first epochs, and the last should look like real use.
        harshness = min(1, epoch / 15, (recipe.epochs - 1 - epoch) / 8)
        stream = (
            workers.load(AugmentedBatches(faces.images, targets, rows, harshness, seed))
            if departs
            else _plain_batches(faces.images, targets, rows)
        )
        for step, (views, wanted) in enumerate(track(stream, title, len(rows), workers.leads)):
            rate = _schedule((epoch + (step + 0.5) / len(rows)) / recipe.epochs) if departs else 1
            with mixed_precision(workers.device.type):
                logits = shared_network(workers.tensor(views))
            losses = loss_of(logits, {name: workers.tensor(wanted[name]) for name in wanted})
            losses["loss"].backward()
            with mixed_precision(workers.device.type):
                _step(optimizers, rate * recipe.learning_rate)
            if log and workers.leads:
                log.add_step(losses)
        if workers.leads:
            if log:
                checkpoint.losses.append(log.end_epoch(epoch + 1, network, loss_of))
            checkpoint.save(epoch + 1)
            if log:
                log.write(checkpoint.losses)
            if tunable:
                guesses = category_logits(network, faces.images, tuning_rows).softmax(-1).mean(1)
                accuracy = (guesses.argmax(dim=1) == categories).float().mean()
                note(f"{title}: {accuracy:.1%} on {len(tuning_rows)} held-out training faces")

    if workers.leads:
        network.cpu().eval()
        if recipe.kept_share:
            average_with(network, start, recipe.kept_share, faces.images, training_rows)
        if tunable:
            calibrate(network, category_logits(network, faces.images, tuning_rows), categories)
        save_reference(network, faces, training_rows, folder)
        inherited = [load_fingerprints(start_folder)] if start_folder else []
        save_fingerprints(np.concatenate([faces.fingerprints[training_rows], *inherited]), folder)
        save_network(network, folder)
        checkpoint.path.unlink()


def _plain_batches(
    images: np.ndarray, targets: dict[str, np.ndarray], rows: list[np.ndarray]
) -> Iterator[Batch]:
    return ((images[batch], {name: targets[name][batch] for name in targets}) for batch in rows)


def _usual_batch_size(faces: int) -> int:
    """A small set needs small batches, or an epoch is a single step."""
    return min(_LARGEST_BATCH, max(_SMALLEST_BATCH, faces // _STEPS_AN_EPOCH))


def _drawn(rows: np.ndarray, frequencies: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One epoch's rows, shuffled: each as often as its frequency says, on average."""
    times = (frequencies[rows] + rng.random(len(rows))).astype(int)
    return rng.permutation(rows.repeat(times))


def _optimizers(network: FaceEnsemble, rate: float) -> list[Optimizer]:
    if network.config.optimizer == "rmsprop":
        decay = 0.99 if network.config.departures else 0.9  # torch's default, and Hinton's
        return [torch.optim.RMSprop(network.parameters(), rate, alpha=decay)]
    convolutions = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d)]
    kernels = [layer.weight for layer in convolutions[1:] if layer.groups == 1]
    others = [p for p in network.parameters() if not any(p is kernel for kernel in kernels)]
    return [Muon(kernels, rate, weight_decay=0.25), torch.optim.AdamW(others, rate)]


def _schedule(progress: float) -> float:
    """A short rise, then a straight fall to zero."""
    return min(progress / _WARM_UP_SHARE, (1 - progress) / (1 - _WARM_UP_SHARE))


def _step(optimizers: list[Optimizer], rate: float) -> None:
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = rate
        optimizer.step()
        optimizer.zero_grad()


def _digest(targets: dict[str, np.ndarray]) -> str:
    return hashlib.sha256(b"".join(target.tobytes() for target in targets.values())).hexdigest()
