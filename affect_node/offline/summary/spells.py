"""The longest stretches for which one person's valence stayed low."""

from collections.abc import Sequence

import pandas as pd

PAUSE_SECONDS = 5.0  # a spell goes on across a better or unseen stretch that is no longer
SHORTEST_SECONDS = 2.0
_MOST_SPELLS = 5


class LowSpells:
    def __init__(self, by: Sequence[str], low: float) -> None:
        self._by, self._low = list(by), low
        self._whose = list(dict.fromkeys([*by, "source", "_person"]))
        self._kept: list[pd.DataFrame] = []

    def add(self, seen: pd.DataFrame) -> None:
        low = seen[seen["valence"] < self._low]
        pieces = low.assign(
            _person=low["name"].where(low["name"] != "", low["id"]),
            _end=low["start"] + low["duration"],
            _sum=low["valence"] * low["duration"],
        )[[*self._whose, "start", "_end", "duration", "_sum"]]
        spells = self._joined(pd.concat([*self._kept, pieces], ignore_index=True))
        latest = seen.iloc[-1]
        may_go_on = (spells["source"] == latest["source"]) & (
            (spells["_end"] - latest["start"]).abs() <= PAUSE_SECONDS + latest["duration"]
        )
        self._kept = [spells[may_go_on], self._longest(spells[~may_go_on])]

    def table(self) -> pd.DataFrame:
        """For each group, longest first. `duration` is the time that was low, without pauses."""
        spells = self._longest(pd.concat(self._kept, ignore_index=True))
        return spells.assign(valence=spells["_sum"] / spells["duration"])

    def _joined(self, pieces: pd.DataFrame) -> pd.DataFrame:
        pieces = pieces.sort_values("start")
        person = pieces.groupby(self._whose).ngroup()
        pause = pieces["start"] - pieces["_end"].groupby(person).cummax().groupby(person).shift()
        spell = (pause > PAUSE_SECONDS).groupby(person).cumsum()
        how = {"start": "min", "_end": "max", "duration": "sum", "_sum": "sum"}
        joined = pieces.assign(_spell=spell).groupby([*self._whose, "_spell"], as_index=False)
        return joined.agg(how).drop(columns="_spell")

    def _longest(self, spells: pd.DataFrame) -> pd.DataFrame:
        spells = spells[spells["duration"] >= SHORTEST_SECONDS]
        return spells.sort_values("duration", ascending=False).groupby(self._by).head(_MOST_SPELLS)
