"""From the network's logits to those of a face before a camera.

Both parts are linear in the context, and scripts/fit_calibration.py fits their weights.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.estimation.context import Context
from affect_node.support.inference import SHIPPED_WEIGHTS

CALIBRATION_FILE = SHIPPED_WEIGHTS / "calibration" / "calibration.json"


@dataclass(frozen=True)
class ContextCalibration:
    shifts: np.ndarray  # (context, 8)
    doubts: np.ndarray  # (context,), none negative

    @classmethod
    def read(cls, path: Path) -> "ContextCalibration":
        """The file leaves out the weights that are zero."""
        stored = json.loads(path.read_bytes())
        shifts = [stored["shifts"].get(term, {}) for term in Context._fields]
        return cls(
            np.array([[row.get(category, 0.0) for category in CATEGORIES] for row in shifts]),
            np.array([stored["doubts"].get(term, 0.0) for term in Context._fields]),
        )

    def bias(self, contexts: np.ndarray) -> np.ndarray:
        """(n, 8) to add to the logits."""
        return contexts @ self.shifts

    def quality(self, contexts: np.ndarray) -> np.ndarray:
        """(n,), 0..1: the exponent of the likelihood. At 0, a reading says nothing."""
        return np.exp(-contexts @ self.doubts)


@cache
def shipped_calibration() -> ContextCalibration:
    return ContextCalibration.read(CALIBRATION_FILE)
