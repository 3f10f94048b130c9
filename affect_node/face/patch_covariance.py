"""Telling cameras apart by how neighbouring pixels of their faces vary together.

Blur, noise, stripes and clipping all change it, while who is shown, and their mood, hardly do.
A model folder that has a second trunk for one camera uses it to choose between the two.
"""

from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors import SafetensorError
from safetensors.numpy import load_file

from affect_node.errors import AffectError
from affect_node.face.config import SIGNATURE_FILE

_PATCH = 5
_CLEARLY_NEARER = 0.9
_FLOOR = 0.004  # variance below this is rounding, and says nothing about the camera
_KEY = "signature"


def patch_covariances(faces: np.ndarray) -> np.ndarray:
    """Grey faces (n, size, size) to second moments (n, 26, 26). A camera's is their mean."""
    centred = faces - faces.mean(axis=(1, 2), keepdims=True, dtype=np.float32)
    levels = centred / np.sqrt(centred.var(axis=(1, 2), keepdims=True) + 4)
    patches = sliding_window_view(levels, (_PATCH, _PATCH), axis=(1, 2))[:, ::2, ::2]
    patches = patches.reshape(len(faces), -1, _PATCH**2)
    # The squared centre brings in the skew that clipped highlights and shadows leave.
    terms = np.concatenate([patches, patches[..., [_PATCH**2 // 2]] ** 2], axis=2)
    return terms.swapaxes(1, 2) @ terms / terms.shape[1] + _FLOOR * np.eye(
        terms.shape[2], dtype=np.float32
    )


def distance(covariance: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The root mean square, over directions, of the log ratio of variances. 0 is the same."""
    whitening = np.linalg.inv(np.linalg.cholesky(other))
    ratios = np.linalg.eigvalsh(whitening @ covariance @ whitening.T)
    return np.sqrt(np.mean(np.log(ratios) ** 2, axis=-1))


def taken_by(camera: np.ndarray, views: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Which views' covariances are clearly nearer to a camera's than to the training faces'."""
    return distance(views, camera) < _CLEARLY_NEARER * distance(views, training)


def load_patch_covariance(folder: Path) -> np.ndarray:
    try:
        return load_file(folder / SIGNATURE_FILE)[_KEY]
    except (OSError, SafetensorError, KeyError) as error:
        raise AffectError(f"{folder / SIGNATURE_FILE} is missing or damaged: restore it") from error
