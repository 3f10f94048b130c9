"""The ensemble of Siqueira's paper: a shared trunk, a stage a task, and branches on each stage."""

import torch
from torch import Tensor, nn

from affect_node.categories import CATEGORIES
from affect_node.errors import AffectError
from affect_node.face.circumplex import BINS
from affect_node.face.config import FaceConfig, TaskConfig
from affect_node.face.winograd import Convolution3x3

_CONVOLUTIONS = {"entry": (5, 1), "stem": (5, 2), "conv": (3, 1), "down": (3, 2)}  # kernel, stride


def convolution(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        Convolution3x3(inputs, outputs)
        if (kernel, stride) == (3, 1)
        else nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    """ResNet's basic block. With a stride, its shortcut is a convolution too."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.change = convolution(inputs, outputs, stride=stride) + convolution(outputs, outputs)
        del self.change[-1]  # the last ReLU comes after the sum
        self.shortcut: nn.Module = nn.Identity()
        if stride > 1:
            self.shortcut = nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        return (self.shortcut(features) + self.change(features)).relu_()


def stack(layers: tuple[str, ...], width: int) -> tuple[nn.Sequential, int]:
    """Build layers such as "conv 64", "pool", "residual", and "residual 64", which also halves the
    map. Also returns the final width."""
    built = nn.Sequential()
    for layer in layers:
        match layer.split():
            case ["pool"]:
                built.append(nn.MaxPool2d(2))
            case ["residual"]:
                built.append(Residual(width, width))
            case ["residual", outputs]:
                built.append(Residual(width, int(outputs), stride=2))
                width = int(outputs)
            case [kind, outputs] if kind in _CONVOLUTIONS:
                built.append(convolution(width, int(outputs), *_CONVOLUTIONS[kind]))
                width = int(outputs)
            case _:
                raise AffectError(f"the face model has an unknown layer, {layer!r}")
    return built, width


class Branches(nn.Module):
    """Independent branches, each a convolution, a global average and an output layer.

    They share no weight, but lie side by side in the same tensors and so run as one.
    """

    def __init__(self, inputs: int, config: TaskConfig, count: int, classes: int) -> None:
        super().__init__()
        self.count = count
        self.hidden = convolution(inputs, count * config.branch_width, config.branch_kernel)
        self.dropout = nn.Dropout(0.1)
        self.output = nn.Conv2d(count * config.branch_width, count * classes, 1, groups=count)

    def forward(self, features: Tensor) -> Tensor:
        """(n, inputs, height, width) to logits (n, branches, classes)."""
        pooled = self.hidden(features).mean(dim=(2, 3), keepdim=True)
        logits = self.output(self.dropout(pooled))
        return logits.reshape(-1, self.count, self.output.out_channels // self.count).float()


class FaceEnsemble(nn.Module):
    temperature: Tensor
    category_bias: Tensor

    def __init__(self, config: FaceConfig) -> None:
        super().__init__()
        self.config = config
        self.trunk, width = stack(config.trunk, 1)
        self.stages, self.branches = nn.ModuleDict(), nn.ModuleDict()
        for task, task_config in config.tasks.items():
            self.stages[task], stage_width = stack(task_config.stage, width)
            classes = len(CATEGORIES) if task == "category" else len(BINS)
            self.branches[task] = Branches(stage_width, task_config, config.branches, classes)
        # Not in the paper: a robot also sees hands, lamps and blurs, and must be able to say so.
        self.readable = nn.Linear(width, 1)
        self.register_buffer("temperature", torch.ones(()))
        self.register_buffer("category_bias", torch.zeros(len(CATEGORIES)))
        if not config.departures:
            _make_plain(self)

    def forward(self, faces: Tensor) -> dict[str, Tensor]:
        """Grey faces (n, size, size), 0..255, to each task's logits, and `readable` (n,)."""
        shared = self.shared_features(faces)
        logits = {task: self.branches[task](stage(shared)) for task, stage in self.stages.items()}
        return logits | {"readable": self.readability(shared)}

    def shared_features(self, faces: Tensor) -> Tensor:
        return self.trunk(_standardise(faces) if self.config.departures else faces[:, None] / 255)

    def readability(self, shared: Tensor) -> Tensor:
        return self.readable(shared.mean(dim=(2, 3)))[:, 0].float()

    def calibrated(self, category_logits: Tensor) -> Tensor:
        """Each branch's probabilities, (n, branches, 8)."""
        return ((category_logits + self.category_bias) / self.temperature).softmax(dim=-1)


def _make_plain(network: nn.Module) -> None:
    """The paper's layers have biases, and neither batch normalisation nor dropout."""
    for parent in list(network.modules()):
        for name, layer in list(parent.named_children()):
            if isinstance(layer, nn.BatchNorm2d | nn.Dropout):
                setattr(parent, name, nn.Identity())
            elif isinstance(layer, nn.Conv2d) and layer.bias is None:
                shape = layer.in_channels, layer.out_channels, layer.kernel_size[0]
                setattr(parent, name, nn.Conv2d(*shape, layer.stride[0], layer.kernel_size[0] // 2))


def _standardise(faces: Tensor) -> Tensor:
    """Remove exposure and contrast. The floor keeps a blank picture's noise from growing."""
    centred = faces.float() - faces.float().mean(dim=(1, 2), keepdim=True)
    variance = (centred * centred).mean(dim=(1, 2), keepdim=True)
    return (centred / (variance + 4).sqrt()).unsqueeze(1)
