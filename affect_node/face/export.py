"""Model folders: the torch network, saved and loaded, and the ONNX copy that is served."""

import io
import warnings
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from affect_node.errors import AffectError
from affect_node.face.circumplex import BINS
from affect_node.face.config import CONFIG_FILE, ONNX_FILE, WEIGHTS_FILE, FaceConfig
from affect_node.face.network import FaceEnsemble
from affect_node.face.quantising import quantised
from affect_node.support.files import write_atomically


class _Served(nn.Module):
    """Category probabilities for each branch, the ensemble's mean ratings, and `readable`."""

    def __init__(self, network: FaceEnsemble) -> None:
        super().__init__()
        self.network = network

    def forward(self, faces: Tensor) -> tuple[Tensor, ...]:
        return tuple(self._answer(name, logits) for name, logits in self.network(faces).items())

    def _answer(self, name: str, logits: Tensor) -> Tensor:
        if name == "category":
            return self.network.calibrated(logits)
        if name == "readable":
            return logits.sigmoid()
        return (logits.softmax(dim=-1).mean(dim=1) * torch.from_numpy(BINS)).sum(dim=-1)


def save_network(network: FaceEnsemble, folder: Path) -> None:
    """Write a model folder. Kernels are stored at half precision."""
    stored = {
        name: (tensor.half() if tensor.ndim > 1 else tensor).contiguous().cpu()
        for name, tensor in network.state_dict().items()
    }
    rounded = FaceEnsemble(network.config)
    rounded.load_state_dict(stored)
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / WEIGHTS_FILE, save(stored))
    served = _to_onnx(rounded)
    if network.config.departures:  # quantising relies on batch normalisation
        served = quantised(served, network.config.size)
    write_atomically(folder / ONNX_FILE, served)
    write_atomically(folder / CONFIG_FILE, network.config.model_dump_json(indent=2).encode())


def load_network(folder: Path) -> FaceEnsemble:
    network = FaceEnsemble(FaceConfig.read(folder))
    try:
        network.load_state_dict(load_file(folder / WEIGHTS_FILE))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise AffectError(f"{folder / WEIGHTS_FILE} is missing or damaged: restore it") from error
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    return network.eval()


def _to_onnx(network: FaceEnsemble) -> bytes:
    outputs = [*network.config.tasks, "readable"]
    buffer = io.BytesIO()
    # The tracing exporter is deprecated, but needs no further library and a tenth of the time.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _Served(network).eval(),
            (torch.zeros(1, network.config.size, network.config.size, dtype=torch.uint8),),
            buffer,  # type: ignore[arg-type]
            input_names=["faces"],
            output_names=outputs,
            dynamic_axes={name: {0: "n"} for name in ["faces", *outputs]},
            opset_version=17,
            dynamo=False,
        )
    return buffer.getvalue()
