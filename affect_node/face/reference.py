"""What a model keeps of its training faces: some stage features ("anchors"), and no picture.

Learning takes the main directions of the features from them, and how each category differs.
"""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save

from affect_node.categories import CATEGORIES
from affect_node.face.config import REFERENCE_FILE
from affect_node.face.datasets.faces import FaceSet
from affect_node.face.network import FaceEnsemble
from affect_node.support.files import write_atomically

_ANCHORS_A_CATEGORY = 80


@torch.no_grad()
def save_reference(network: FaceEnsemble, faces: FaceSet, rows: np.ndarray, folder: Path) -> None:
    rows = np.random.default_rng(0).permutation(rows)
    members = [rows[faces.categories[rows] == index] for index in range(len(CATEGORIES))]
    anchored = np.concatenate([own[:_ANCHORS_A_CATEGORY] for own in members])
    if not (len(anchored) and "category" in network.stages):
        return
    chunks = torch.from_numpy(faces.images[anchored]).split(64)
    stage = network.stages["category"]
    features = torch.cat([stage(network.shared_features(chunk)) for chunk in chunks]).float()
    step = features.max().clamp(min=1e-6) / 255  # never negative, and a byte is enough
    tensors = {
        "anchor_categories": torch.from_numpy(faces.categories[anchored]),
        "anchors.category": (features / step).round().byte().contiguous(),
        "step.category": step,
    }
    write_atomically(folder / REFERENCE_FILE, save(tensors))
