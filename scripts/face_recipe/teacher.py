"""A teacher: a large pretrained network, fine-tuned on the labelled faces."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, interpolate
from torch.utils.data import Dataset
from transformers import Dinov2Model, PreTrainedModel, SiglipVisionModel

from affect_node.categories import CATEGORIES
from affect_node.face.datasets.faces import FaceSet
from affect_node.face.degrade import DEGRADATIONS
from affect_node.face.training.augment import reframed
from affect_node.face.training.checkpoint import Checkpoint
from affect_node.face.training.workers import Workers, mixed_precision
from affect_node.face.turning import turned
from affect_node.support.files import write_atomically
from affect_node.support.progress import note

_BATCH, _STEPS_A_CHECKPOINT = 128, 500
_RATE_DECAY = 0.86  # with each block before the last
_WARM_UP_SHARE, _TURNED_SHARE, _DEGRADED_SHARE, _ERASED_SHARE = 0.05, 0.25, 0.15, 0.3


@dataclass(frozen=True)
class Pretrained:
    name: str  # on Hugging Face
    kind: type[PreTrainedModel]
    side: int  # to which a face is enlarged
    mean: float  # of the pixels, from 0 to 1
    spread: float
    rate: float


PRETRAINED = {
    "dinov2": Pretrained("facebook/dinov2-base", Dinov2Model, 168, 0.45, 0.225, 6e-5),
    "siglip": Pretrained("google/siglip-base-patch16-224", SiglipVisionModel, 224, 0.5, 0.5, 1e-4),
}


class Teacher(nn.Module):
    def __init__(self, start: Pretrained) -> None:
        super().__init__()
        self.start = start
        self.backbone = start.kind.from_pretrained(start.name, dtype=torch.float32)
        self.head = nn.Linear(2 * self.backbone.config.hidden_size, len(CATEGORIES))
        nn.init.zeros_(self.head.weight)

    def forward(self, faces: Tensor) -> tuple[Tensor, Tensor]:
        """Grey faces (n, size, size), 0..255, to logits (n, 8) and the features behind them."""
        enlarged = interpolate(faces[:, None].float(), self.start.side, mode="bicubic")
        pixels = (enlarged / 255 - self.start.mean) / self.start.spread
        output = self.backbone(pixel_values=pixels.expand(-1, 3, -1, -1))
        features = torch.cat([output.pooler_output, output.last_hidden_state.mean(dim=1)], dim=1)
        return self.head(features).float(), features.float()

    @classmethod
    def load(cls, start: Pretrained, path: Path) -> "Teacher":
        teacher = cls(start)
        teacher.load_state_dict(load_file(path))
        return teacher.to(Workers.alone().device).eval()

    @torch.inference_mode()
    def read(self, images: np.ndarray) -> tuple[Tensor, Tensor]:
        """Probabilities and features, on the teacher's device."""
        workers = Workers.alone()
        with mixed_precision(workers.device.type):
            parts = [self(workers.tensor(part)) for part in torch.tensor(images).split(512)]
        logits, features = map(torch.cat, zip(*parts, strict=True))
        return logits.softmax(dim=1), features


@dataclass(frozen=True)
class _Batches(Dataset):
    """Only lightly changed, since a teacher reads clean faces."""

    faces: FaceSet
    rows: list[np.ndarray]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        rows, rng = self.rows[number], np.random.default_rng(self.rows[number])
        views = [_varied(self.faces.images[row], rng) for row in rows]
        return np.array(views), self.faces.votes[rows]


def fine_tune(start: Pretrained, faces: FaceSet, shown: int, path: Path) -> None:
    """Show the teacher this many faces, resuming from its checkpoint, and save it at `path`."""
    workers = Workers.alone()
    torch.manual_seed(0)
    teacher = Teacher(start).to(workers.device)
    optimizer = _optimizer(teacher)
    full_rates = [group["lr"] for group in optimizer.param_groups]
    checkpoint = Checkpoint(path.with_suffix(".checkpoint"), str(shown), teacher, [optimizer])
    rows, held_out = faces.split_for_tuning()
    batches = _drawn(rows[faces.votes[rows].any(axis=1)], faces.frequencies, shown, path.stem)
    first = checkpoint.restore()
    teacher.train()
    for step, (views, votes) in enumerate(workers.load(_Batches(faces, batches[first:])), first):
        progress = (step + 0.5) / len(batches)
        for group, rate in zip(optimizer.param_groups, full_rates, strict=True):
            group["lr"] = rate * min(progress / _WARM_UP_SHARE, 1 - progress)
        with mixed_precision(workers.device.type):
            logits, _ = teacher(workers.tensor(views))
        cross_entropy(logits, workers.tensor(votes)).backward()
        nn.utils.clip_grad_norm_(teacher.parameters(), 3.0)
        optimizer.step()
        optimizer.zero_grad()
        if (step + 1) % _STEPS_A_CHECKPOINT == 0:
            checkpoint.save(step + 1)
            said = teacher.eval().read(faces.images[held_out])[0].argmax(dim=1).cpu().numpy()
            accuracy = np.mean(said == faces.categories[held_out])
            note(f"{path.stem}, step {step + 1}/{len(batches)}: {accuracy:.1%} on held-out faces")
            teacher.train()
    write_atomically(path, save(teacher.cpu().state_dict()))
    checkpoint.path.unlink(missing_ok=True)


def _drawn(rows: np.ndarray, frequencies: np.ndarray, shown: int, seed: str) -> list[np.ndarray]:
    """Systematic sampling shows each face as often as its frequency says."""
    ends = frequencies[rows].cumsum()
    drawn = rows[ends.searchsorted((np.arange(shown) + 0.5) * ends[-1] / shown)]
    shuffled = np.random.default_rng(list(seed.encode())).permutation(drawn)
    return np.array_split(shuffled, -(-shown // _BATCH))


def _varied(face: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    view = reframed(turned(face, rng) if rng.random() < _TURNED_SHARE else face, rng)
    if rng.random() < _ERASED_SHARE:
        top, left = rng.integers(0, len(view) - 8, 2)
        view[top : top + rng.integers(6, 16), left : left + rng.integers(6, 16)] = rng.integers(256)
    if rng.random() < _DEGRADED_SHARE:
        view = rng.choice(list(DEGRADATIONS.values()))(view, 0.6 * rng.random(), rng)
    return view


def _optimizer(teacher: Teacher) -> torch.optim.Optimizer:
    """Earlier blocks learn more slowly."""
    blocks, groups = teacher.backbone.config.num_hidden_layers, {}
    for name, parameter in teacher.named_parameters():
        block = re.search(r"\.layers?\.(\d+)\.", name)
        depth = blocks - int(block[1]) if block else (blocks + 1) * ("embeddings" in name)
        groups.setdefault(depth, []).append(parameter)
    rates = {depth: teacher.start.rate * _RATE_DECAY**depth for depth in groups}
    return torch.optim.AdamW(
        [{"params": groups[depth], "lr": rates[depth]} for depth in groups], weight_decay=0.05
    )
