"""Who needs a look: each person's time low, which over several days is set against their usual."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import tzinfo

from affect_node.offline.recordings.frame import FIRST_DATE
from affect_node.offline.summary.periods import period_name
from affect_node.offline.summary.profiles import GroupProfile, Profiler
from affect_node.offline.summary.spells import Spell

_LONGEST_SHIFT_SECONDS = 16 * 3600  # one night is not two days
_LEAST_SHARE_OF_A_DAY = 0.01  # nor are the few seconds by which a file runs past midnight a day


@dataclass(frozen=True)
class Concern:
    """Of the whole time, or of the last day if there are several."""

    profile: GroupProfile
    seconds: float
    low_seconds: float
    spell: Spell | None  # the longest
    usual_share: float | None = None  # of the time seen that was low: the earlier days' median
    last_seen: str | None = None  # the day

    @property
    def excess_seconds(self) -> float:
        return self.low_seconds - (self.usual_share or 0) * self.seconds


def last_of_several_days(profiler: Profiler) -> str | None:
    if not profiler.extent or profiler.extent[1] - profiler.extent[0] <= _LONGEST_SHIFT_SECONDS:
        return None
    days = profiler.days()
    recorded = (days["seconds"] + days["seconds_absent"]).groupby(days["day"]).min()
    last = recorded.index[recorded >= _LEAST_SHARE_OF_A_DAY * recorded.median()].max()
    return last if last > recorded.index.min() else None


def concern_of(profile: GroupProfile, day: str | None, zone: tzinfo | None) -> Concern:
    if not day:
        figures = profile.figures
        longest = next(iter(profile.spells), None)
        return Concern(profile, figures["seconds"], figures["low_seconds"], longest)
    seen = profile.days[profile.days["seconds"] > 0]
    earlier, latest = seen[seen["day"] < day], seen[seen["day"] >= day]
    spells = (
        spell
        for spell in profile.spells
        if spell.start >= FIRST_DATE and period_name(spell.end - 1e-3, "day", zone) >= day
    )
    return Concern(
        profile,
        latest["seconds"].sum(),
        latest["low_seconds"].sum(),
        next(spells, None),
        (earlier["low_seconds"] / earlier["seconds"]).median() if len(earlier) else None,
        seen["day"].max() if len(seen) else None,
    )


def worst_first(concerns: Iterable[Concern]) -> list[Concern]:
    """Strangers go last: they are many people, and nobody can be sent to see them."""
    return sorted(
        concerns,
        key=lambda concern: (
            concern.profile.figures["name"] == "",
            not concern.seconds,
            not concern.low_seconds,
            -round(concern.excess_seconds if concern.low_seconds else 0),
            -round(concern.low_seconds),
        ),
    )
