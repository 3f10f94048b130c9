"""Training the generator to restore a style that was disguised.

Trained on true frames, as in the paper, a CRBM predicts each from the one before and learns to
ignore the labels. So we show it a clip in the posture and swing of a similar clip with another
label, and ask for the true frame, which only the labels can tell it.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from affect_node.body.clip import Clip
from affect_node.body.config import BodyConfig
from affect_node.body.crbm.contrastive import layer_contrastive_loss
from affect_node.body.crbm.network import mean_and_spread
from affect_node.body.morphing.generator import LAGS, Generator, posture_and_swing
from affect_node.body.morphing.poses import poses_of
from affect_node.body.training.examples import choose_clips, label_indices
from affect_node.body.training.fitting import label_units, minimise
from affect_node.body.training.recipe import BodyRecipe

_BATCH = 256
_MOST_CLIPS = 3000
_LEAST_SPREAD = 0.02  # metres
_NOISE = 0.3  # in standard deviations
_DONORS, _DONOR_CHOICE = 16, 4  # for each clip, each from that many nearest with some label


def fit_generator(clips: Sequence[Clip], config: BodyConfig, recipe: BodyRecipe) -> Generator:
    torch.manual_seed(recipe.seed)
    rng = np.random.default_rng(recipe.seed)
    clips = [clips[index] for index in rng.permutation(len(clips))[:_MOST_CLIPS]]
    poses = poses_of([clip.motion() for clip in clips])
    tracks = [torch.from_numpy(person) for it in poses for person in it.values.swapaxes(0, 1)]
    labels = torch.from_numpy(label_indices(clips, config).repeat(config.features.people, axis=0))
    units = label_units(labels, config.classes)

    generator = Generator(config)
    generator.mean, generator.spread = mean_and_spread(torch.cat(tracks), _LEAST_SPREAD)
    tracks = [generator.standardise(track) for track in tracks]
    postures, swings = map(torch.stack, zip(*map(posture_and_swing, tracks), strict=True))
    donors = _donors(torch.cat([postures, swings], dim=-1), labels)
    frames, lengths = torch.cat(tracks), torch.tensor([len(track) for track in tracks])
    starts = lengths.cumsum(0) - lengths
    pool = torch.from_numpy(choose_clips(labels.numpy(), 10 * _MOST_CLIPS, rng))

    def loss() -> Tensor:
        own = pool[torch.randint(len(pool), (_BATCH,))]
        times = (torch.rand(_BATCH) * lengths[own]).long() - torch.tensor([0, *LAGS])[:, None]
        window = frames[starts[own] + times.clamp(min=0)]  # (1 + lags, batch, width)
        visible, history = _units(window, swings[own])
        if recipe.paper:
            return layer_contrastive_loss(generator.layer, visible, history, units[own])
        donor = donors[own, torch.randint(_DONORS, (_BATCH,))]
        disguised = postures[donor] + (window - postures[own]) * (swings[donor] - swings[own]).exp()
        shown = (part + _NOISE * torch.randn_like(part) for part in (disguised, swings[donor]))
        errors = generator.expected(*_units(*shown), units[own]) - visible
        return (errors.square() * ~window[0].isnan().repeat(1, 2)).mean()

    steps = 5 * min(recipe.steps_for(config), 600)
    minimise(loss, generator, steps, rate=1e-3 if recipe.paper else 1e-2, decay=0.01)
    return generator


def _units(window: Tensor, swing: Tensor) -> tuple[Tensor, Tensor]:
    """The visible units and the history."""
    now, *past = window.nan_to_num()
    return torch.cat([now, swing], dim=-1), torch.cat(past, dim=-1)


def _donors(summaries: Tensor, labels: Tensor) -> Tensor:
    """For each track, similar tracks that have a randomly drawn label, (tracks, _DONORS)."""
    distances = torch.cdist(summaries, summaries)
    donors = []
    for turn in range(_DONORS):
        task = labels[:, turn % labels.shape[1]]
        lacks_label = task[torch.randperm(len(task)), None] != task
        choice = min(_DONOR_CHOICE, len(task))
        nearest = (distances + 1e3 * lacks_label).topk(choice, largest=False).indices
        donors.append(nearest.gather(1, torch.randint(choice, (len(task), 1))))
    return torch.cat(donors, dim=1)
