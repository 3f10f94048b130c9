"""How well a morph keeps its feet on the ground."""

import numpy as np

from affect_node.body.bones import one_metre
from affect_node.body.clip import Clip
from affect_node.body.joints import HEAD
from affect_node.body.morphing.planting import FEET, bears_weight
from affect_node.body.vectors import length


def sliding(original: Clip, clip: Clip) -> float:
    """The mean speed over the ground, in cm/s, of the feet that bear weight in the original."""
    before, after = (it.joints()[:, 0] / one_metre(original.joints()) for it in (original, clip))
    speeds = np.fmin.reduce(length(np.gradient(after[:, FEET, ::2], axis=0)), axis=-1) * clip.fps
    planted = speeds[bears_weight(before, clip.fps)]
    return 100 * planted.mean() if len(planted) else np.nan


def lift(original: Clip, morph: Clip) -> float:
    """The most that the lowest foot joint rises or sinks, as a share of the body's height."""
    before, after = (
        np.nanmin(it.joints()[1:, 0, FEET, 1], axis=(1, 2)) for it in (original, morph)
    )
    return np.abs(after - before).max() / (original.joints()[1:, 0, HEAD, 1] - before).max()
