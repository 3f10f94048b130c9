"""The SQLite file. Any number of nodes and commands may use it at once."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path

from affect_node.errors import AffectError

FORMAT = 3
DATABASE_FILE, RESERVE_FILE = "state.db", "reserve"
HOME = "home"  # the owner that stands for everyone unnamed
_RESERVE_BYTES = 1 << 20
_PATIENCE_SECONDS = 20  # for another process's transaction

# Small pages, since a round changes a few bytes in several tables.
_SCHEMA = f"""
PRAGMA page_size = 1024;
BEGIN IMMEDIATE;
CREATE TABLE household (revision TEXT, next_version INTEGER, rounds INTEGER);
CREATE TABLE owners (
    id TEXT PRIMARY KEY,
    generation TEXT DEFAULT (hex(randomblob(8))),  -- changes when what was seen of them is void
    name TEXT, excluded INTEGER, generated INTEGER, template BLOB
);
-- `plain` is the network that this one is a camera's variant of.
CREATE TABLE networks (key TEXT PRIMARY KEY, plain TEXT, source BLOB, files BLOB);
CREATE TABLE versions (number INTEGER PRIMARY KEY, created TEXT);
-- An owner's newest row is in use. An earlier one waits for a rollback.
CREATE TABLE models (
    id INTEGER PRIMARY KEY,
    owner TEXT REFERENCES owners ON DELETE CASCADE,
    since INTEGER REFERENCES versions ON DELETE CASCADE,
    network TEXT,
    revision TEXT DEFAULT (hex(randomblob(8)))
);
-- Only branches have a version other than 0. The newest is in use.
CREATE TABLE parts (
    model INTEGER REFERENCES models ON DELETE CASCADE,
    part TEXT,
    version INTEGER REFERENCES versions ON DELETE CASCADE,
    content BLOB,
    PRIMARY KEY (model, part, version)
);
CREATE TABLE log (id INTEGER PRIMARY KEY, time TEXT, verdict TEXT, reason TEXT, version INTEGER);
CREATE TABLE converted (folder TEXT PRIMARY KEY);  -- old folders whose files are yet to be deleted
INSERT INTO household VALUES (hex(randomblob(8)), 1, 0);
INSERT INTO owners (id) VALUES ('{HOME}');
INSERT INTO versions (number) VALUES (0);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class UnreadableState(AffectError):
    """The state cannot be read. Nothing may run on it, since its opt-outs would be ignored."""

    def __init__(self, folder: Path, cause: object) -> None:
        super().__init__(
            f"the state in {folder} cannot be read ({cause}), so its opt-outs cannot be honoured: "
            "check who owns its files, restore it from a backup, or run `affect state erase`"
        )


class UnwritableState(AffectError):
    def __init__(self, folder: Path, cause: object) -> None:
        super().__init__(
            f"cannot keep state in {folder} ({cause}): make room or allow writing there, or set "
            "learning.state_dir"
        )


class Database:
    def __init__(self, folder: Path, writable: bool, in_memory: bool = False) -> None:
        self.folder, self.writable, self.path = folder, writable, folder / DATABASE_FILE
        self._memory = _connect(":memory:") if in_memory else None
        self._copied = self._mark()

    @property
    def is_outdated_copy(self) -> bool:
        """Whether it is in memory, and its folder has been written since."""
        return bool(self._memory) and self._mark() != self._copied

    def create(self) -> None:
        """Create the database if it is missing. One in memory starts as a copy of any file."""
        with self._errors(), self._connection("rwc") as connection:
            if self._memory and self.path.is_file():
                with closing(_connect(f"{self.path.absolute().as_uri()}?mode=rw")) as file:
                    file.backup(connection)
            if not connection.execute("PRAGMA user_version").fetchone()[0]:
                connection.executescript(_SCHEMA)

    def check(self) -> None:
        with self.reading() as connection:
            if connection.execute("PRAGMA user_version").fetchone()[0] != FORMAT:
                raise UnreadableState(self.folder, f"{DATABASE_FILE} is empty")
            if (verdict := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise UnreadableState(self.folder, " ".join(verdict.split()))

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._connection() as connection, connection:
                connection.execute("BEGIN")
                yield connection
        except (sqlite3.Error, ValueError) as error:
            raise UnreadableState(self.folder, error) from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction: all of it is on disk when the block ends, or none."""
        if not self.writable:
            raise UnwritableState(self.folder, "it is open for reading only")
        with self._errors(), self._connection() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("UPDATE household SET revision = hex(randomblob(8))")

    def free_reserve(self) -> None:
        """Free the reserved disk space, so that opting out and forgetting work on a full disk."""
        if self.writable and not self._memory:
            with suppress(OSError):
                (self.folder / RESERVE_FILE).unlink()

    def keep_reserve(self) -> None:
        if not self._memory:
            with suppress(OSError), (self.folder / RESERVE_FILE).open("ab") as reserve:
                os.posix_fallocate(reserve.fileno(), 0, _RESERVE_BYTES)

    def compact(self) -> None:
        """Deleted rows are already overwritten. This also clears the gaps that moved rows left."""
        with suppress(sqlite3.OperationalError), self._connection() as connection:
            connection.execute("VACUUM")

    def _mark(self) -> int | None:
        """Every transaction touches the folder, with its journal."""
        return self.folder.stat().st_mtime_ns if self.folder.is_dir() else None

    def _connection(self, mode: str = "rw") -> "closing[sqlite3.Connection] | nullcontext":
        """A new one each time, so that a file which was replaced or deleted is noticed."""
        if self._memory:
            return nullcontext(self._memory)
        return closing(_connect(f"{self.path.absolute().as_uri()}?mode={mode}"))

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise UnwritableState(self.folder, error) from error
        except sqlite3.DatabaseError as error:
            raise UnreadableState(self.folder, error) from error


def _connect(uri: str) -> sqlite3.Connection:
    """With a rollback journal, which is deleted after each transaction. A write-ahead log would
    keep a forgotten person's rows."""
    connection = sqlite3.connect(
        uri, _PATIENCE_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )
    for pragma in ("foreign_keys = ON", "secure_delete = ON", "temp_store = MEMORY"):
        connection.execute(f"PRAGMA {pragma}")
    return connection
