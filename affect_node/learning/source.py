"""Source statistics: what a model's own training faces say about its features."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from affect_node.categories import CATEGORIES
from affect_node.errors import AffectError
from affect_node.face.config import ONNX_FILE, REFERENCE_FILE
from affect_node.learning.observations import COMPONENTS, logits_of
from affect_node.support.arrays import Arrays, packed
from affect_node.support.inference import open_session

_WHITENING = 0.7  # of the way from raw to white; the faintest directions are mostly noise


@dataclass(frozen=True)
class Source:
    centre: np.ndarray  # (features,)
    basis: np.ndarray  # (features, COMPONENTS)
    # A class-balanced sample of the training faces:
    logits: np.ndarray  # (n, branches, 8)
    components: np.ndarray  # (n, COMPONENTS)
    categories: np.ndarray  # (n,)

    @classmethod
    def measure(cls, folder: Path) -> "Source":
        """Run a model folder's stored stage features through its branches."""
        from affect_node.face.graph import category_branches, load_graph

        stages, categories = _stored_stages(folder / REFERENCE_FILE)
        branches = category_branches(load_graph(folder / ONNX_FILE)).SerializeToString()
        session = open_session(folder / ONNX_FILE, content=branches)
        chunks = np.array_split(stages, len(stages) // 32 + 1)
        answers = zip(*(session.run(None, {"stage": chunk}) for chunk in chunks), strict=True)
        probabilities, features = (np.concatenate(parts, dtype=float) for parts in answers)
        centre = features.mean(axis=0)
        basis = _principal_axes(features - centre)
        return cls(centre, basis, logits_of(probabilities), (features - centre) @ basis, categories)

    @classmethod
    def of(cls, stored: Arrays) -> "Source":
        basis = stored.floats("basis", None, COMPONENTS)
        logits = stored.floats("logits", None, None, len(CATEGORIES))
        return cls(
            stored.floats("centre", len(basis)),
            basis,
            logits,
            stored.floats("components", len(logits), COMPONENTS),
            stored.indices("categories", len(logits), below=len(CATEGORIES)),
        )

    def to_bytes(self) -> bytes:
        return packed({one.name: getattr(self, one.name).astype("f4") for one in fields(self)})

    def project(self, features: np.ndarray) -> np.ndarray:
        return (features - self.centre) @ self.basis

    @cached_property
    def known(self) -> np.ndarray:
        """(8,): the categories that the model was trained on."""
        return np.bincount(self.categories, minlength=len(CATEGORIES)) > 0

    @cached_property
    def typical_logits(self) -> np.ndarray:
        """(8, 8): each category's mean."""
        return self._means(self.logits.mean(axis=1))

    @cached_property
    def typical_components(self) -> np.ndarray:
        return self._means(self.components)

    @cached_property
    def logit_map(self) -> np.ndarray:
        """(1 + COMPONENTS, branches, 8): from a constant and the components to the logits."""
        inputs = np.column_stack([np.ones(len(self.logits)), self.components])
        flat = np.linalg.lstsq(inputs, self.logits.reshape(len(inputs), -1), rcond=None)[0]
        return flat.reshape(-1, *self.logits.shape[1:])

    def _means(self, values: np.ndarray) -> np.ndarray:
        members = np.eye(len(CATEGORIES))[self.categories].T + 1e-9
        return members @ values / members.sum(axis=1, keepdims=True)


def _stored_stages(path: Path) -> tuple[np.ndarray, np.ndarray]:
    try:
        stored = load_file(path)
        return stored["anchors.category"] * stored["step.category"], stored["anchor_categories"]
    except (OSError, SafetensorError, KeyError) as error:
        raise AffectError(
            f"{path} is missing or damaged, and learning needs it: restore it"
        ) from error


def _principal_axes(centred: np.ndarray) -> np.ndarray:
    """Scaled so that a face's components have a length of about 1. Zeros make up the number."""
    _, spreads, axes = np.linalg.svd(centred, full_matrices=False)
    count = min(COMPONENTS, int((spreads > 1e-4 * spreads[0]).sum()))
    spreads, axes = spreads[:count], axes[:count]
    signs = np.sign(axes[np.arange(count), np.abs(axes).argmax(axis=1)])  # the same on any BLAS
    basis = np.zeros((centred.shape[1], COMPONENTS))
    basis[:, :count] = axes.T * signs / spreads**_WHITENING
    return basis / (np.sqrt(((centred @ basis) ** 2).sum(axis=1).mean()) or 1)
