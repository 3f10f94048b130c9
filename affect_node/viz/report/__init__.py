"""A summary as one HTML page, which needs no network and no scripts."""

from collections.abc import Sequence
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from affect_node.offline.summary import Summary
from affect_node.offline.summary.moments import FIRST_DATE, LABELS
from affect_node.offline.summary.profiles import rows_of
from affect_node.offline.summary.spells import PAUSE_SECONDS, SHORTEST_SECONDS
from affect_node.offline.summary.table_reader import TABLE_SUFFIXES
from affect_node.viz.palette import COLOURS
from affect_node.viz.report import wording
from affect_node.viz.report.chart import chart_of

_MOST_GROUPS = 100
_MOST_PERIODS = 100  # for each group


def render_report(summary: Summary, inputs: Sequence[Path], remarks: Sequence[str]) -> str:
    assert summary.profiler
    grouping, table = summary.grouping, summary.table
    totals = summary.profiler.totals()
    seen = totals[totals["seconds"] > 0]
    shown = seen.nlargest(_MOST_GROUPS, "seconds").sort_index()
    if "name" in shown:  # strangers go last
        shown = shown.sort_values("name", key=lambda names: names == "", kind="stable")
    sections = [
        {
            "title": _title(profile.figures, grouping.titles),
            "figures": profile.figures,
            "charts": [chart_of(timeline, grouping.zone) for timeline in profile.timelines],
            "spells": profile.spells,
            "periods": rows_of(table, grouping.groups, profile.key).to_dict("records"),
        }
        for profile in summary.profiler.profiles(shown)
    ]
    template = _environment(grouping.zone).get_template("page.html")
    return template.render(
        inputs=[str(path) for path in inputs],
        may_lack_frames=any(path.suffix.lower() in TABLE_SUFFIXES for path in inputs),
        remarks=remarks,
        zone=grouping.zone,
        sections=sections,
        groups_left_out=len(seen) - len(shown),
        groups_unseen=len(totals) - len(seen),
        period_columns=grouping.periods,
        most_periods=_MOST_PERIODS,
        first_date=FIRST_DATE,
        colours={label: COLOURS[label] for label in LABELS},
        low={"valence": summary.profiler.low, "pause": PAUSE_SECONDS, "shortest": SHORTEST_SECONDS},
    )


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
        period=wording.period,
        percent=wording.percent,
        signed=wording.signed,
        moment=partial(wording.moment, zone=zone),
    )
    return environment
