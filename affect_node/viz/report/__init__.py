"""A summary as one HTML page, which needs no network and no scripts."""

from collections.abc import Sequence
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from affect_node.errors import AffectError
from affect_node.offline.recordings.frame import FIRST_DATE
from affect_node.offline.summary import Summary, spells
from affect_node.offline.summary.moments import LABELS
from affect_node.offline.summary.periods import PERIOD_SECONDS
from affect_node.offline.summary.profiles import GroupProfile, rows_of
from affect_node.offline.summary.table_reader import DATA_FRAME, TABLE_SUFFIXES
from affect_node.viz.palette import COLOURS
from affect_node.viz.report import wording
from affect_node.viz.report.chart import chart_of
from affect_node.viz.report.concern import concern_of, last_of_several_days, worst_first

REPORT_SUFFIXES = (".html", ".htm")
_MOST_GROUPS = 100
_MOST_PERIODS = 100  # for each group
_MOST_SPELLS = 5


def write_report(path: Path, summary: Summary, problems: Sequence[AffectError]) -> None:
    grouping, profiler = summary.grouping, summary.profiler
    assert profiler
    totals = profiler.totals()
    seen = totals[totals["seconds"] > 0]
    # Only a group that is one person has a usual, and days on which it should be seen.
    is_by_person = [key for key in grouping.titles if key not in grouping.periods] == ["name"]
    day = last_of_several_days(profiler) if is_by_person else None
    is_by_name = "name" in grouping.titles
    candidates = seen if is_by_name else seen.nlargest(_MOST_GROUPS, "seconds").sort_index()
    concerns = [concern_of(one, day, grouping.zone) for one in profiler.profiles(candidates)]
    concerns = (worst_first(concerns) if is_by_name else concerns)[:_MOST_GROUPS]
    sections = [
        {
            "number": number,
            "title": _title(concern.profile.figures, grouping.titles),
            "concern": concern,
            "figures": concern.profile.figures,
            "charts": [chart_of(timeline, grouping.zone) for timeline in concern.profile.timelines],
            "spells": concern.profile.spells[:_MOST_SPELLS],
            "tables": _period_tables(summary, concern.profile, day),
        }
        for number, concern in enumerate(concerns, start=1)
    ]
    template = _environment(grouping.zone).get_template("page.html")
    html = template.render(
        inputs=list(map(str, summary.inputs)),
        may_lack_frames=any(
            one == DATA_FRAME or one.suffix.lower() in TABLE_SUFFIXES for one in summary.inputs
        ),
        remarks=[*summary.remarks, *map(str, problems)],
        extent=profiler.extent,
        day=day,
        is_by_name=is_by_name,
        sections=sections,
        groups_left_out=len(seen) - len(sections),
        groups_unseen=len(totals) - len(seen),
        most_periods=_MOST_PERIODS,
        first_date=FIRST_DATE,
        colours={label: COLOURS[label] for label in LABELS},
        low=profiler.low,
        rules=spells,
    )
    path.write_text(html, encoding="utf-8", errors="replace")


def _period_tables(
    summary: Summary, profile: GroupProfile, last_day: str | None
) -> dict[str, list[dict[str, Any]]]:
    """Rows by the table's heading. Each has `when`, a period as the summary names it."""
    grouping, tables = summary.grouping, {}
    if last_day and len(days := profile.days.set_index("day")):
        calendar = pd.date_range(days.index.min(), days.index.max()).strftime("%Y-%m-%d")
        tables["day"] = days.reindex(calendar).fillna({"seconds": 0}).assign(when=calendar)
    if grouping.periods:
        finest = min(grouping.periods, key=PERIOD_SECONDS.__getitem__)
        rows = rows_of(summary.table, grouping.groups, profile.key)
        tables.setdefault(finest, rows.assign(when=rows[finest]))
    return {period: rows.to_dict("records") for period, rows in tables.items()}


def _title(figures: dict[str, Any], titles: dict[str, str]) -> str:
    parts = [
        (figures[key] or "Strangers") if key == "name" else f"{title} {figures[key] or '(none)'}"
        for key, title in titles.items()
        if key in figures
    ]
    return ", ".join(parts) or "Everyone"


def _environment(zone: tzinfo | None) -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        duration=wording.duration,
        percent=wording.percent,
        signed=wording.signed,
        period=partial(wording.period, zone=zone),
    )
    environment.globals.update(
        stretch=partial(wording.stretch, zone=zone), zone_name=partial(wording.zone_name, zone=zone)
    )
    return environment
