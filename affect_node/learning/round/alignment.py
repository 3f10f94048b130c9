"""Giving a trunk's early layers the mean and covariance that they had in training.

It needs no labels, and the linear map that does it folds into each layer's own kernel.
"""

from collections.abc import Sequence
from copy import deepcopy

import torch
from torch import Tensor
from torch.nn.functional import conv2d

from affect_node.face.network import FaceEnsemble
from affect_node.face.reference import Reference, early_layers, moments, watch_early_layers

# How fully each layer is corrected. Stripes need them all. Noise needs only the first two, since
# the later layers were trained to make their own allowance for it.
_STRENGTHS = ((1, 1), (1, 0.5, 0.5, 0.5, 0.5), (1, 1, 1, 1, 1))
_ALIGNED_FACES = 256
_RIDGE = 0.05  # keeps a direction that the camera has emptied from being blown up
_KEPT_SHARE = 0.7


def alignments(network: FaceEnsemble, faces: Tensor, reference: Reference) -> list[FaceEnsemble]:
    """Copies of the network, aligned to these faces in a few ways."""
    faces = faces[torch.randperm(len(faces))[:_ALIGNED_FACES]]
    return [_aligned(deepcopy(network), faces, reference, strengths) for strengths in _STRENGTHS]


@torch.no_grad()
def blend(network: FaceEnsemble, earlier: FaceEnsemble) -> None:
    """Keep most of what an earlier round learned of the same camera."""
    kept = earlier.trunk.state_dict()
    for name, tensor in network.trunk.state_dict().items():
        if tensor.is_floating_point():
            tensor.lerp_(kept[name], _KEPT_SHARE)


@torch.no_grad()
def _aligned(
    network: FaceEnsemble, faces: Tensor, reference: Reference, strengths: Sequence[float]
) -> FaceEnsemble:
    layers = early_layers(network)

    def correct(layer: int, output: Tensor) -> Tensor:
        if layer >= len(strengths):
            return output
        convolution, normalisation = layers[layer]
        mean, covariance = moments(output)
        whole = _least_change(covariance, reference.covariances[layer])
        mixing = _power(whole, strengths[layer]).float()
        convolution.weight.copy_(torch.einsum("ab,bihw->aihw", mixing, convolution.weight))
        normalisation.get_buffer("running_mean").add_(mixing @ mean - reference.means[layer])
        return conv2d(output, mixing[:, :, None, None])

    watch_early_layers(network, faces, correct)
    return network


def _least_change(have: Tensor, want: Tensor) -> Tensor:
    """Of all linear maps from one covariance to another, the one that moves points least."""
    ridge = _RIDGE * want.diagonal().mean() * torch.eye(len(want))
    have, want = (have + ridge).double(), (want + ridge).double()
    root, inverse_root = _power(have, 0.5), _power(have, -0.5)
    return inverse_root @ _power(root @ want @ root, 0.5) @ inverse_root


def _power(matrix: Tensor, exponent: float) -> Tensor:
    values, vectors = torch.linalg.eigh(matrix)
    return (vectors * values.clamp(min=1e-12) ** exponent) @ vectors.T
