"""The first teacher: DINOv2 (Oquab et al., 2023), fine-tuned on the labelled faces."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, interpolate
from transformers import Dinov2Model

from affect_node.categories import CATEGORIES
from affect_node.face.datasets.faces import FaceSet
from affect_node.face.training.augment import reframed
from affect_node.face.training.checkpoint import Checkpoint
from affect_node.face.training.workers import Workers, mixed_precision
from affect_node.face.turning import turned
from affect_node.support.files import write_atomically
from affect_node.support.progress import note

_PRETRAINED = "facebook/dinov2-small"
_SIDE = 112
_KEPT_PATCHES = 48  # of 64, while training: quicker, and it fights overfitting
_FROZEN_BLOCKS = 3
_RATE, _RATE_DECAY = 9e-5, 0.86  # the last block's, and its fall with each block before it
_BATCH, _STEPS_A_CHECKPOINT = 48, 100
_WARM_UP_SHARE, _TURNED_SHARE = 0.04, 0.25


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = Dinov2Model.from_pretrained(_PRETRAINED)
        self.head = nn.Linear(2 * self.backbone.config.hidden_size, len(CATEGORIES))
        nn.init.zeros_(self.head.weight)
        self.backbone.embeddings.requires_grad_(False)
        self.backbone.encoder.layer[:_FROZEN_BLOCKS].requires_grad_(False)

    def forward(self, faces: Tensor) -> Tensor:
        """Grey faces (n, size, size), 0..255, to logits (n, 8)."""
        enlarged = interpolate(faces[:, None].float(), _SIDE, mode="bicubic")
        pixels = ((enlarged / 255 - 0.45) / 0.225).expand(-1, 3, -1, -1)
        tokens = self.backbone.embeddings(pixels)
        if self.training:
            order = torch.rand(tokens.shape[:2], device=tokens.device)
            order[:, 0] = -1  # the class token always stays
            kept = order.argsort(dim=1)[:, : 1 + _KEPT_PATCHES]
            tokens = tokens.take_along_dim(kept[..., None], dim=1)
        tokens = self.backbone.layernorm(self.backbone.encoder(tokens).last_hidden_state)
        features = torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1)
        return self.head(features).float()


def fine_tune(faces: FaceSet, shown: int, path: Path) -> None:
    """Show the teacher this many faces, resuming from its checkpoint, and save it at `path`."""
    workers = Workers.alone()
    teacher = Teacher().to(workers.device).train()
    optimizer = _optimizer(teacher)
    full_rates = [group["lr"] for group in optimizer.param_groups]
    checkpoint = Checkpoint(path.with_suffix(".checkpoint"), str(shown), teacher, [optimizer])
    rows = faces.split_for_tuning()[0]
    rows = rows[faces.votes[rows].any(axis=1)]
    # Systematic sampling shows each face as often as its frequency says, without chance repeats.
    ends = faces.frequencies[rows].cumsum()
    drawn = rows[ends.searchsorted((np.arange(shown) + 0.5) * ends[-1] / shown)]
    batches = np.array_split(np.random.default_rng(0).permutation(drawn), shown // _BATCH)
    losses = []
    for step in range(checkpoint.restore(), len(batches)):
        rng = np.random.default_rng([0, step])
        torch.manual_seed(step)
        views = np.array([_varied(faces.images[row], rng) for row in batches[step]])
        progress = (step + 0.5) / len(batches)
        for group, rate in zip(optimizer.param_groups, full_rates, strict=True):
            group["lr"] = rate * min(progress / _WARM_UP_SHARE, 1 - progress)
        with mixed_precision(workers.device.type):
            logits = teacher(workers.tensor(views))
        loss = cross_entropy(logits, workers.tensor(faces.votes[batches[step]]))
        loss.backward()
        nn.utils.clip_grad_norm_(teacher.parameters(), 3.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if (step + 1) % _STEPS_A_CHECKPOINT == 0:
            checkpoint.save(step + 1)
            note(f"DINOv2, step {step + 1}/{len(batches)}: loss {np.mean(losses):.3f}")
            losses = []
    write_atomically(path, save(teacher.cpu().state_dict()))
    checkpoint.path.unlink(missing_ok=True)


@torch.inference_mode()
def read(images: np.ndarray, path: Path) -> np.ndarray:
    """The saved teacher's logits for clean faces."""
    workers = Workers.alone()
    teacher = Teacher().eval()
    teacher.load_state_dict(load_file(path))
    teacher.to(workers.device)
    with mixed_precision(workers.device.type):
        parts = [teacher(chunk) for chunk in workers.tensor(images.copy()).split(32)]
    return torch.cat(parts).cpu().numpy()


def _varied(face: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return reframed(turned(face, rng) if rng.random() < _TURNED_SHARE else face, rng)


def _optimizer(teacher: Teacher) -> torch.optim.Optimizer:
    blocks = reversed(teacher.backbone.encoder.layer[_FROZEN_BLOCKS:])
    groups = [
        {"params": teacher.head.parameters(), "lr": 5 * _RATE},
        {"params": teacher.backbone.layernorm.parameters(), "lr": _RATE},
        *(
            {"params": block.parameters(), "lr": _RATE * _RATE_DECAY**depth}
            for depth, block in enumerate(blocks)
        ),
    ]
    return torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
