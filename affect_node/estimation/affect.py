"""An opinion on how someone feels: a chance for each category, valence and arousal."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from affect_node.categories import CATEGORIES, UNCERTAIN
from affect_node.face.circumplex import QUARTILES

LEAST_CONFIDENCE = 0.4  # below it, the label is `uncertain`


@dataclass(frozen=True)
class Affect:
    probabilities: np.ndarray  # (8,)
    valence: float
    arousal: float

    @classmethod
    def from_probabilities(cls, probabilities: np.ndarray) -> "Affect":
        """With the valence and arousal that are usual for those categories."""
        valence, arousal = (probabilities @ QUARTILES[name][:, 1] for name in QUARTILES)
        return cls(probabilities, valence, arousal)

    @cached_property
    def confidence(self) -> float:
        return float(self.probabilities.max())

    @property
    def certainty(self) -> float:
        """The confidence, from 0 at chance to 1."""
        return max(0.0, (len(CATEGORIES) * self.confidence - 1) / (len(CATEGORIES) - 1))

    @property
    def emotion(self) -> str:
        likeliest = CATEGORIES[self.probabilities.argmax()]
        return likeliest if self.confidence >= LEAST_CONFIDENCE else UNCERTAIN

    def revised(self, probabilities: np.ndarray) -> "Affect":
        """With other probabilities, and the valence and arousal that go with them.

        What the ratings say beyond the categories, such as how broad a smile is, stays as far
        as the old and the new probabilities overlap.
        """
        # Without the share that all categories have, so that no opinion is not a negative one.
        old, new = (one - one.min() for one in (self.probabilities, probabilities))
        overlap = np.minimum(old, new).sum() / max(old.sum(), 1e-9)
        change = Affect.from_probabilities(new - overlap * old)
        valence = overlap * self.valence + change.valence
        arousal = overlap * self.arousal + change.arousal
        return Affect(probabilities, min(1, max(-1, valence)), min(1, max(-1, arousal)))

    def towards(self, other: "Affect", share: float) -> "Affect":
        return Affect(
            self.probabilities + share * (other.probabilities - self.probabilities),
            self.valence + share * (other.valence - self.valence),
            self.arousal + share * (other.arousal - self.arousal),
        )


NO_OPINION = Affect(np.full(len(CATEGORIES), 1 / len(CATEGORIES)), 0.0, 0.0)
