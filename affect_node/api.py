"""The commands `affect analyze` and `affect summarize`, as functions that return DataFrames."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from affect_node.cli.analyze_run import Destinations, run
from affect_node.errors import AffectError
from affect_node.offline.analysis import Analysis
from affect_node.offline.findings import Reading
from affect_node.offline.outputs.tables import people_layout
from affect_node.offline.recordings import find_recordings
from affect_node.offline.summary import Grouping, summarise
from affect_node.offline.summary.labels import SourceLabels
from affect_node.offline.summary.periods import zone_named
from affect_node.settings import Settings
from affect_node.support.files import output_file, refuse_to_overwrite
from affect_node.viz.report import REPORT_SUFFIXES, write_report

File = str | os.PathLike[str]
Table: TypeAlias = File | pd.DataFrame


def analyze(
    inputs: File | Iterable[File],
    *,
    settings: Settings | Mapping[str, Any] | None = None,
    state: File | None = None,
    learn: bool = False,
    crops: bool = False,
    fps: float = 10,
    topic: str | None = None,
    unsmoothed: bool = False,
    empty_frames: bool = False,
    events: File | None = None,
    landmarks: File | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """A row for each person in each frame of images, folders, videos or rosbags.

    Input that cannot be read is left out with a warning, unless nothing can be read.
    """
    if not fps > 0 or jobs < 0:
        raise AffectError("fps must be above 0, and jobs 0 or more")
    names, layout = list(map(str, _listed(inputs))), people_layout(unsmoothed, empty_frames)
    analysis = Analysis(
        _settings(settings), _path(state), learn, crops, with_landmarks=bool(landmarks)
    )
    rows: list[list[Any]] = []

    def collect(reading: Reading) -> None:
        rows.extend(list(map(row.get, layout.columns)) for row in layout.rows(reading))

    destinations = Destinations(events=_path(events), landmarks=_path(landmarks), collect=collect)
    recordings = find_recordings(names, crops, fps, topic)
    remarks = run(names, recordings, analysis, destinations, jobs, scheduler)
    try:
        remarks.conclude(analysis.settings.face_min_size)
    except AffectError as loss:
        warnings.warn(str(loss), stacklevel=2)
    table = pd.DataFrame(rows, columns=layout.columns)
    # A column without values is of floats, as when pandas reads the command's CSV.
    return table.astype(dict.fromkeys(table.columns[table.isna().all()], float))


def summarize(
    table: Table | Iterable[Table],
    by: str | Sequence[str] = "name",
    *,
    labels: Table | None = None,
    timezone: str | None = None,
    report: File | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """A row for each person, period or condition, from one or more results of `analyze`.

    What the command would warn of, or leave out as damaged, is a Python warning.
    """
    inputs, zone = list(map(_table, _listed(table))), zone_named(timezone)
    label_table = None if labels is None else _table(labels)
    page = _path(report)
    refuse_to_overwrite((one for one in (*inputs, label_table) if isinstance(one, Path)), [page])
    source_labels = None if label_table is None else SourceLabels(label_table, zone)
    grouping = Grouping.by(by if isinstance(by, str) else ",".join(by), source_labels, zone)
    low = _settings(settings).mood_low
    problems: list[AffectError] = []
    with ExitStack() as drafts:
        draft = page and drafts.enter_context(output_file(page, REPORT_SUFFIXES))
        summary = summarise(inputs, grouping, low, problems.append, profiled=bool(draft))
        if draft:
            write_report(draft, summary, problems)
    for remark in (*summary.remarks, *map(str, problems)):
        warnings.warn(remark, stacklevel=2)
    return summary.to_frame()


def _listed(inputs: Any) -> list[Any]:
    listed = [inputs] if isinstance(inputs, str | os.PathLike | pd.DataFrame) else list(inputs)
    if not listed:
        raise AffectError("the list of inputs is empty")
    return listed


def _path(file: File | None) -> Path | None:
    return Path(file) if file else None


def _table(table: Table) -> Path | pd.DataFrame:
    return table if isinstance(table, pd.DataFrame) else Path(table)


def _settings(settings: Settings | Mapping[str, Any] | None) -> Settings:
    return settings if isinstance(settings, Settings) else Settings.from_mapping(settings or {})
