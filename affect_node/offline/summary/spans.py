"""How long each frame counts for, which is what weights every figure of a summary."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from affect_node.errors import AffectError
from affect_node.offline.recordings.frame import FIRST_DATE
from affect_node.offline.summary.labels import SourceLabels, Windows
from affect_node.offline.summary.moments import Appearance, Moment

_BATCH = 20_000
_STILL_SECONDS = 0.1  # for a frame with no neighbour
_SILENCE_SECONDS = 2.0  # as the node's camera_timeout
_SLOWEST_PACE_SECONDS = 120.0
_LONGEST_THINNING_SECONDS = 10.0  # frames that a table lacks for longer were empty, not skipped
_LONGEST_ABSENCE_SECONDS = 31 * 86400

Item = TypeVar("Item")
# The source, the start, the duration, the line of the labels file or 0, and who was there.
Span = tuple[str, float, float, int, list[Appearance]]


def spans_of(moments: Iterable[Moment], labels: SourceLabels | None) -> Iterator[Span]:
    """A span crosses neither the edge of a label nor that of a minute, and so of an hour or day."""
    for _, recording in groupby(moments, key=lambda moment: moment.source):
        yield from _labelled_spans(recording, labels)


def _labelled_spans(recording: Iterator[Moment], labels: SourceLabels | None) -> Iterator[Span]:
    first = next(recording)
    began = None if first.frame and first.time >= FIRST_DATE else first.time
    windows = labels.windows(first.source, began) if labels else Windows()
    for source, start, duration, people in _spans(chain([first], recording)):
        while duration > 1e-6:
            edge = min(start - start % 60 + 60, windows.next_edge(start))
            part, row = min(duration, edge - start), windows.row_at(start)
            if part > 1e-6:
                yield source, start, part, row.line if row else 0, people
            start, duration = edge, duration - part


def _spans(recording: Iterable[Moment]) -> Iterator[tuple[str, float, float, list[Appearance]]]:
    """A frame lasts until the next. Before a break, it lasts as long as the one before it did."""
    waiting: list[Moment] = []
    pace = None
    for batch in batches(recording):
        moments = waiting + batch
        gaps, is_unbroken, is_absence = _gaps(moments)
        pace = pace or next(iter(gaps[is_unbroken & (gaps > 0)].tolist()), None)
        for moment, gap, unbroken, absence in zip(
            moments, gaps.tolist(), is_unbroken.tolist(), is_absence.tolist(), strict=False
        ):
            pace = gap if unbroken and gap else pace
            duration = gap if unbroken else pace or _STILL_SECONDS
            yield moment.source, moment.time, duration, moment.people
            if absence:
                yield moment.source, moment.time + duration, gap - duration, []
        waiting = moments[-1:]
    (last,) = waiting
    yield last.source, last.time, pace or _STILL_SECONDS, last.people


def _gaps(moments: list[Moment]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The seconds from each frame to the next; whether the two follow on; and if they do not,
    whether that is because a table left out empty frames, and not because the camera stopped."""
    gaps = np.diff([moment.time for moment in moments])
    steps = np.diff([moment.frame for moment in moments])
    if np.count_nonzero(gaps == 0) > max(2, len(gaps) / 4):
        stuck = moments[np.argmax(gaps == 0)]
        raise AffectError(
            f"the time of {stuck.source} stands still at {stuck.time:.0f}: "
            "a spreadsheet may have rounded it, or the camera does not stamp its images"
        )
    longest = np.clip(3 * _usual(gaps), _SILENCE_SECONDS, _SLOWEST_PACE_SECONDS)
    lacks_frames = (steps > np.maximum(2 * _usual(steps), 2)) | (
        (steps > 1) & (gaps > _LONGEST_THINNING_SECONDS)
    )
    is_unbroken = (gaps >= 0) & (gaps <= longest) & ~lacks_frames
    is_filled = gaps <= np.minimum(steps * _SILENCE_SECONDS, _LONGEST_ABSENCE_SECONDS)
    return gaps, is_unbroken, lacks_frames & is_filled


def _usual(values: np.ndarray) -> np.ndarray:
    """The median of five around each, so that the rate may change within a recording."""
    if not len(values):
        return values
    return np.median(sliding_window_view(np.pad(values, 2), 5), axis=1)


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, _BATCH)):
        yield batch
