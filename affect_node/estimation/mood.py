"""Valence and arousal over about the last minute."""

import math

from affect_node.estimation.affect import Affect
from affect_node.record import Mood, figure
from affect_node.settings import Settings

_ABSENCE_FACTOR = 10  # a mood fades this many times more slowly while the face is not read


class MoodMeter:
    """A moving average that starts at zero, so a low or high mood takes time to build."""

    def __init__(self, now: float) -> None:
        self._valence = self._arousal = 0.0
        self._time = now

    def update(self, affect: Affect, elapsed: float, now: float, settings: Settings) -> None:
        """`affect` has held for the last `elapsed` seconds."""
        share = -math.expm1(-elapsed / settings.mood_seconds)
        kept = (1 - share) * self._kept(now - elapsed, settings)
        self._valence = kept * self._valence + share * affect.valence
        self._arousal = kept * self._arousal + share * affect.arousal
        self._time = now

    def at(self, now: float, settings: Settings) -> Mood:
        kept = self._kept(now, settings)
        return Mood(figure(kept * self._valence), figure(kept * self._arousal))

    def _kept(self, now: float, settings: Settings) -> float:
        return math.exp(min(0, self._time - now) / (_ABSENCE_FACTOR * settings.mood_seconds))


def level_of(mood: Mood, settings: Settings) -> str:
    if mood.valence < settings.mood_low:
        return "low"
    return "high" if mood.valence > settings.mood_high else "neutral"
