"""A timeline as SVG paths on a square of 100, which the page stretches to any width."""

from dataclasses import dataclass
from datetime import timedelta, tzinfo
from itertools import count, takewhile

import numpy as np

from affect_node.offline.recordings.frame import FIRST_DATE
from affect_node.offline.summary.periods import local_time
from affect_node.offline.summary.profiles import Timeline
from affect_node.viz.report.wording import duration, stretch

_MOST_TICKS = 6
_DAY = 86400
_TICK_SECONDS = (
    *(0.5, 1, 2, 5, 10, 30),
    *(60 * minutes for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)),
    *(_DAY * days for days in (1, 2, *(7 * 2**power for power in range(13)))),
)


@dataclass(frozen=True)
class Chart:
    paths: dict[str, str]  # by CSS class
    ticks: list[tuple[float, str]]
    caption: str


def chart_of(timeline: Timeline, zone: tzinfo | None) -> Chart:
    def across(times: np.ndarray) -> np.ndarray:
        return np.clip(100 * (times - timeline.first) / (timeline.last - timeline.first), 0, 100)

    starts = timeline.bins["start"].to_numpy()
    xs = across(starts + timeline.bin_seconds / 2)
    follows_on = np.diff(starts, prepend=-np.inf) < 1.5 * timeline.bin_seconds
    is_alone = ~follows_on & ~np.append(follows_on[1:], False)
    ys = {rating: 50 - 50 * timeline.bins[rating].to_numpy() for rating in ("arousal", "valence")}
    paths = {
        rating: "".join(
            # A move is followed by a line of no length, which shows a lone point as a dot.
            f"L{x:.2f} {y:.1f}" if joined else f"M{x:.2f} {y:.1f}h0"
            for x, y, joined in zip(xs, ys[rating], follows_on, strict=True)
        )
        for rating in ys
    }
    lone = zip(xs[is_alone], ys["valence"][is_alone], strict=True)
    paths["valence dots"] = "".join(f"M{x:.2f} {y:.1f}h0" for x, y in lone)
    ticks = _ticks(timeline.first, timeline.last, zone)
    places = across(np.array(list(ticks))).round(2).tolist()
    if timeline.first < FIRST_DATE:
        extent = "Time from the start of each recording"
    else:
        extent = stretch(timeline.first, timeline.last, zone)
    caption = f"{extent}. Each point is the mean of {duration(timeline.bin_seconds)}."
    return Chart(paths, list(zip(places, ticks.values(), strict=True)), caption)


def _ticks(first: float, last: float, zone: tzinfo | None) -> dict[float, str]:
    step = next(step for step in _TICK_SECONDS if (last - first) / step <= _MOST_TICKS)
    if first < FIRST_DATE:
        return {
            time: duration(time) for time in np.arange(np.ceil(first / step) * step, last, step)
        }
    # Counted on the wall clock, so that ticks stay on round hours when daylight saving changes.
    midnight = local_time(first, zone).replace(
        hour=0, minute=0, second=0, microsecond=0, tzinfo=zone
    )
    passed = max(0, int((first - midnight.timestamp() - 3600) // step))
    times = (midnight + timedelta(seconds=number * step) for number in count(passed))
    time_of_day = "%H:%M" if step >= 60 else "%H:%M:%S"
    return {
        time.timestamp(): f"{time:{time_of_day if time.hour or step < 3600 else '%d %b'}}"
        for time in takewhile(lambda time: time.timestamp() <= last, times)
        if time.timestamp() >= first
    }
