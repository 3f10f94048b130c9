"""Time-weighted sums for each group, in memory that grows with the groups and not the frames."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from affect_node.offline.summary.moments import LABELS
from affect_node.offline.summary.ordering import ranks
from affect_node.offline.summary.overlap import counted_once
from affect_node.offline.summary.periods import PERIOD_SECONDS
from affect_node.offline.summary.spells import LowSpells

RATINGS = ("valence", "arousal", "attention")
FIGURES = (
    "seconds",
    *(column for rating in RATINGS for column in (rating, f"{rating}_sd")),
    *LABELS,
    *("seconds_absent", "seconds_picture"),
    *("low_seconds", "longest_low_seconds", "longest_low_start"),
)
PERSON_COLUMNS = ("name", "id")
_MOST_PARTS = 16


class Sums:
    """Adds up tables of numbers by key, one table at a time."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = list(keys)
        self._parts: list[pd.DataFrame] = []

    def add(self, table: pd.DataFrame) -> None:
        self._parts.append(self._summed(table))
        if len(self._parts) > _MOST_PARTS:
            self._parts = [self.total()]

    def total(self) -> pd.DataFrame:
        return self._summed(pd.concat(self._parts))

    def _summed(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.groupby(self._keys, as_index=False, sort=False).sum()


def living(spans: pd.DataFrame) -> pd.DataFrame:
    return spans[(spans["id"] != "") & ~spans["is_picture"]]


class Tally:
    """`by` names columns of the spans, one of which at least is not about a person.

    A mood is low below the valence `low`.
    """

    def __init__(self, by: Sequence[str], low: float) -> None:
        self._by, self._low = list(by), low
        self.spells = LowSpells(by)
        self._setting = [column for column in by if column not in PERSON_COLUMNS]
        self._seen, self._recorded = Sums(self._by), Sums(self._setting)

    def add(self, spans: pd.DataFrame) -> None:
        once = counted_once(spans, self._setting)
        self._recorded.add(
            spans[self._setting].assign(
                _recorded=once,
                _when=once * spans["start"],
                seconds_picture=spans["duration"] * spans["is_picture"],
            )
        )
        seen = living(spans)
        seconds = counted_once(seen, [*self._by, "person"])
        is_low = seen["mood"] < self._low
        self.spells.add(seen, seconds, is_low)
        sums = {
            "seconds": seconds,
            "low_seconds": seconds * is_low,
            "_present": counted_once(seen, self._by),
        }
        for rating in RATINGS:
            sums[f"_{rating}_seconds"] = seconds * seen[rating].notna()
            sums[rating] = seconds * seen[rating]
            sums[f"{rating}_sd"] = seconds * seen[rating] ** 2
        sums |= {label: seconds * (seen["emotion"] == label) for label in LABELS}
        self._seen.add(seen[self._by].assign(**sums))

    def table(self) -> pd.DataFrame:
        """A source or period with nobody in it has a row too, of 0 seconds."""
        recorded, seen = self._recorded.total(), self._seen.total()
        table = recorded.merge(seen, how="left", on=self._setting)
        table = table.fillna(dict.fromkeys(PERSON_COLUMNS, ""))
        if set(self._by) & {*PERSON_COLUMNS, *PERIOD_SECONDS} == {"name", "day"}:
            table = pd.concat([table, self._every_residents_days(recorded, seen)])
            table = table.drop_duplicates(self._by, ignore_index=True)
        table = table.fillna(dict.fromkeys(("seconds", "low_seconds", "_present"), 0))
        for rating in RATINGS:
            seconds = table[f"_{rating}_seconds"]
            table[rating] /= seconds
            variance = table[f"{rating}_sd"] / seconds - table[rating] ** 2
            table[f"{rating}_sd"] = np.sqrt(variance.clip(lower=0))
        for label in LABELS:
            table[label] /= table["seconds"]
        table["seconds_absent"] = (table["_recorded"] - table["_present"]).clip(lower=0)
        keys = table[self._by].itertuples(index=False, name=None)
        longest = [next(iter(self.spells.of(key)), None) for key in keys]
        table["longest_low_seconds"] = [spell.seconds if spell else 0.0 for spell in longest]
        table["longest_low_start"] = [spell.start if spell else np.nan for spell in longest]
        return self._in_order(table)[[*self._by, *FIGURES]]

    def _every_residents_days(self, recorded: pd.DataFrame, seen: pd.DataFrame) -> pd.DataFrame:
        """Add a row for each day on which a resident was not seen."""
        lasting = [column for column in self._setting if column != "day"]
        residents = seen.loc[seen["name"] != "", [*lasting, "name"]].drop_duplicates()
        return recorded.merge(residents, on=lasting)

    def _in_order(self, table: pd.DataFrame) -> pd.DataFrame:
        """Periods go by time, which the order of their names does not always follow."""
        when = table["_when"] / table["_recorded"]

        def key(column: pd.Series) -> pd.Series:
            if column.name in PERIOD_SECONDS:
                return when.groupby(table[column.name]).transform("min")
            return ranks(column)

        return table.sort_values(self._by, key=key, ignore_index=True)
