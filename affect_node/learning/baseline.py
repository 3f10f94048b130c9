"""A person's usual face. Knowing it, the ensemble can be sensitive and still stay calm."""

from dataclasses import dataclass, field

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.learning.arrays import Unpacked
from affect_node.learning.source import Source
from affect_node.learning.views import Context

_FULL_SECONDS = 3.0  # of the usual face, before the sensitivity is whole
_REMEMBERED_SECONDS = 1800.0
_BORROWED_SECONDS = 0.5  # what the other contexts count for in one that was hardly seen
_INHERITED_SECONDS = 4.0  # what the household counts for in a stranger's
# By context: the share of the sensitivity, and by how much the usual face must stay neutral.
_SENSITIVITY = np.array([1, 0, 1, 0.5])[:, None]
_SPREADS = np.array([1.1, 2.5, 0.9, 1])[:, None]
_MARGINS = np.array([1, 1.5, 1, 1])[:, None]
# The bound, in logits. Someone's usual face may smile or gape, but it never explains sadness away.
_LOWEST = np.array([0, -8, 0, -10, -4, -2, -2, -4])
_JUDGING_SENSITIVITY = 0.6
_SURPRISE, _OPEN_MOUTH_LOGITS = CATEGORIES.index("surprise"), 8
_SHAPE = (len(Context), 3, len(CATEGORIES))


@dataclass(frozen=True)
class Baseline:
    """Sums, by context, of seconds, and of each logit's lead over neutral's and its square."""

    moments: np.ndarray = field(default_factory=lambda: np.zeros(_SHAPE))

    @classmethod
    def of(cls, stored: Unpacked) -> "Baseline":
        moments = stored.floats("baseline", *_SHAPE)
        if (moments[:, 0] < 0).any() or np.ptp(moments[:, 0], axis=1).any():
            raise ValueError("the baseline's times are not as they were written")
        return cls(moments)

    @property
    def seconds(self) -> float:
        return float(self.moments[:, 0, 0].sum())

    @property
    def maturity(self) -> float:
        """From 0 to 1, as more of the usual face is seen."""
        return min(1, self.seconds / _FULL_SECONDS)

    def including(self, logits: np.ndarray, context: int, seconds: float) -> "Baseline":
        """With one more view of the usual face. Older ones fade."""
        lead, moments = logits - logits[0], self.moments.copy()
        moments[context] *= 1 - seconds / _REMEMBERED_SECONDS
        moments[context] += seconds * lead ** np.arange(3)[:, None]
        return Baseline(moments)

    def inherited(self) -> "Baseline":
        """The same, but soon outweighed by what is seen next."""
        return Baseline(_at_most(self.moments, _INHERITED_SECONDS))

    def bias(self, source: Source, whole: bool = False) -> np.ndarray:
        """(contexts, 8) to add to the logits: as sensitive as leaves the usual face neutral.

        It grows with the time seen, unless `whole`.
        """
        if not self.seconds:
            return whole * _JUDGING_SENSITIVITY * _SENSITIVITY * source.sensitivity
        moments = self.moments + _at_most(self.moments.sum(axis=0), _BORROWED_SECONDS)
        mean, square = moments[:, 1] / moments[:, 0], moments[:, 2] / moments[:, 0]
        spread = np.sqrt(np.maximum(square - mean**2, 0))
        wanted = _SENSITIVITY * source.sensitivity
        bias = np.minimum(wanted, -mean - _SPREADS * spread - _MARGINS).clip(min=_LOWEST)
        return bias * (1 if whole else self.maturity)


def first_impression(logits: np.ndarray, context: int, source: Source) -> int:
    """A view's category to a sensitive eye. If even that is neutral, it shows the usual face.

    The baseline has no say in it, or it could follow a person into a lasting mood.
    """
    if context != Context.SPEAKING:
        return int((logits + _JUDGING_SENSITIVITY * source.sensitivity).argmax())
    return int((logits - _OPEN_MOUTH_LOGITS * (np.arange(len(logits)) == _SURPRISE)).argmax())


def _at_most(moments: np.ndarray, seconds: float) -> np.ndarray:
    return moments * (seconds / np.maximum(moments[..., :1, :], seconds))
