"""An open state folder. It saves changes, and provides the latest `Roster`."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from affect_node.errors import AffectError
from affect_node.learning.network import Factory
from affect_node.residents.gallery import Gallery
from affect_node.residents.resident import Resident
from affect_node.state.database import HOME, Database, UnreadableState, UnwritableState
from affect_node.state.folder import open_folder
from affect_node.state.roster import Roster, read_roster
from affect_node.state.transaction import Transaction
from affect_node.support.inference import return_freed_memory

Answer = TypeVar("Answer")
Change = Callable[[Transaction], Answer]

_POLL_SECONDS = 0.2


class Keeper:
    """When `live`, a thread of its own does all that touches the disk, so no frame waits for it.
    Otherwise each job is done before its call returns, which makes results repeat."""

    def __init__(
        self, folder: Path | None, factory: Factory, writable: bool = False, live: bool = False
    ) -> None:
        """Without a folder, the state is in memory."""
        self._factory = factory
        if folder:
            self._database = open_folder(folder, factory, writable)
        else:
            self._database = Database(Path("/dev/null"), writable=True, in_memory=True)
            self._database.create()
        self.folder, self.writable = self._database.folder, self._database.writable
        self.failure = ""  # why the state cannot be read, if it cannot
        self.unsaved: dict[str, tuple[Resident | None, Change[str]]] = {}  # see `withdraw`
        self._thread = ThreadPoolExecutor(1, "state") if live else None
        self._lock = threading.Lock()  # never held while the disk is used
        self._polling: Future | None = None
        self._polled_at = time.monotonic()
        self._stored = self.roster = self._read(None)

    def submit(self, job: Callable[[], Answer]) -> Future[Answer]:
        """Jobs run in turn. Only they may call `change`, while `live`."""
        if self._thread:
            return self._thread.submit(job)
        future: Future[Answer] = Future()
        try:
            future.set_result(job())
        except AffectError as error:
            future.set_exception(error)
        return future

    def change(self, change: Change[Answer], deletes: bool = False) -> Answer:
        """One transaction. One that `deletes` works on a full disk too, and leaves no trace."""
        database = self._database
        try:
            with database.writing() as connection:
                answer = change(Transaction(connection, self._factory))
        except UnwritableState:
            if not deletes:
                raise
            database.free_reserve()
            with database.writing() as connection:
                answer = change(Transaction(connection, self._factory))
        if deletes:
            with suppress(UnwritableState), database.writing() as connection:
                Transaction(connection, self._factory).drop_unused_networks()
            database.compact()
            database.keep_reserve()
        self._refresh()
        return answer

    def look(self, question: Change[Answer]) -> Answer:
        with self._database.reading() as connection:
            return question(Transaction(connection, self._factory))

    def withdraw(self, owner: str, resident: Resident | None, change: Change[str]) -> Future[str]:
        """An opt-out, or with None a forgetting. It is in force at once, whatever the disk does,
        and the change is tried again until it is saved."""
        self._publish(self._stored, {owner: (resident, change)})
        return self.submit(lambda: self._save(owner, change))

    def poll(self) -> None:
        """Call it often, to follow what other nodes and commands change."""
        is_idle = not self._polling or self._polling.done()
        if is_idle and time.monotonic() - self._polled_at >= _POLL_SECONDS:
            self._polled_at, self._polling = time.monotonic(), self.submit(self._catch_up)

    def close(self) -> None:
        if self._thread:
            self._thread.shutdown()
            self._thread = None

    def _catch_up(self) -> None:
        for owner, (_, change) in list(self.unsaved.items()) * self.writable:
            with suppress(AffectError):
                self._save(owner, change)
        self._refresh()

    def _save(self, owner: str, change: Change[str]) -> str:
        try:
            answer = self.change(change, deletes=True)
        except AffectError as error:
            raise AffectError(f"it is in force until this node stops, but {error}") from error
        with self._lock:
            self.unsaved = {key: one for key, one in self.unsaved.items() if one[1] is not change}
        self._publish(self._stored)
        return answer

    def _refresh(self) -> None:
        try:
            if self._database.is_outdated_copy:
                self._database = open_folder(self.folder, self._factory, writable=False)
            if (stored := self._read(self._stored)) is not self._stored:
                self._publish(stored)
                return_freed_memory()
            self.failure = ""
        except UnreadableState as error:
            self.failure = str(error)

    def _read(self, earlier: Roster | None) -> Roster:
        with self._database.reading() as connection:
            roster = read_roster(connection, self._factory, earlier)
        for model in roster.models.values() if self._thread else ():
            _ = model.taught  # fitted here, and not in a frame
        return roster

    def _publish(self, stored: Roster, unsaved: dict | None = None) -> None:
        with self._lock:
            self._stored = roster = self._stored if unsaved else stored
            self.unsaved = self.unsaved | (unsaved or {})
            if self.unsaved:
                residents = {**roster.gallery.by_id} | {k: v[0] for k, v in self.unsaved.items()}
                gone = {HOME, *self.unsaved}
                roster = replace(
                    roster,
                    gallery=Gallery(filter(None, residents.values())),
                    generations={**roster.generations} | dict.fromkeys(gone, "withdrawn"),
                    models={key: one for key, one in roster.models.items() if key not in gone},
                )
            self.roster = roster
