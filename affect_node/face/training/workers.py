"""Where training runs: which device, and which of torchrun's processes this is."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, distributed, nn
from torch.utils.data import DataLoader, Dataset


@dataclass(frozen=True)
class Workers:
    device: torch.device
    rank: int = 0
    count: int = 1

    @classmethod
    def alone(cls) -> "Workers":
        return cls(torch.device("cuda" if torch.cuda.is_available() else "cpu"))

    @property
    def leads(self) -> bool:
        """Only the leader reports progress and writes files."""
        return self.rank == 0

    def share(self, network: nn.Module) -> nn.Module:
        return nn.parallel.DistributedDataParallel(network) if self.count > 1 else network

    def part_of(self, batch: np.ndarray) -> np.ndarray:
        """This process's rows. The batch repeats, if need be, until it divides evenly."""
        return np.resize(batch, (-(-len(batch) // self.count), self.count))[:, self.rank]

    def load(self, batches: Dataset) -> DataLoader:
        """A GPU needs all the spare cores to prepare its batches. A CPU has none."""
        on_gpu = self.device.type == "cuda"
        spare = len(os.sched_getaffinity(0)) // self.count - 1 if on_gpu else 0
        return DataLoader(batches, batch_size=None, num_workers=max(0, spare), pin_memory=on_gpu)

    def tensor(self, array: np.ndarray | Tensor) -> Tensor:
        return torch.as_tensor(array).to(self.device, non_blocking=True)


def mixed_precision(device: str = "cpu") -> torch.autocast:
    """bfloat16 halves the time where the hardware has it, and multiplies it elsewhere."""
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = _processor_has_bfloat16()
    return torch.autocast(device, torch.bfloat16, enabled=native)


@cache
def _processor_has_bfloat16() -> bool:
    description = Path("/proc/cpuinfo")
    return description.exists() and "avx512_bf16" in description.read_text()


@contextmanager
def join_workers() -> Iterator[Workers]:
    if not distributed.is_torchelastic_launched():
        yield Workers.alone()
        return
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", distributed.get_node_local_rank(fallback_rank=0))
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Workers(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
