"""The training loop, by the paper's contrastive divergence or with a discriminative term."""

from collections.abc import Callable, Sequence
from itertools import count

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from affect_node.body.classification import check_suits
from affect_node.body.clip import Clip
from affect_node.body.config import BodyConfig
from affect_node.body.crbm.contrastive import contrastive_loss
from affect_node.body.crbm.network import Network
from affect_node.body.training.examples import Examples, draw_examples
from affect_node.body.training.recipe import BodyRecipe
from affect_node.support.progress import track

_BATCH = 32
_INPUT_NOISE = 0.4  # in standard deviations
_MOST_BLENDED = 0.5
_RESIDUAL_SPREAD = 1.5
_GENERATIVE_WEIGHT, _GENERATIVE_EVERY = 1e-3, 4  # in every step, it would nearly double the time
_FAMILIAR_SHARE = 0.97


def fit_network(clips: Sequence[Clip], recipe: BodyRecipe) -> Network:
    config = recipe.config_for(clips)
    for clip in clips:
        check_suits(config, clip)
    torch.manual_seed(recipe.seed)
    examples = draw_examples(clips, config, recipe, np.random.default_rng(recipe.seed))
    network = untrained_network(config, examples)
    train(network, examples, recipe)
    return network


def untrained_network(config: BodyConfig, examples: Examples) -> Network:
    """With the scale of the examples, and their usual distance from the mean."""
    network = Network(config)
    sample = examples.inputs[:: len(examples.inputs) // 500 + 1]
    network.fit_scale(sample)
    with torch.no_grad():
        novelty = network(sample)[2].mean(dim=1)
        network.usual_novelty = novelty.quantile(_FAMILIAR_SHARE).clamp(min=1e-3)
    return network


def train(network: Network, examples: Examples, recipe: BodyRecipe) -> None:
    """By the hybrid objective of Larochelle and Bengio (2008), unless the recipe is the paper's."""
    inputs, present = map(
        torch.cat, zip(*map(network.standardise, examples.inputs.split(64)), strict=True)
    )
    residuals = _residuals(inputs, examples.labels) if recipe.augments_residuals else None
    steps = count()

    def loss() -> Tensor:
        rows = torch.randint(len(inputs), (_BATCH,))
        frames, there, labels = inputs[rows], present[rows], examples.labels[rows]
        units = label_units(labels, network.classes)[:, None]
        if recipe.paper:
            return contrastive_loss(network, frames, there, units)
        varied, *their_presence_and_units = _blended(frames, there, units)
        if residuals is not None:
            lent = residuals[torch.randint(len(residuals), (_BATCH,))]
            varied = varied + _RESIDUAL_SPREAD * lent * torch.randn(_BATCH, 1, 1, 1)
        total = discriminative_loss(network, varied, *their_presence_and_units)
        if next(steps) % _GENERATIVE_EVERY == 0:
            generative = contrastive_loss(network, frames[:, -1:], there[:, -1:], units)
            total = total + _GENERATIVE_WEIGHT * generative
        return total

    minimise(loss, network, recipe.steps_for(network.config), rate=2e-3, decay=0.05)


def _residuals(inputs: Tensor, labels: Tensor) -> Tensor:
    """How each example differs from the mean of those with its labels: by actor, sensor and so on.

    Residual augmentation adds them to other examples, which teaches the network the differences
    that mean nothing.
    """
    residuals = inputs.mean(dim=1, keepdim=True)
    for combination in labels.unique(dim=0):
        alike = (labels == combination).all(dim=1)
        residuals[alike] -= residuals[alike].mean(dim=0)
    return residuals


def _blended(frames: Tensor, present: Tensor, units: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Blend each example and its labels with another (mixup, Zhang et al. 2018), and add noise.

    An example's frames get the same noise, so that averaging over them cannot remove it.
    """
    share = _MOST_BLENDED * torch.rand(len(frames), 1, 1)
    frames = frames.lerp(frames.roll(1, dims=0), share[..., None])
    present, units = (it.lerp(it.roll(1, dims=0), share) for it in (present, units))
    return frames + _INPUT_NOISE * torch.randn_like(frames[:, :1]), present, units


def discriminative_loss(network: Network, inputs: Tensor, present: Tensor, units: Tensor) -> Tensor:
    """-log p(y | frames) by each layer. A task whose `units` are all off adds nothing."""
    pooled = torch.stack(network.opinions(inputs, present)).mean(dim=2, keepdim=True)
    chances = [task.log_softmax(dim=-1) for task in pooled.split(network.classes, dim=-1)]
    return -(units * torch.cat(chances, dim=-1)).sum() / len(inputs)


def label_units(labels: Tensor, classes: Sequence[int]) -> Tensor:
    """Label indices (n, tasks) as one-hot vectors end to end, all off where an index is -1."""
    units = [one_hot(labels[:, task] + 1, size + 1)[:, 1:] for task, size in enumerate(classes)]
    return torch.cat(units, dim=-1).float()


def minimise(
    loss: Callable[[], Tensor], module: nn.Module, steps: int, rate: float, decay: float
) -> None:
    """AdamW (Loshchilov and Hutter 2019). The rate rises for a tenth of the steps, then falls."""
    optimizer = torch.optim.AdamW(module.parameters(), rate, weight_decay=decay, fused=True)
    precision = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium")  # bfloat16 where the processor has it
    for step in track(range(steps), "training"):
        progress = (step + 0.5) / steps
        optimizer.param_groups[0]["lr"] = rate * min(progress / 0.1, (1 - progress) / 0.9)
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()
    torch.set_float32_matmul_precision(precision)
