"""The spans of all recordings in the order of time, sorted through a temporary file.

Only in that order can two cameras be counted once, and a spell go on into the next file.
"""

import pickle
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile, gettempdir
from typing import IO, Any

import pandas as pd

from affect_node.offline.recordings.frame import FIRST_DATE
from affect_node.offline.summary.moments import NOBODY, Appearance
from affect_node.offline.summary.spans import Span, batches
from affect_node.support.files import naming_failures

_SLOT_SECONDS = 600  # spans lie within a minute, so those of two slots cannot overlap
_UNDATED = -1
_TABLE_ROWS = 20_000
_COLUMNS = ("clock", "source", "start", "duration", "line", "lapse", *Appearance._fields)

_Rows = list[tuple[Any, ...]]


def span_tables(spans: Iterable[Span]) -> Iterator[pd.DataFrame]:
    """Tables of bounded size, with a row for each person, or else NOBODY, in each span.

    `person` tells people apart, strangers too. Rows can overlap only if their `clock` is equal:
    dated spans share one clock, and each undated span has its own.
    """
    lapses = _Lapses()
    with TemporaryFile() as spool:
        places: defaultdict[int, list[int]] = defaultdict(list)
        for batch in batches(enumerate(spans)):
            for slot, rows in _rows_by_slot(batch, lapses).items():
                places[slot].append(spool.tell())
                with naming_failures(f"a temporary file in {gettempdir()}"):
                    pickle.dump(zlib.compress(pickle.dumps(rows), 1), spool)
        for place in places.pop(_UNDATED, []):
            yield _table(_load(spool, place), lapses)
        rows = []
        for slot in sorted(places):
            rows += (row for place in places[slot] for row in _load(spool, place))
            if len(rows) >= _TABLE_ROWS or slot == max(places):
                yield _table(rows, lapses).sort_values("start", kind="stable", ignore_index=True)
                rows = []


class _Lapses:
    """Fills in the name of a track that loses it and later gets the same one back."""

    def __init__(self) -> None:
        self.names = [""]  # by the number of the lapse; 0 is no lapse
        self._last_names: dict[tuple[str, str], str] = {}
        self._open: dict[tuple[str, str], int] = {}

    def number(self, source: str, person: Appearance) -> int:
        track = source, person.id
        if person.name:
            lapse = self._open.pop(track, 0)
            if lapse and self._last_names[track] == person.name:
                self.names[lapse] = person.name
            self._last_names[track] = person.name
        elif track in self._last_names and track not in self._open:
            self._open[track] = len(self.names)
            self.names.append("")
        return self._open.get(track, 0)


def _rows_by_slot(batch: list[tuple[int, Span]], lapses: _Lapses) -> dict[int, _Rows]:
    slots: defaultdict[int, _Rows] = defaultdict(list)
    for number, (source, start, duration, line, people) in batch:
        is_dated = start >= FIRST_DATE
        clock, slot = (-1, int(start // _SLOT_SECONDS)) if is_dated else (number, _UNDATED)
        slots[slot] += (
            (clock, source, start, duration, line, lapses.number(source, person), *person)
            for person in people or [NOBODY]
        )
    return slots


def _load(spool: IO[bytes], place: int) -> _Rows:
    spool.seek(place)
    return pickle.loads(zlib.decompress(pickle.load(spool)))


def _table(rows: _Rows, lapses: _Lapses) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table["name"] += table.pop("lapse").map(lapses.names.__getitem__)
    table["person"] = table["name"].where(table["name"] != "", table["source"] + "\n" + table["id"])
    table["mood"] = table["mood"].fillna(table["valence"])  # older results have no mood
    return table
