"""`affect summarize`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from affect_node.cli.options import Assignments, ParamsFile
from affect_node.errors import AffectError


def summarize(
    inputs: Annotated[
        list[Path], Argument(help="Results of `affect analyze`, or rosbags of ~/people.")
    ],
    by: Annotated[
        str,
        Option(
            metavar="COLUMNS",
            help="With commas: source, name, id, minute, hour, day, or any column of --labels.",
        ),
    ] = "name",
    labels: Annotated[
        Path | None,
        Option(help="A CSV with `source`, your own columns, and maybe `start` and `end`."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .csv file; else CSV is printed.")
    ] = None,
    report: Annotated[Path | None, Option(help="Also write a report, as one .html file.")] = None,
    timezone: Annotated[
        str | None, Option(help="For hours and days, like Europe/Berlin; else this machine's.")
    ] = None,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Sum up results: a row for each person, period or condition."""
    from affect_node.cli.parameter_files import read_settings
    from affect_node.offline.summary import Grouping, summarise
    from affect_node.offline.summary.labels import SourceLabels
    from affect_node.offline.summary.periods import zone_named
    from affect_node.support.files import output_file, refuse_to_overwrite
    from affect_node.support.progress import note
    from affect_node.viz.report import REPORT_SUFFIXES, write_report

    refuse_to_overwrite(filter(None, [*inputs, labels]), [output, report])
    low, zone = read_settings(params, assignments or []).mood_low, zone_named(timezone)
    grouping = Grouping.by(by, SourceLabels(labels, zone) if labels else None, zone)
    problems: list[AffectError] = []
    with ExitStack() as drafts:
        table = output and drafts.enter_context(output_file(output, [".csv"]))
        page = report and drafts.enter_context(output_file(report, REPORT_SUFFIXES))
        summary = summarise(inputs, grouping, low, problems.append, profiled=bool(page))
        if page:
            write_report(page, summary, problems)
        if table:
            with table.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
                summary.write_csv(file)
        else:
            summary.write_csv(sys.stdout)
    for remark in summary.remarks:
        note(f"warning: {remark}")
    if problems:
        raise AffectError("; ".join(map(str, problems)))
