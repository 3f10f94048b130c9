"""The peers' networks, with random weights: their speed does not depend on what they learned."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import torch
from onnxruntime import InferenceSession
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static
from torch import Tensor, nn

from affect_node.support.inference import open_session

# Expansion, width, repeats, stride and kernel of each stage (Tan and Le, 2019, table 1).
_B0_STAGES = (
    (1, 16, 1, 1, 3),
    (6, 24, 2, 2, 3),
    (6, 40, 2, 2, 5),
    (6, 80, 3, 2, 3),
    (6, 112, 3, 1, 5),
    (6, 192, 4, 2, 5),
    (6, 320, 1, 1, 3),
)


def _layer(inputs: int, outputs: int, kernel: int, stride: int = 1, groups: int = 1) -> nn.Module:
    """With a bias in place of normalisation, as an exporter would fold it."""
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups)
    return nn.Sequential(convolution, nn.SiLU())


class _InvertedResidual(nn.Module):
    def __init__(self, inputs: int, outputs: int, expansion: int, stride: int, kernel: int) -> None:
        super().__init__()
        wide = inputs * expansion
        self.expand = nn.Sequential(
            _layer(inputs, wide, 1) if expansion > 1 else nn.Identity(),
            _layer(wide, wide, kernel, stride, groups=wide),
        )
        self.excite = nn.Sequential(
            nn.AdaptiveAvgPool2d(1),
            _layer(wide, inputs // 4, 1),
            nn.Conv2d(inputs // 4, wide, 1),
            nn.Sigmoid(),
        )
        self.project = nn.Conv2d(wide, outputs, 1)
        self.skips = stride == 1 and inputs == outputs

    def forward(self, features: Tensor) -> Tensor:
        wide = self.expand(features)
        change = self.project(wide * self.excite(wide))
        return features + change if self.skips else change


def export_efficientnet_b0(path: Path) -> None:
    """EmotiEffLib's network: `image` (1, 3, 224, 224) to eight categories, valence and arousal."""
    network, width = nn.Sequential(_layer(3, 32, 3, 2)), 32
    for expansion, outputs, repeats, stride, kernel in _B0_STAGES:
        for repeat in range(repeats):
            step = 1 if repeat else stride
            network.append(_InvertedResidual(width, outputs, expansion, step, kernel))
            width = outputs
    network.extend(
        [_layer(width, 1280, 1), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(1280, 10)]
    )
    _export(network, (3, 224, 224), path)


def export_vgg13(path: Path) -> None:
    """The ROS4HRI emotion node's network, from FER+ (Barsoum et al., 2016, figure 3)."""
    network, width = nn.Sequential(), 1
    for outputs, repeats in ((64, 2), (128, 2), (256, 3), (256, 3)):
        for _ in range(repeats):
            network.extend([nn.Conv2d(width, outputs, 3, padding=1), nn.ReLU()])
            width = outputs
        network.append(nn.MaxPool2d(2))
    network.extend([nn.Flatten(), nn.Linear(4096, 1024), nn.ReLU()])
    network.extend([nn.Linear(1024, 1024), nn.ReLU(), nn.Linear(1024, 8)])
    _export(network, (1, 64, 64), path)


def _export(network: nn.Module, shape: tuple[int, ...], path: Path) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        example = (torch.zeros(1, *shape),)
        torch.onnx.export(network.eval(), example, path, input_names=["image"], dynamo=False)


class _Noise(CalibrationDataReader):
    def __init__(self) -> None:
        self._batches = iter([{"image": np.random.default_rng(0).random((1, 3, 224, 224), "f4")}])

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._batches, None)


def peers() -> dict[str, Callable[[np.ndarray], object]]:
    """Each reads one BGR face crop on one thread, in the runtime that its own project uses."""
    with TemporaryDirectory() as folder:
        export_efficientnet_b0(Path(folder, "b0.onnx"))
        export_vgg13(Path(folder, "vgg.onnx"))
        quantize_static(
            Path(folder, "b0.onnx"),
            Path(folder, "int8.onnx"),
            _Noise(),
            per_channel=True,
            reduce_range=True,
            activation_type=QuantType.QUInt8,
        )
        b0, int8 = (open_session(Path(folder, name)) for name in ("b0.onnx", "int8.onnx"))
        vgg = cv2.dnn.readNet(f"{folder}/vgg.onnx")

    def run_b0(session: InferenceSession, crop: np.ndarray) -> object:
        image = cv2.dnn.blobFromImage(crop, 1 / 255, (224, 224), swapRB=True)
        return session.run(None, {"image": image})

    def run_vgg(crop: np.ndarray) -> object:
        vgg.setInput(cv2.dnn.blobFromImage(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY), 1, (64, 64)))
        return vgg.forward()

    return {
        "EfficientNet-B0": partial(run_b0, b0),
        "EfficientNet-B0, int8": partial(run_b0, int8),
        "VGG13": run_vgg,
    }
