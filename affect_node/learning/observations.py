"""Faces as a network has read them: all that learning works on."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from functools import cached_property

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.estimation.calibration import shipped_calibration
from affect_node.estimation.context import Context
from affect_node.support.arrays import Arrays

COMPONENTS = 128
_TURNED_RADIANS = 0.38
_POOR_PICTURE = 0.12  # of Context.small and Context.faint together: under 49 px, or 12 grey levels


class Condition(IntEnum):
    """The kinds of view that are learned apart."""

    FRONTAL = 0
    SPEAKING = 1
    TURNED = 2
    PROFILE = 3
    POOR = 4  # far or dark


@dataclass(frozen=True)
class Observations:
    """Each array has a row for each reading."""

    contexts: np.ndarray  # (n, context)
    logits: np.ndarray  # (n, branches, 8), each branch's summing to zero
    components: np.ndarray  # (n, COMPONENTS) of the features that the branches' last layers read
    ratings: np.ndarray  # (n, 2) valence and arousal
    readable: np.ndarray  # (n,) the chance that the face is not covered

    def __len__(self) -> int:
        return len(self.logits)

    def __getitem__(self, rows: np.ndarray | slice | list[int]) -> "Observations":
        return Observations(*(column[rows] for column in self._columns()))

    @classmethod
    def joined(cls, parts: Sequence["Observations"], dtype: type = float) -> "Observations":
        columns = zip(*(part._columns() for part in parts), strict=True)
        return cls(*(np.concatenate(column, dtype=dtype) for column in columns))

    @classmethod
    def of(cls, stored: Arrays, branches: int, most: int) -> "Observations":
        logits = stored.floats("logits", None, branches, len(CATEGORIES))
        if len(logits) > most:
            raise ValueError("there are more readings than were ever written")
        return cls(
            stored.floats("contexts", len(logits), len(Context._fields)),
            logits,
            stored.floats("components", len(logits), COMPONENTS),
            stored.floats("ratings", len(logits), 2),
            stored.floats("readable", len(logits)),
        )

    def arrays(self) -> dict[str, np.ndarray]:
        return {one.name: getattr(self, one.name).astype(np.float16) for one in fields(self)}

    def evenly(self, most: int) -> "Observations":
        """At most that many, from the first to the last."""
        return self[np.linspace(0, len(self) - 1, min(len(self), most)).round().astype(int)]

    @cached_property
    def calibrated(self) -> np.ndarray:
        """(n, branches, 8): the logits, corrected for pose and speech."""
        return self.logits + shipped_calibration().bias(self.contexts)[:, None]

    @cached_property
    def quality(self) -> np.ndarray:
        return shipped_calibration().quality(self.contexts)

    @cached_property
    def conditions(self) -> np.ndarray:
        context = Context(*self.contexts.T)
        conditions = np.where(context.turned > _TURNED_RADIANS, Condition.TURNED, Condition.FRONTAL)
        conditions[context.speech == 1] = Condition.SPEAKING
        conditions[context.small + context.faint > _POOR_PICTURE] = Condition.POOR
        conditions[context.profile > 0] = Condition.PROFILE
        return conditions

    def _columns(self) -> tuple[np.ndarray, ...]:
        return self.contexts, self.logits, self.components, self.ratings, self.readable


def logits_of(probabilities: np.ndarray) -> np.ndarray:
    logits = np.log(probabilities + 1e-12)
    return logits - logits.mean(axis=-1, keepdims=True)
