"""Degraded copies of clear views, from which branches learn a face that is far or in the dark.

The label comes from the clear view, as in FixMatch (Sohn et al., 2020).
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from affect_node.estimation.context import Context
from affect_node.face import degrade
from affect_node.learning.network import FaceNetwork
from affect_node.learning.observations import Condition, Observations
from affect_node.learning.pseudo_labels import Stretch

_MOST_A_STRETCH = 32
_SIDES = 20, 44  # pixels of a far face


def degraded_copies(
    found: Sequence[Stretch], network: FaceNetwork, most: int
) -> list[Observations | None]:
    """For each stretch that still has its crops. Each category gets an equal share of `most`."""
    rng = np.random.default_rng(len(found))
    counts = Counter(one.category for one in found if one.episode.crops is not None)
    copies: list[Observations | None] = []
    for stretch in found:
        seen, crops = stretch.episode.seen, stretch.episode.crops
        clear = np.flatnonzero(np.isin(seen.conditions, (Condition.FRONTAL, Condition.TURNED)))
        if crops is None or not len(clear):
            copies.append(None)
            continue
        count = min(_MOST_A_STRETCH, 1 + most // (len(counts) * counts[stretch.category]))
        rows = rng.choice(clear, count)
        made = [_degraded(crops[row], Context(*seen.contexts[row]), rng) for row in rows]
        pictures, contexts = zip(*made, strict=True)
        copies.append(network.observe(pictures, contexts, (rng.random(count) < 0.5).tolist()))
    return copies


def _degraded(
    crop: np.ndarray, context: Context, rng: np.random.Generator
) -> tuple[np.ndarray, Context]:
    side = 2.0 * len(crop)
    is_far, is_dark = [(True, False), (False, True), (True, True)][
        rng.choice(3, p=(0.45, 0.45, 0.1))
    ]
    crop = degrade.blurred(crop, 0.5 * rng.random(), rng)
    if is_far:
        side = rng.uniform(*_SIDES)
        crop = degrade.shrunk(crop, round(side))
    if is_dark:
        crop = degrade.dim(crop, rng.uniform(0.7, 1), rng)
    crop = degrade.compressed(crop, 0.5 * rng.random(), rng)
    return crop, context.in_picture(crop, side)
