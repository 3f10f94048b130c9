"""Layers stacked into any of the paper's classifiers.

There is a layer for each modality. Several modalities are joined by a fusion layer (section 3.5),
and the Deep variants put a layer for each task on top (figure 5).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from affect_node.body.config import BodyConfig
from affect_node.body.crbm.layer import Layer
from affect_node.body.features.encoder import Encoder

# In standard deviations. A mistracked joint or an unseen action must not outvote the other inputs.
_SQUASH, _FARTHEST = 1.5, 4.0
_LEAST_SPREAD = 0.003  # keeps a value that never varied in training from blowing up later


@dataclass(frozen=True)
class Given:
    """What one layer is conditioned on. Tensors are (clips, frames, units)."""

    layer: Layer
    visible: Tensor
    history: Tensor
    present: Tensor  # 1 or 0, in one unit
    label_units: slice  # which of the network's label units this layer has


class Network(nn.Module):
    mean: Tensor
    spread: Tensor
    temperature: Tensor
    usual_novelty: Tensor

    def __init__(self, config: BodyConfig) -> None:
        super().__init__()
        self.config = config
        self.layout = layout = Encoder.layout(config.features)
        self.classes = classes = config.classes
        hidden, visible = config.hidden, layout.visible_channels
        self.modalities = nn.ModuleList(
            Layer(width * visible, hidden, width * (layout.channels - visible), classes)
            for width in layout.modality_widths
        )
        self.fusion = None
        if len(self.modalities) > 1:
            hidden *= len(self.modalities)
            self.fusion = Layer(hidden, hidden, hidden * config.fusion_history, classes, True)
        self.task_layers = nn.ModuleList(
            Layer(hidden, config.hidden, 0, [count], True) for count in classes if config.deep
        )
        self.register_buffer("mean", torch.zeros(layout.shape))
        self.register_buffer("spread", torch.ones(layout.shape))
        self.register_buffer("temperature", torch.ones(sum(classes)))
        self.register_buffer("usual_novelty", torch.ones(()))

    def fit_scale(self, inputs: Tensor) -> None:
        """Gaussian visible units have unit variance (equation 2), so inputs are standardised."""
        self.mean, self.spread = mean_and_spread(inputs.flatten(0, 1), _LEAST_SPREAD)

    def standardise(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Inputs with zero for the unknown, and which modalities are there (clips, frames, M)."""
        known = ~inputs.isnan()
        scaled = torch.where(known, (inputs - self.mean) / self.spread, 0.0)
        shares = known[..., 0].float().split(list(self.layout.modality_widths), dim=-1)
        present = torch.stack([share.mean(dim=-1) > 0.25 for share in shares], dim=-1)
        return _SQUASH * torch.tanh(scaled / _SQUASH), present.float()

    def climb(self, inputs: Tensor, present: Tensor, activate: Callable[[Given], Tensor]) -> None:
        """The bottom-up pass of figure 4. `activate` gives each layer's hidden units in turn."""
        split, every_task = self.layout.visible_channels, slice(None)
        hiddens = []
        for layer, values, there in zip(
            self.modalities.children(),
            inputs.split(list(self.layout.modality_widths), dim=-2),
            present.split(1, dim=-1),
            strict=True,
        ):
            assert isinstance(layer, Layer)
            visible, history = values[..., :split].flatten(2), values[..., split:].flatten(2)
            hiddens.append(activate(Given(layer, visible, history, there, every_task)) * there)
        shared, anyone = torch.cat(hiddens, dim=-1), present.amax(dim=-1, keepdim=True)
        if self.fusion:
            history = _past(shared.detach(), self.config.fusion_history)
            shared = activate(Given(self.fusion, shared, history, anyone, every_task))
        for task, layer in enumerate(self.task_layers.children()):
            assert isinstance(layer, Layer)
            units = slice(sum(self.classes[:task]), sum(self.classes[: task + 1]))
            activate(Given(layer, shared, _past(shared, 0), anyone, units))

    def opinions(self, inputs: Tensor, present: Tensor) -> list[Tensor]:
        """Label logits (clips, frames, labels) from each layer, bottom first.

        The layers of the tasks count as one.
        """
        logits = []

        def activate(given: Given) -> Tensor:
            drive = given.layer.drive(given.visible, given.history)
            if self.config.inference == "bottom-up":
                logits.append(given.layer.label_logits(drive.sigmoid()) * given.present)
            else:
                logits.append(given.layer.label_evidence(drive) * given.present)
            return drive.sigmoid()

        self.climb(inputs, present, activate)
        if count := len(self.task_layers):
            logits[-count:] = [torch.cat(logits[-count:], dim=-1)]
        return logits

    def verdict(self, opinions: list[Tensor]) -> Tensor:
        """The paper reads the top layer. Free energies add up over layers, as in equation 16."""
        return opinions[-1] if self.config.inference == "bottom-up" else reduce(torch.add, opinions)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Take the encoder's (clips, frames, values, channels), and answer for every frame.

        Returns the labels' logits, whether a body was there, and its novelty: above 1, the frame
        is further from the training mean than nearly all of the training examples.
        """
        scaled, present = self.standardise(inputs)
        logits = self.verdict(self.opinions(scaled, present)) / self.temperature
        known = ~inputs.isnan()
        squares = torch.where(known, (inputs - self.mean) / self.spread, 0.0).square()
        distance = squares.clamp(max=_FARTHEST**2).sum(dim=(-2, -1))
        novelty = distance / known.float().sum(dim=(-2, -1)).clamp(min=1) / self.usual_novelty
        return logits, present.amax(dim=-1), novelty


def mean_and_spread(frames: Tensor, least_spread: float) -> tuple[Tensor, Tensor]:
    """Over the first axis, passing over NaN."""
    mean = frames.nanmean(dim=0).nan_to_num()
    variance = (frames - mean).square().nanmean(dim=0).nan_to_num()
    return mean, variance.sqrt().clamp(min=least_spread)


def _past(units: Tensor, frames: int) -> Tensor:
    """(clips, T, n) to each frame's predecessors, (clips, T, frames * n), zero before the start."""
    lagged = [pad(units, (0, 0, lag, 0))[:, :-lag] for lag in range(1, frames + 1)]
    return torch.cat([units[..., :0], *lagged], dim=-1)
