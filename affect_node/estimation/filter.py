"""A steady estimate from a stream of unsteady readings."""

from affect_node.categories import CATEGORIES, UNCERTAIN
from affect_node.estimation.affect import LEAST_CONFIDENCE, NO_OPINION, Affect
from affect_node.estimation.averages import Fading

# Time constants: under sure readings, the same in speech, which pulls a face about, and under none.
_SILENT_SECONDS, _SPEAKING_SECONDS, _SLOWEST_SECONDS = 0.17, 0.7, 2.0
_LABEL_HYSTERESIS = 0.2


class Filter:
    """A forward filter over the categories, with exponential forgetting.

    Each step is `belief ** (1 - share) * reading ** share`. Plain Bayesian updates would grow
    ever surer of a face that does not move, since its readings all share one error.
    """

    def __init__(self) -> None:
        self.affect = NO_OPINION
        self.emotion = UNCERTAIN
        self._fading = Fading()

    @property
    def confidence(self) -> float:
        if self.emotion == UNCERTAIN:
            return self.affect.confidence
        return float(self.affect.probabilities[CATEGORIES.index(self.emotion)])

    def update(self, reading: Affect | None, elapsed: float, speaking: bool = False) -> None:
        """A reading that says little is followed slowly, so it leans on those before it."""
        reading = reading or NO_OPINION
        rate = max(
            reading.certainty / (_SPEAKING_SECONDS if speaking else _SILENT_SECONDS),
            1 / _SLOWEST_SECONDS,
        )
        share = self._fading.share(rate * elapsed)
        belief = self.affect.probabilities ** (1 - share) * (reading.probabilities + 1e-6) ** share
        ratings = self.affect.towards(reading, share)
        self.affect = Affect(belief / belief.sum(), ratings.valence, ratings.arousal)
        rival = max(self.affect.confidence, LEAST_CONFIDENCE)
        if self.emotion == UNCERTAIN or rival - self.confidence > _LABEL_HYSTERESIS:
            self.emotion = self.affect.emotion
