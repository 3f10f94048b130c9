"""A training run's state between epochs, in one safetensors file."""

import json
import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.optim import Optimizer

from affect_node.errors import AffectError
from affect_node.face.config import CONFIG_FILE, MODEL_FILES
from affect_node.support.files import write_atomically

CHECKPOINT_FILE, LOSSES_FILE = "checkpoint.safetensors", "losses.csv"


def check_free(folder: Path) -> None:
    """Refuse a folder in which training would overwrite anything but its own unfinished work."""
    if folder.exists() and not folder.is_dir():
        raise AffectError(f"{folder} is a file: name a folder for the model")
    if (folder / CONFIG_FILE).exists():
        raise AffectError(f"{folder} already holds a model: choose another folder, or delete it")
    if (folder / CHECKPOINT_FILE).exists():
        _metadata(folder / CHECKPOINT_FILE)
    elif taken := [name for name in (*MODEL_FILES, LOSSES_FILE) if os.path.lexists(folder / name)]:
        raise AffectError(f"{folder} already holds a {taken[0]}: choose another folder")


def _metadata(path: Path) -> dict[str, str]:
    try:
        metadata = safe_open(path, "pt").metadata() or {}
    except SafetensorError:
        metadata = {}
    if not {"run", "epochs"} <= set(metadata):
        raise AffectError(f"{path} is damaged, or not from this command: choose another folder")
    return metadata


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run: str  # describes the data and options, so that only the same run resumes
    network: nn.Module
    optimizers: list[Optimizer]
    losses: list[dict[str, float]] = field(default_factory=list)  # of each finished epoch

    def save(self, epochs_done: int) -> None:
        tensors = {f"network/{name}": value for name, value in self.network.state_dict().items()}
        for number, optimizer in enumerate(self.optimizers):
            for parameter, state in optimizer.state_dict()["state"].items():
                tensors |= {f"{number}/{parameter}/{name}": state[name] for name in state}
        tensors = {name: tensor.contiguous() for name, tensor in tensors.items()}
        metadata = {"run": self.run, "epochs": str(epochs_done), "losses": json.dumps(self.losses)}
        write_atomically(self.path, save(tensors, metadata))

    def restore(self) -> int:
        """Load the saved state, if any, and return the number of finished epochs."""
        if not self.path.exists():
            return 0
        metadata = _metadata(self.path)
        if metadata["run"] != self.run:
            raise AffectError(
                f"{self.path} is from a run with other data or options: repeat that command to "
                "resume it, or delete the file"
            )
        weights: dict[str, Tensor] = {}
        states: list[dict[int, dict[str, Tensor]]] = [defaultdict(dict) for _ in self.optimizers]
        for key, tensor in load_file(self.path).items():
            match key.split("/"):
                case ["network", name]:
                    weights[name] = tensor
                case [number, parameter, name]:
                    states[int(number)][int(parameter)][name] = tensor
        self.network.load_state_dict(weights)
        for optimizer, state in zip(self.optimizers, states, strict=True):
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        self.losses[:] = json.loads(metadata.get("losses", "[]"))
        return int(metadata["epochs"])
