"""An ensemble whose trunk and category stage start as dlib's face ResNet (King, 2017; CC0)."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn

from affect_node.face.config import PRESETS, TaskConfig
from affect_node.face.network import FaceEnsemble, Residual

# dlib's first four levels. Its faces are twice as large, and its first convolution halves them.
CONFIG = PRESETS["robot"].model_copy(
    update={
        "trunk": (
            *("entry 32", "pool", "residual", "residual", "residual"),
            *("residual 64", "residual", "residual", "residual"),
            *("residual 128", "residual", "residual"),
        ),
        "tasks": PRESETS["robot"].tasks
        | {
            "category": TaskConfig(
                stage=("residual 256", "residual"), branch_width=128, branch_kernel=1
            )
        },
    }
)
_INPUT_SPREAD = 0.2  # of dlib's pixels, where ours have a spread of 1
_KERNEL_SPREAD = 0.04


@torch.no_grad()
def from_dlib(recognition_model: Path, faces: np.ndarray) -> FaceEnsemble:
    """Each batch normalisation is set so that, on these faces, it changes nothing."""
    torch.manual_seed(0)
    network = FaceEnsemble(CONFIG).eval()
    layers = _convolutions(recognition_model)
    kernel, bias = next(layers)
    entry, pool, *blocks = *network.trunk, *network.stages["category"]
    features = torch.from_numpy(faces).float()[:, None]
    features = (features - features.mean((2, 3), True)) / features.std((2, 3), keepdim=True)
    features = pool(_take(entry, _for_small_grey_faces(kernel), bias, features).relu())
    for block in blocks:
        hidden = _take(block.change[:2], *next(layers), features).relu()
        _take(block.change[3:], *next(layers), hidden)
        _average_in_shortcut(block)
        features = block(features)
    return network


def _convolutions(path: Path) -> Iterator[tuple[Tensor, Tensor]]:
    graph = onnx.load(path).graph
    constants = {one.name: torch.tensor(to_array(one)) for one in graph.initializer}
    makers = {node.output[0]: node for node in graph.node}
    for node in graph.node:
        if node.op_type == "Conv":
            levels, steps = (constants[name] for name in makers[node.input[1]].input)
            yield levels * steps[:, None, None, None], constants[node.input[2]]


def _for_small_grey_faces(kernel: Tensor) -> Tensor:
    """A colour 7x7 kernel, as the grey 5x5 one that does the same to a face of half the size."""
    places = torch.arange(-3, 4) / 2
    shares = (1 - (torch.arange(-2, 3)[:, None] - places).abs()).clamp(min=0)
    return _INPUT_SPREAD * shares @ kernel.sum(dim=1, keepdim=True) @ shares.T


def _take(layers: nn.Sequential, kernel: Tensor, bias: Tensor, features: Tensor) -> Tensor:
    """Make a convolution and its normalisation do what dlib's layer does, and run them."""
    convolution, normalisation = layers[0], layers[1]
    # One size for all kernels, so that one learning rate suits them all.
    scale = kernel.square().mean(dim=(1, 2, 3)).sqrt().clamp(min=1e-8) / _KERNEL_SPREAD
    convolution.weight.copy_(kernel / scale[:, None, None, None])
    variance, mean = torch.var_mean(convolution(features), dim=(0, 2, 3))
    normalisation.running_mean.copy_(mean)
    normalisation.running_var.copy_(variance)
    normalisation.weight.copy_(scale * (variance + normalisation.eps).sqrt())
    normalisation.bias.copy_(bias + scale * mean)
    return normalisation(convolution(features))


def _average_in_shortcut(block: Residual) -> None:
    """Where dlib halves a map, its shortcut averages 2x2 places and pads the channels."""
    if isinstance(block.shortcut, nn.Conv2d):
        channels = torch.arange(block.shortcut.in_channels)
        block.shortcut.weight.zero_()[channels, channels, :2, :2] = 0.25
