"""The minute, hour and day in which a time lies."""

from datetime import datetime, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import pandas as pd

from affect_node.errors import AffectError
from affect_node.offline.recordings.frame import FIRST_DATE

PERIOD_SECONDS = {"minute": 60, "hour": 3600, "day": 86400}


def zone_named(name: str | None) -> tzinfo | None:
    """None is this machine's own zone, with its daylight saving."""
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise AffectError(f"there is no time zone {name}: name one like Europe/Berlin") from error


def local_time(seconds: float, zone: tzinfo | None) -> datetime:
    return datetime.fromtimestamp(seconds, timezone.utc).astimezone(zone)


def is_ambiguous(time: datetime, zone: tzinfo | None) -> bool:
    """Whether the wall clock shows this time twice, or skips it, as daylight saving changes."""
    return len({time.replace(tzinfo=zone, fold=fold).timestamp() for fold in (0, 1)}) > 1


def periods_of(times: pd.Series, period: str, zone: tzinfo | None) -> pd.Series:
    minutes = times // 60 * 60
    return minutes.map({minute: period_name(minute, period, zone) for minute in minutes.unique()})


def period_name(seconds: float, period: str, zone: tzinfo | None) -> str:
    """With the UTC offset, which tells apart the two hours that share a name each autumn."""
    if seconds < FIRST_DATE:
        return str(int(seconds // PERIOD_SECONDS[period]))
    time = local_time(seconds, zone)
    if period == "day":
        return time.date().isoformat()
    return (time.replace(minute=0) if period == "hour" else time).isoformat(timespec="minutes")
