"""One run of `affect analyze`: where the work is done, and where its results go."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from affect_node.errors import AffectError
from affect_node.offline.analysis import Analysis
from affect_node.offline.findings import Reading
from affect_node.offline.outputs import Writer
from affect_node.offline.outputs.tables import EVENTS, LANDMARKS, TableLayout, people_layout
from affect_node.offline.recordings import Recording
from affect_node.offline.recordings.recording import LiveCamera
from affect_node.offline.remarks import Remarks
from affect_node.offline.study import Study
from affect_node.offline.study.checkpoints import open_checkpoints
from affect_node.offline.study.executors import OpenExecutor, cluster, processes
from affect_node.support.files import naming_failures, refuse_to_overwrite, slow_output_file
from affect_node.support.progress import note, track


@dataclass(frozen=True)
class Destinations:
    table: Path | None = None
    overlay: Path | None = None
    plot: Path | None = None
    faces: Path | None = None
    skeletons: Path | None = None
    events: Path | None = None
    landmarks: Path | None = None
    layout: TableLayout = field(default_factory=people_layout)
    collect: Writer | None = None  # takes the readings in place of the table

    @property
    def paths(self) -> list[Path]:
        return [value for value in vars(self).values() if isinstance(value, Path)]


def run(
    inputs: Sequence[str],
    recordings: Sequence[Recording],
    analysis: Analysis,
    destinations: Destinations,
    jobs: int,
    scheduler: str | None,
) -> Remarks:
    """The caller concludes the remarks, which raises if some of the input was lost."""
    refuse_to_overwrite((file for one in recordings for file in one.files), destinations.paths)
    if any(isinstance(one, LiveCamera) for one in recordings[:-1]):
        raise AffectError("a camera never ends, so it must be the last input")
    is_live = isinstance(recordings[-1], LiveCamera)
    in_turn = "--learn" if analysis.learn else "--overlay" if destinations.overlay else ""
    in_turn = "a camera" if is_live else in_turn
    if in_turn and (scheduler or jobs != 1):
        note(f"{in_turn} needs the frames in order, so they are all read in this process")
    elif scheduler:
        analysis = analysis.from_anywhere()
        recordings = [replace(one, root=Path.cwd()) for one in recordings]

    study, remarks = Study(analysis, recordings), Remarks(sum(len(one.names) for one in recordings))
    try:
        with ExitStack() as held:
            if in_turn or (len(recordings) == 1 and not scheduler):
                findings = study.in_turn()
            else:
                checkpoints = held.enter_context(open_checkpoints(inputs, analysis, recordings))
                findings = study.resumably(checkpoints, _executor(jobs, scheduler))
            write = held.enter_context(_writing(destinations))
            readings: Iterable[Reading] = remarks.readings(held.enter_context(closing(findings)))
            _write_all(track(readings, "frames", shown=len(recordings) == 1), write, is_live)
            remarks.require_a_frame()
    except KeyboardInterrupt:
        note("affect: stopped before the end; no output file was written")
        raise
    return remarks


def _executor(jobs: int, scheduler: str | None) -> OpenExecutor | None:
    if scheduler:
        return partial(cluster, scheduler)
    jobs = jobs or (
        len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    )
    return partial(processes, jobs) if jobs > 1 else None


def _write_all(readings: Iterable[Reading], write: Writer, is_live: bool) -> None:
    """Ctrl-C ends a camera normally, but it interrupts any other recording."""
    source = ""
    try:
        for reading in readings:
            source = reading.source
            write(reading)
    except KeyboardInterrupt:
        if not (is_live and source.startswith("camera ")):
            raise
        note("stopped; the results so far are kept")


@contextmanager
def _writing(to: Destinations) -> Iterator[Writer]:
    """Every writer finishes before any file takes the place of an older one."""
    with ExitStack() as held:
        parts: list[tuple[Path | str, AbstractContextManager[Writer]]] = []
        if to.collect:
            parts.append(("the table", nullcontext(to.collect)))
        elif not to.table:
            parts.append(("the standard output", _writing_table(None, ".csv", to.layout)))
        for path, layout in ((to.table, to.layout), (to.events, EVENTS), (to.landmarks, LANDMARKS)):
            if path:
                draft = held.enter_context(slow_output_file(path, (".csv", ".jsonl")))
                parts.append((path, _writing_table(draft, path.suffix.lower(), layout)))
        if to.faces or to.skeletons:
            from affect_node.offline.outputs.data_sets import saving_faces, saving_skeletons

            savers = ((to.faces, saving_faces), (to.skeletons, saving_skeletons))
            parts += [(folder, saving(folder)) for folder, saving in savers if folder]
        if to.overlay:
            from affect_node.viz.film import OVERLAY_SUFFIXES, writing_overlay

            draft = held.enter_context(slow_output_file(to.overlay, OVERLAY_SUFFIXES))
            parts.append((to.overlay, writing_overlay(draft, to.overlay.suffix.lower())))
        if to.plot:
            from affect_node.viz.plot import PLOT_SUFFIXES, writing_plot

            draft = held.enter_context(slow_output_file(to.plot, PLOT_SUFFIXES))
            parts.append((to.plot, writing_plot(draft, to.plot.suffix.lower())))
        writers = []
        for name, part in parts:
            held.enter_context(naming_failures(name))
            writers.append((name, held.enter_context(part)))

        def write(reading: Reading) -> None:
            for name, writer in writers:
                with naming_failures(name):
                    writer(reading)

        yield write


@contextmanager
def _writing_table(draft: Path | None, suffix: str, layout: TableLayout) -> Iterator[Writer]:
    with (
        draft.open("w", encoding="utf-8", newline="") if draft else nullcontext(sys.stdout) as file
    ):
        if isinstance(file, io.TextIOWrapper):
            file.reconfigure(errors="surrogateescape")  # a file's name need not be valid Unicode
        yield layout.jsonl_writer(file) if suffix == ".jsonl" else layout.csv_writer(file)
        file.flush()
