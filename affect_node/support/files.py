"""Listing users' files, and writing so that a crash leaves the old content or the new."""

import os
import shutil
from collections.abc import Collection, Container, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from affect_node.errors import AffectError


def files_in(folder: Path, suffixes: Container[str]) -> list[Path]:
    """In name order, at any depth, without what macOS and other systems hide there."""
    return [
        file
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` if the block succeeds."""
    draft = path.with_name(f".{path.stem}.{os.getpid()}.draft{path.suffix}")
    try:
        yield draft
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)  # a private file stays private
        _flush(draft)
        draft.replace(path)
        _flush(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def output_file(path: Path, suffixes: Collection[str]) -> AbstractContextManager[Path]:
    """Yield a temporary path that replaces the user's file. A bad name is refused at once."""
    return replacing(_checked_output(path, suffixes))


@contextmanager
def slow_output_file(path: Path, suffixes: Collection[str]) -> Iterator[Path]:
    """The same for work that may take hours, in a draft that even a kill cannot leave behind.

    The draft has no name in any folder, so its path has no suffix.
    """
    target = _checked_output(path, suffixes)
    with naming_failures(path), TemporaryFile(dir=target.parent) as nameless:
        nameless_path = Path(f"/dev/fd/{nameless.fileno()}")
        yield nameless_path
        with replacing(target) as draft:
            shutil.copyfile(nameless_path, draft)


@contextmanager
def naming_failures(path: Path | str) -> Iterator[None]:
    """Add the file's name to an error, which the system omits for a full disk."""
    try:
        yield
    except BrokenPipeError:  # whoever read our output has seen enough
        raise
    except OSError as error:
        raise AffectError(f"{path} cannot be written: {error.strerror or error}") from error


def refuse_to_overwrite(inputs: Iterable[Path], outputs: Iterable[Path | None]) -> None:
    taken = set(map(_identity, inputs))
    for path in filter(None, outputs):
        if _identity(path) in taken:
            raise AffectError(f"{path} is already an input or another output: choose another name")
        taken.add(_identity(path))


def _identity(path: Path) -> object:
    """A key that is equal for all names of one file: links, or another letter case."""
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return os.path.realpath(path)


def _checked_output(path: Path, suffixes: Collection[str]) -> Path:
    """Where the content goes: through a link, as with a shell's `>`."""
    if path.suffix.lower() not in suffixes:
        raise AffectError(f"{path} must end in {' or '.join(suffixes)}")
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise AffectError(f"there is no folder {path.parent} to write {path.name} in")
    if target.is_dir():
        raise AffectError(f"{path} is a folder")
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise AffectError(f"{path} is read-only, or no ordinary file: choose another name")
    return target


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
