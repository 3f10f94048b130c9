"""What the node would publish for some recordings, against their owner's labels."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from affect_node.categories import CATEGORIES, UNCERTAIN, category_named
from affect_node.offline.analysis import Analysis
from affect_node.offline.findings import Reading
from affect_node.offline.recordings import Recording, find_recordings
from affect_node.offline.remarks import Remarks
from affect_node.offline.study import Study
from affect_node.offline.summary.labels import SourceLabels
from affect_node.residents.names import folded
from affect_node.support.progress import note
from affect_node.support.tables import Row, as_text, unguarded


class Recall(NamedTuple):
    name: str
    model: str  # factory or learned
    category: str
    seconds: float
    recall: float
    unanswered: float  # the share that was `uncertain`, withheld, or without the person


class Scorer:
    def __init__(self, path: Path, crops: bool, fps: float, topic: str | None) -> None:
        """Every label is checked before the first frame is read."""
        self._labels, self._frame_seconds = SourceLabels(path), 1 / fps
        rows = self._labels.rows
        if "emotion" not in self._labels.columns:
            raise rows[0].error("there is no column named emotion")
        self._categories = {row.line: _category(row) for row in rows}
        self._names = dict.fromkeys(row["name"] for row in rows)
        sources = list(dict.fromkeys(map(_source, rows)))
        self._recordings: list[Recording] = find_recordings(sources, crops, fps, topic)
        self._remarks = Remarks(len(sources))
        self._used: set[int] = set()

    def scores(self, analysis: Analysis, model: str) -> list[Recall]:
        answers: dict[tuple[str, str], dict[str, float]] = defaultdict(
            lambda: defaultdict(float)
        )  # seconds, by what was said
        with closing(Study(analysis, self._recordings).in_turn()) as findings:
            readings = self._remarks.readings(findings)
            for source, own in groupby(readings, lambda one: one.source):
                for row, record, seconds in self._labelled(source, own):
                    self._used.add(row.line)
                    if category := self._categories[row.line]:
                        name = unguarded(row["name"])
                        answers[name, category][_published(record, name)] += seconds
        self._remarks.require_a_frame()
        order = sorted(answers, key=lambda key: (folded(key[0]), CATEGORIES.index(key[1])))
        return [_score(*key, model, answers[key]) for key in order]

    def conclude(self, smallest_face: int) -> None:
        for remark in self._labels.remarks(self._used):
            note(f"warning: {remark}")
        self._remarks.conclude(smallest_face)

    def _labelled(
        self, source: str, readings: Iterable[Reading]
    ) -> Iterator[tuple[Row, dict[str, Any], float]]:
        """Each frame stands for the time since the one before."""
        last, windows = None, []
        for reading in readings:
            time = reading.seconds
            if last is None:
                windows = [self._labels.windows(source, time, name=one) for one in self._names]
            is_next = last is not None and 0 < time - last <= 2
            seconds = time - (last or 0) if is_next else self._frame_seconds
            rows, last = filter(None, (one.row_at(time) for one in windows)), time
            yield from ((row, reading.record, seconds) for row in rows)


def lines_of(scores: list[Recall]) -> Iterator[str]:
    for name, model in sorted({one[:2] for one in scores}):
        own = [one for one in scores if one[:2] == (name, model)]
        seconds = sum(one.seconds for one in own)
        accuracy = sum(one.recall * one.seconds for one in own) / seconds
        mean_recall = sum(one.recall for one in own) / len(own)
        yield (
            f"{name or 'in focus'}, {model}: accuracy {accuracy:.1%}, "
            f"mean recall {mean_recall:.1%}, of {seconds:.1f} s"
        )
        yield "  " + ", ".join(f"{one.category} {one.recall:.0%}" for one in own)


def write_scores(path: Path, scores: list[Recall]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = (one._replace(name=as_text(one.name)) for one in scores)
        csv.writer(file).writerows([Recall._fields, *rows])


def _score(name: str, category: str, model: str, said: dict[str, float]) -> Recall:
    seconds = sum(said.values())
    figures = seconds, said[category] / seconds, said[UNCERTAIN] / seconds
    return Recall(name, model, category, *(round(one, 4) for one in figures))


def _published(record: dict[str, Any], name: str) -> str:
    """For the person of that name, or else for the one in focus, unless they are somebody else."""
    focus = [one for one in record["people"] if one["id"] == record["focus"]]
    named = [one for one in record["people"] if name and folded(one["name"] or "") == folded(name)]
    people = named or [one for one in focus if not (name and one["name"])]
    return people[0]["emotion"] if people else UNCERTAIN


def _category(row: Row) -> str | None:
    """None for a row that is not labelled yet."""
    if row["emotion"] and not category_named(row["emotion"]):
        raise row.error(f"emotion is {row['emotion']!r}, which is none of {', '.join(CATEGORIES)}")
    return category_named(row["emotion"])


def _source(row: Row) -> str:
    """From the labels' own folder, or else from the working one."""
    written = PureWindowsPath(unguarded(row["source"])).as_posix()
    if not (found := [one for one in (row.path.parent / written, Path(written)) if one.exists()]):
        raise row.error(f"{row['source']} does not exist, beside the labels or here")
    return str(found[0])
