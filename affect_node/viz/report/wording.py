"""Numbers and times as a reader would say them."""

import math
from datetime import datetime, tzinfo

from affect_node.offline.recordings.frame import FIRST_DATE
from affect_node.offline.summary.periods import is_ambiguous, local_time

_UNKNOWN = "\N{EN DASH}"


def duration(seconds: float) -> str:
    if seconds < 59.5:
        return f"{round(seconds, 1 if seconds < 10 else 0):g} s"
    if seconds < 3599.5:
        (large, small), units = divmod(round(seconds), 60), ("min", "s")
    else:
        (large, small), units = divmod(round(seconds / 60), 60), ("h", "min")
    return f"{large} {units[0]}" + (f" {small} {units[1]}" if small else "")


def signed(rating: float) -> str:
    return f"{round(rating, 2) + 0.0:+.2f}".replace("-", "\N{MINUS SIGN}")


def percent(share: float) -> str:
    if math.isnan(share):
        return _UNKNOWN
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def stretch(start: float, end: float, zone: tzinfo | None, with_year: bool = False) -> str:
    """From when to when. The day is said once, unless it changes."""
    if start < FIRST_DATE:
        return f"{duration(start)} to {duration(end)} into the recording"
    first, last = local_time(start, zone), local_time(end, zone)
    day = "%a %d %b %Y" if with_year else "%a %d %b"
    second_day = "" if first.date() == last.date() else f"{last:{day}}, "
    times = [_clock(time, zone, with_seconds=end - start < 60) for time in (first, last)]
    return f"{first:{day}}, {times[0]} to {second_day}{times[1]}"


def period(name: str, zone: tzinfo | None) -> str:
    """A minute, hour or day as the table names it."""
    if name.lstrip("-").isdecimal():
        return name
    time = datetime.fromisoformat(name)
    if "T" not in name:
        return f"{time:%a %d %b %Y}"
    return f"{time:%d %b}, {_clock(time.astimezone(zone), zone)}"


def zone_name(start: float, end: float, zone: tzinfo | None) -> str:
    """Such as `Europe/Berlin (CEST, UTC+02:00)`. The machine's own zone has only the short name."""
    times = (local_time(seconds, zone) for seconds in (start, end))
    offsets = dict.fromkeys(f"{time:%Z}, UTC{time.isoformat()[-6:]}" for time in times)
    return f"{zone or 'local time'} ({', then '.join(offsets)})"


def _clock(time: datetime, zone: tzinfo | None, with_seconds: bool = False) -> str:
    """In the hour that autumn repeats, the zone's short name tells which of the two is meant."""
    text = f"{time:%H:%M:%S}" if with_seconds else f"{time:%H:%M}"
    return f"{text} {time:%Z}" if is_ambiguous(time, zone) else text
