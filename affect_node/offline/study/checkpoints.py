"""The findings of finished recordings, kept in the user's cache until their study ends."""

import fcntl
import gzip
import hashlib
import os
import shutil
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs

from affect_node.offline.analysis import MODEL_SETTINGS, Analysis
from affect_node.offline.findings import Finding, Remark, from_line, to_line
from affect_node.offline.recordings import Recording
from affect_node.settings import folder_named
from affect_node.support.files import naming_failures, replacing, write_atomically
from affect_node.support.progress import note

_KEPT_DAYS = 7


class Checkpoints:
    """Each is named by a digest of all that it depends on, so a stale one is never found."""

    def __init__(self, folder: Path, analysis: Analysis, recordings: Sequence[Recording]) -> None:
        method = _method_of(analysis)
        self._paths = [
            folder / f"{_digest(method, place, replace(one, root=Path()), _marks(one))}.gz"
            for place, one in enumerate(recordings)
        ]

    def is_finished(self, place: int) -> bool:
        """A recording that failed is tried again, since the cause may have passed."""
        try:
            return not any(isinstance(it, Remark) and it.is_failure for it in self.findings(place))
        except (OSError, EOFError, ValueError, zlib.error):
            return False

    def findings(self, place: int) -> Iterator[Finding]:
        with gzip.open(self._paths[place]) as lines:
            yield from map(from_line, lines)

    def keep(self, place: int, packed: bytes) -> None:
        with naming_failures(self._paths[place].parent):
            write_atomically(self._paths[place], packed)

    def keeping(self, place: int, findings: Iterable[Finding]) -> Iterator[Finding]:
        """Pass the findings on, and save them if the recording is read to its end."""
        with (
            naming_failures(self._paths[place].parent),
            replacing(self._paths[place]) as draft,
            gzip.open(draft, "wb", compresslevel=1) as lines,
        ):
            for finding in findings:
                lines.write(to_line(finding))
                yield finding


@contextmanager
def open_checkpoints(
    inputs: Sequence[str], analysis: Analysis, recordings: Sequence[Recording]
) -> Iterator[Checkpoints]:
    """They are removed if the block succeeds. A study is known by its `inputs`."""
    studies = platformdirs.user_cache_path("affect_node") / "studies"
    folder = studies / _digest([Path(name).resolve() for name in inputs])
    with ExitStack() as held:
        try:
            studies.mkdir(0o700, parents=True, exist_ok=True)
            _remove_abandoned(studies)
            folder.mkdir(0o700, exist_ok=True)
            held.enter_context(_locked(folder))
        except OSError:  # a read-only home, or the same study is running: this one cannot resume
            yield Checkpoints(Path(held.enter_context(TemporaryDirectory())), analysis, recordings)
            return
        checkpoints = Checkpoints(folder, analysis, recordings)
        try:
            yield checkpoints
        except BaseException:
            if any(map(checkpoints.is_finished, range(len(recordings)))):
                note(f"run it again to resume: what is finished waits in {folder}")
            else:
                shutil.rmtree(folder)
            raise
        shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _remove_abandoned(studies: Path) -> None:
    for folder in studies.iterdir():
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _KEPT_DAYS * 24 * 3600:
                with _locked(folder):
                    shutil.rmtree(folder)


def _method_of(analysis: Analysis) -> str:
    """The options, the state, the models, and our own code with the weights that it ships."""
    models = (getattr(analysis.settings, name) for name in MODEL_SETTINGS)
    folders = (Path(__file__).parents[2], analysis.state, *map(folder_named, models))
    files = [file for folder in folders if folder for file in sorted(folder.rglob("*"))]
    marks = [_mark(file) for file in files if file.is_file() and file.suffix != ".pyc"]
    return _digest(analysis, marks)


def _marks(recording: Recording) -> list[object]:
    return [_mark(file) for file in recording.files]


def _mark(file: Path) -> object:
    """Changes whenever the file does. It uses the ctime, which no program can set back."""
    try:
        status = file.stat()
    except OSError:
        return None
    return file.name, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
