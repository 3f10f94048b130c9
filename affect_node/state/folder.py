"""Opening a state folder. Nothing is changed in a folder that is not one."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from affect_node.errors import AffectError
from affect_node.learning.network import Factory
from affect_node.settings import default_state_folder
from affect_node.state import old_folders
from affect_node.state.database import (
    DATABASE_FILE,
    FORMAT,
    RESERVE_FILE,
    Database,
    UnreadableState,
    UnwritableState,
)
from affect_node.state.old_folders import MARKER_FILE
from affect_node.state.transaction import Transaction
from affect_node.support.files import write_atomically

_LITTER = ("lost+found", ".DS_Store", ".gitkeep", ".state.*.draft.json", RESERVE_FILE)
_PATIENCE_SECONDS = 10.0  # for another process that is converting the folder


def open_folder(folder: Path, factory: Factory, writable: bool) -> Database:
    """For writing, the folder is made or converted if need be. For reading, it stays as it is."""
    try:
        folder = _merged_into(folder)
        if writable:
            _make(folder)
        if folder.is_dir():
            _require_ours(folder)
        database = Database(folder, writable)
        if _format(folder) == FORMAT:
            database.check()
        if writable or _format(folder) != FORMAT or _old_folders(folder):
            database = _converted(folder, factory, writable)
    except OSError as error:
        raise UnreadableState(folder, f"{error.filename}: {error.strerror}") from error
    return database


def require_state_folder(folder: Path) -> None:
    """Refuse a folder with no state, so that a mistyped path cannot hide the opt-outs."""
    if not (folder.is_dir() or _old_folders(folder.resolve())):
        raise AffectError(f"there is no state folder {folder}")


def start_over(folder: Path) -> None:
    """Delete a state that cannot be read."""
    for each in {folder := _merged_into(folder), *_old_folders(folder)}:
        old_folders.delete(each)
        for name in (MARKER_FILE, DATABASE_FILE, f"{DATABASE_FILE}-journal"):
            (each / name).unlink(missing_ok=True)


def _converted(folder: Path, factory: Factory, writable: bool) -> Database:
    """Old files are deleted last, and the table `converted` says which are already in the
    database. So a conversion that is killed at any point goes on at the next start."""
    database = Database(folder, writable=True, in_memory=not writable)
    with ExitStack() as locks:
        if writable:
            locks.enter_context(_locked(folder))
        database.create()
        with database.reading() as connection:
            done = [
                _beside(folder, name) for (name,) in connection.execute("SELECT * FROM converted")
            ]
        for old in [one for one in _old_folders(folder) if one not in done]:
            if writable and old != folder:
                locks.enter_context(_locked(old))
            with database.writing() as connection:
                old_folders.convert(old, Transaction(connection, factory), is_own=old == folder)
                connection.execute("INSERT INTO converted VALUES (?)", [old.name * (old != folder)])
            done.append(old)
        if writable:
            _finish(database, done)
    database.writable = writable
    return database


def _finish(database: Database, converted: list[Path]) -> None:
    folder = database.folder
    try:
        if _format(folder) != FORMAT:  # which also keeps an older release from running on it
            write_atomically(folder / MARKER_FILE, json.dumps({"format": FORMAT}).encode())
        for old in (one for one in converted if not one.is_symlink()):
            old_folders.delete(old)
            if old != folder:  # a link takes its place, for whatever still names it
                (old / MARKER_FILE).unlink(missing_ok=True)
                with suppress(OSError):
                    old.rmdir()
                with suppress(FileExistsError):
                    old.symlink_to(folder.name)
    except OSError as error:
        raise UnwritableState(folder, error.strerror) from error
    if converted:
        with database.writing() as connection:
            connection.execute("DELETE FROM converted")
    database.keep_reserve()


def _merged_into(folder: Path) -> Path:
    """The folder to use. Older releases kept one for each node; the default one replaces those."""
    default, folder = default_state_folder().resolve(), folder.resolve()
    return default if folder.parent == default.parent and _is_old(folder) else folder


def _old_folders(folder: Path) -> list[Path]:
    others = sorted(folder.parent.glob("*")) if folder == default_state_folder().resolve() else []
    candidates = dict.fromkeys([folder, *others])
    return [one for one in candidates if not one.is_symlink() and _is_old(one)]


def _beside(folder: Path, name: str) -> Path:
    return folder.parent / name if name else folder


def _is_old(folder: Path) -> bool:
    return folder.is_dir() and _format(folder) != FORMAT and old_folders.is_marked(folder)


def _format(folder: Path) -> int | None:
    with suppress(FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        if (found := json.loads((folder / MARKER_FILE).read_bytes())["format"]) > FORMAT:
            raise AffectError(f"{folder} is from a newer affect_node: upgrade to open it")
        return found
    return None


def _make(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UnwritableState(folder, error.strerror) from error
    _require_ours(folder)
    if not os.access(folder, os.W_OK):
        raise UnwritableState(folder, "it is read-only")
    with suppress(PermissionError):  # it is another user's
        folder.chmod(0o700)


def _require_ours(folder: Path) -> None:
    """Refuse a folder that holds other files. An empty one is accepted."""
    if _is_ours(folder) or all(any(map(one.match, _LITTER)) for one in folder.iterdir()):
        return
    markers = [*folder.glob(f"*/{MARKER_FILE}"), *folder.glob(f"*/*/{MARKER_FILE}")]
    if below := sorted(str(one.parent) for one in markers if _is_ours(one.parent)):
        raise AffectError(
            f"{folder} is not a state folder: name one below it ({', '.join(below[:5])})"
        )
    raise AffectError(
        f"{folder} holds other files and is not a state folder: name one that is, or a new one"
    )


def _is_ours(folder: Path) -> bool:
    if _format(folder) == FORMAT or old_folders.is_marked(folder):
        return True
    # The marker may be lost, or not yet written.
    names = {one.name for one in folder.iterdir() if not any(map(one.match, _LITTER))}
    return DATABASE_FILE in names and names <= {MARKER_FILE, DATABASE_FILE, "state.db-journal"}


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """A node of an older release holds this lock for as long as it runs."""
    descriptor, deadline = os.open(folder, os.O_RDONLY), time.monotonic() + _PATIENCE_SECONDS
    try:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() > deadline:
                raise AffectError(f"{folder} is in use by an older affect_node: stop that first")
            time.sleep(0.02)
        yield
    finally:
        os.close(descriptor)
