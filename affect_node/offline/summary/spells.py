"""Stretches of time for which one person's mood was low."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from affect_node.offline.recordings.frame import FIRST_DATE

SHORTEST_SECONDS = 2.0
BETTER_SECONDS = 15.0  # a spell ends when the person is seen not to be low for longer than this
UNSEEN_SECONDS = 180.0  # or when they are not seen to be low for longer than this

Key = tuple[str, ...]  # a group's values of the grouping's columns
_Whose = tuple[Key, str, str]  # the group, the person, and the source if it has no dates


@dataclass(slots=True)
class Spell:
    source: str
    who: str  # a name, or a stranger's id
    start: float
    end: float
    low_seconds: float = 0.0  # the part in which they were seen to be low
    better_seconds: float = 0.0  # seen since `end`

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def reaches(self, time: float) -> bool:
        is_soon = self.start <= time <= self.end + UNSEEN_SECONDS
        return is_soon and self.better_seconds <= BETTER_SECONDS


class LowSpells:
    """Takes rows in the order of time. A spell lies within one group, such as one stimulus."""

    def __init__(self, by: Sequence[str]) -> None:
        self._by = list(by)
        self._spells: defaultdict[Key, list[Spell]] = defaultdict(list)
        self._open: dict[_Whose, Spell] = {}
        self._latest: dict[tuple[str, str], _Whose] = {}  # by source and person

    def add(self, seen: pd.DataFrame, seconds: pd.Series, is_low: pd.Series) -> None:
        keys = zip(*(seen[column].tolist() for column in self._by), strict=True)
        columns = [seen[name] for name in ("source", "person", "start", "duration")]
        rows = zip(keys, *(x.tolist() for x in (*columns, seconds, is_low)), strict=True)
        for key, source, person, start, duration, counted, low in rows:
            whose = key, person, source if start < FIRST_DATE else ""
            if (before := self._latest.get((source, person), whose)) != whose:
                self._open.pop(before, None)
            self._latest[source, person] = whose
            spell = self._open.get(whose)
            if low:
                if not (spell and spell.reaches(start)):
                    who = person.rpartition("\n")[2]
                    spell = self._open[whose] = Spell(source, who, start, start)
                    self._spells[key].append(spell)
                spell.end = max(spell.end, start + duration)
                spell.low_seconds += counted
                spell.better_seconds = 0.0
            elif spell:
                spell.better_seconds += counted

    def of(self, key: Key) -> list[Spell]:
        """Longest first."""
        spells = (x for x in self._spells.get(key, []) if x.seconds >= SHORTEST_SECONDS - 1e-4)
        return sorted(spells, key=lambda spell: -round(spell.seconds, 3))
