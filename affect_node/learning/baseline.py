"""A person's usual face. Knowing it, the ensemble can be sensitive and still stay calm."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.learning.observations import Condition, Observations
from affect_node.support.arrays import Arrays

_FULL_SECONDS = 3.0  # of the usual face, before the offset is whole
_REMEMBERED_SECONDS = 1800.0
_BORROWED_SECONDS = 0.5  # what the other conditions count for in one that was hardly seen
# The most and the least that is added to a category's logit. Someone's usual face may smile or
# gape, but it never explains sadness away.
SENSITIVITY = np.array([0, 0, 1.0, 1.5, 1.5, 2.0, 2.5, 0])
_LOWEST = np.array([0, -8, 0, -10, -4, -2, -2, -4])
_MARGIN = 1.0  # logits by which the usual face stays neutral, besides its standard deviation
_SHAPE = (len(Condition), 3, len(CATEGORIES))


@dataclass(frozen=True)
class Baseline:
    """Sums, by condition, of seconds, and of each logit's lead over neutral's and its square."""

    moments: np.ndarray = field(default_factory=lambda: np.zeros(_SHAPE))

    @classmethod
    def of(cls, stored: Arrays) -> "Baseline":
        moments = stored.floats("baseline", *_SHAPE)
        if (moments[:, 0] < 0).any() or np.ptp(moments[:, 0], axis=1).any():
            raise ValueError("the baseline's times are not as they were written")
        return cls(moments)

    @property
    def seconds(self) -> float:
        return float(self.moments[:, 0, 0].sum())

    def including(self, usual: Observations, seconds: np.ndarray) -> "Baseline":
        """With more readings of the usual face, each standing for some time. Older ones fade."""
        logits = usual.calibrated.mean(axis=1)
        powers = (logits - logits[:, :1])[:, None] ** np.arange(3)[:, None]
        added = np.tensordot(np.eye(len(Condition))[usual.conditions].T * seconds, powers, axes=1)
        return Baseline(self.moments * np.exp(-added[:, :1] / _REMEMBERED_SECONDS) + added)

    @cached_property
    def offsets(self) -> np.ndarray:
        """(conditions, 8) to add to the logits: as sensitive as leaves the usual face neutral."""
        if not self.seconds:
            return np.zeros((len(Condition), len(CATEGORIES)))
        moments = self.moments + self.moments.sum(axis=0) * _BORROWED_SECONDS / self.seconds
        mean, square = moments[:, 1] / moments[:, 0], moments[:, 2] / moments[:, 0]
        spread = np.sqrt(np.maximum(square - mean**2, 0))
        room = -mean - spread - _MARGIN
        # Sensitivity needs a standard deviation more to spare, so a noisy view gets little of it.
        offsets = room.clip(_LOWEST, 0) + (room - spread).clip(0, SENSITIVITY)
        return offsets * min(1, self.seconds / _FULL_SECONDS)
