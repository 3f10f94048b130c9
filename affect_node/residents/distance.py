"""How unlike two faces are.

dlib's embeddings lie far closer together for some populations than for others, so no one threshold
on their distance is both safe and useful. Distances are therefore divided by how far both faces
are from a cohort of average faces: cohort normalisation, as in speaker verification. About 1 is
then a stranger who looks much alike, wherever the two lie.
"""

from functools import cache

import numpy as np

from affect_node.support.inference import SHIPPED_WEIGHTS

COHORT_FILE = SHIPPED_WEIGHTS / "residents" / "cohort.npy"
DIMENSIONS = 128
SURE = 0.70  # near enough for a name
ALIKE = 0.88  # near enough, when there is other reason to think it the same person
UNLIKE = 1.05  # somebody else
_NEIGHBOURS = 3


def distance(views: np.ndarray, embedding: np.ndarray) -> np.ndarray:
    """The normalised distance between embeddings, for one view or for several."""
    return np.linalg.norm(views - embedding, axis=-1) / (scales(views) * scales(embedding))


def scales(embeddings: np.ndarray) -> np.ndarray:
    apart = np.linalg.norm(embeddings[..., None, :] - _cohort(), axis=-1)
    return np.sqrt(np.sort(apart)[..., :_NEIGHBOURS].mean(axis=-1))


@cache
def _cohort() -> np.ndarray:
    return np.load(COHORT_FILE)
