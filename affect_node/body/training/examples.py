"""The examples that a network is trained on: a few frames each from varied copies of the clips."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from affect_node.body.clip import Clip, similar_lengths
from affect_node.body.config import BodyConfig
from affect_node.body.features.encoder import Encoder, encode_at
from affect_node.body.labels import label_index
from affect_node.body.training import augment
from affect_node.body.training.filming import film
from affect_node.body.training.mirroring import mirroring_helps
from affect_node.body.training.recipe import BodyRecipe
from affect_node.body.training.vigour import draw_vigours, with_medium_for_plain_sets

_FRAMES_AN_EXAMPLE = 6
_SHARE_NOISELESS = 0.2  # or logarithms of movement would make a smoothed skeleton look unfamiliar


@dataclass(frozen=True)
class Examples:
    inputs: Tensor  # (examples, frames, values, channels)
    labels: Tensor  # (examples, tasks), -1 where a label is unknown


def label_indices(clips: Sequence[Clip], config: BodyConfig) -> np.ndarray:
    tasks = config.tasks.items()
    return np.array(
        [[label_index(clip.labels.get(task, ""), known) for task, known in tasks] for clip in clips]
    )


def draw_examples(
    clips: Sequence[Clip], config: BodyConfig, recipe: BodyRecipe, rng: np.random.Generator
) -> Examples:
    """As many examples as the recipe asks, so that time and memory do not grow with the data."""
    labels = label_indices(clips, config)
    teaches_arousal = config.for_camera and config.has_arousal
    if teaches_arousal:
        labels = with_medium_for_plain_sets(labels, clips, config)
    chosen = choose_clips(labels, recipe.examples_for(config), rng)
    targets, excerpts = labels[chosen], [augment.excerpt] * len(chosen)
    if teaches_arousal:
        vigours, targets = draw_vigours(targets, config, rng)
        excerpts = [vigour.excerpt for vigour in vigours]
    performances = {index: clips[index].performance().astype(np.float32) for index in set(chosen)}
    may_mirror = recipe.augment and (config.for_camera or mirroring_helps(clips, labels, rng))
    motions = []
    for index, excerpt in zip(chosen, excerpts, strict=True):
        if not recipe.augment:
            motions.append(clips[index].motion())
            continue
        noisy = not config.features.log_movement or rng.random() > _SHARE_NOISELESS
        motion = augment.vary(excerpt(performances[index], clips[index].fps, rng), rng, noisy)
        if may_mirror and rng.random() < 0.5:
            motion = augment.mirror(motion)
        motions.append(film(motion, rng, noisy) if config.for_camera else motion)

    times = np.array([_frame_times(len(motion), config.fusion_history, rng) for motion in motions])
    inputs = np.empty((*times.shape, *Encoder.layout(config.features).shape), np.float32)
    for rows in similar_lengths(motions):
        inputs[rows] = encode_at(config.features, [motions[row] for row in rows], times[rows])
    return Examples(torch.from_numpy(inputs), torch.from_numpy(targets))


def choose_clips(labels: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Indices of `count` clips, spread so that each task's labels come about equally often."""
    weights = np.zeros(len(labels))
    for task in labels.T:
        sizes = Counter(task[task >= 0])
        weights += [1 / sizes[label] / len(sizes) if label >= 0 else 0 for label in task]
    marks = (np.arange(count) + rng.random()) / count * weights.sum()
    order = rng.permutation(len(labels))
    return order[np.searchsorted(weights[order].cumsum(), marks).clip(max=len(labels) - 1)]


def _frame_times(frames: int, fusion_history: int, rng: np.random.Generator) -> np.ndarray:
    """Frames from all over the clip, or a run of them if the fusion layer looks back."""
    if fusion_history:
        run = np.arange(fusion_history + _FRAMES_AN_EXAMPLE)
        return run + rng.integers(max(frames - len(run), 0) + 1)
    shares = (np.arange(_FRAMES_AN_EXAMPLE) + rng.random(_FRAMES_AN_EXAMPLE)) / _FRAMES_AN_EXAMPLE
    return (shares * frames).astype(int)
