"""dlib's face ResNet (King, 2017), from dlib's own file format to ONNX.

The network is a ResNet-34 (He et al., 2016) with 29 convolutions and half the filters. The file's
checksum is known, so only its parameter tensors are read: the layers' order is written here.
"""

import itertools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from affect_node.residents.chip import CHIP_SIZE
from affect_node.residents.distance import DIMENSIONS

_LEVELS = (32, 3), (64, 4), (128, 3), (256, 3), (256, 1)  # filters and blocks
_MEAN_RGB = 122.782, 117.001, 104.298


def to_onnx(dlib_file: bytes) -> bytes:
    """`chips` (n, 3, 150, 150), RGB from 0 to 255, to `embeddings` (n, 128)."""
    graph = _Graph(_parameters(dlib_file))
    mean = graph.constant(np.array(_MEAN_RGB, np.float32).reshape(3, 1, 1))
    x = graph.add("Div", graph.add("Sub", "chips", mean), graph.constant(np.float32(256)))
    x = graph.add("Relu", graph.convolve(x, 32, kernel=7, stride=2))
    x = graph.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2])
    channels, side = 32, 35
    for level, (filters, blocks) in enumerate(_LEVELS):
        for block in range(blocks):
            halves = level > 0 and block == 0
            y = graph.add("Relu", graph.convolve(x, filters, stride=2 if halves else 1))
            y = graph.convolve(y, filters)
            if halves:  # dlib adds tensors of unlike shapes as if both were padded with zeros
                x = graph.add("AveragePool", x, kernel_shape=[2, 2], strides=[2, 2])
                x, y = graph.pad(x, filters - channels, 0), graph.pad(y, 0, 1 - side % 2)
                channels, side = filters, side // 2
            x = graph.add("Relu", graph.add("Add", x, y))
    x = graph.add("Flatten", graph.add("GlobalAveragePool", x))
    projection = graph.constant(next(graph.parameters).reshape(channels, DIMENSIONS))
    return graph.serialised(graph.add("MatMul", x, projection))


class _Graph:
    def __init__(self, parameters: Iterator[np.ndarray]) -> None:
        self.parameters = parameters
        self._nodes: list = []
        self._constants: list = []
        self._names = map(str, itertools.count())

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = next(self._names)
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def constant(self, value: np.ndarray | np.generic) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), next(self._names)))
        return self._constants[-1].name

    def pad(self, x: str, channels: int, pixels: int) -> str:
        return self.add("Pad", x, self.constant(np.array([0] * 5 + [channels, pixels, pixels])))

    def convolve(self, x: str, filters: int, kernel: int = 3, stride: int = 1) -> str:
        """With the batch normalisation that follows it folded in."""
        weights, biases = np.split(next(self.parameters), [-filters])
        gains, shifts = next(self.parameters).reshape(2, filters)
        weights = (weights.reshape(filters, -1) * gains[:, None]).reshape(
            filters, -1, kernel, kernel
        )
        inputs = x, self._in_bytes(weights), self.constant(biases * gains + shifts)
        return self.add("Conv", *inputs, strides=[stride] * 2, pads=[int(stride == 1)] * 4)

    def serialised(self, output: str) -> bytes:
        self._nodes.append(helper.make_node("Identity", [output], ["embeddings"]))
        describe, side = helper.make_tensor_value_info, CHIP_SIZE
        inputs = [describe("chips", TensorProto.FLOAT, ["n", 3, side, side])]
        outputs = [describe("embeddings", TensorProto.FLOAT, ["n", DIMENSIONS])]
        graph = helper.make_graph(self._nodes, "dlib face ResNet", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 13)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=7).SerializeToString()

    def _in_bytes(self, weights: np.ndarray) -> str:
        """Weights stay at 8 bits until a layer runs, which saves three quarters of the memory."""
        steps = np.maximum(abs(weights).max(axis=(1, 2, 3)) / 127, np.float32(1e-12))
        levels = (weights / steps[:, None, None, None]).round().astype(np.int8)
        return self.add("DequantizeLinear", self.constant(levels), self.constant(steps), axis=0)


def _parameters(content: bytes) -> Iterator[np.ndarray]:
    """Each layer's name is followed by integers, the last four being its tensor's shape."""
    for layer in re.finditer(rb"con_4|affine_|fc_2", content):
        offset, integers = layer.end(), []
        for _ in range(7 if layer[0] == b"fc_2" else 5):
            end = offset + 1 + content[offset]  # an integer is its length, then its bytes
            integers.append(int.from_bytes(content[offset + 1 : end], "little"))
            offset = end
        yield np.frombuffer(content, "<f4", np.prod(integers[-4:]), offset)
