"""When rounds are due, and the thread that runs one beside the frames."""

import logging
import threading
from collections.abc import Callable

from affect_node.learning.rounds import Verdict
from affect_node.support.inference import return_freed_memory

# Given an event that cancels it, it returns its verdict, or None if it was cancelled.
Round = Callable[[threading.Event], Verdict | None]
_log = logging.getLogger(__name__)


class Schedule:
    def __init__(self, rounds: int) -> None:
        self.rounds = rounds  # finished, accepted or not
        self.last_round: Verdict | None = None
        self.period_start: float | None = None
        self._thread: threading.Thread | None = None
        self._cancelled = threading.Event()

    @property
    def is_running(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def is_due(self, now: float, period: float) -> bool:
        """The first period starts when this is first asked."""
        if self.period_start is None:
            self.period_start = now
        return now - self.period_start >= period

    def start(self, now: float, work: Round, unfinished: Callable[[], None]) -> None:
        """`unfinished` is called if the round fails or is cancelled."""
        self.period_start = now
        self._cancelled.clear()
        self._thread = threading.Thread(target=self._run, args=(work, unfinished))
        self._thread.start()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def cancel(self) -> None:
        self._cancelled.set()
        self.wait()

    def _run(self, work: Round, unfinished: Callable[[], None]) -> None:
        """Whatever goes wrong here, the version in use stays."""
        try:
            verdict = work(self._cancelled)
        except Exception as error:
            _log.exception("a round failed")
            verdict = Verdict(verdict="failed", reason=f"the round failed: {error}")
        return_freed_memory()
        if not verdict or verdict.verdict == "failed":
            unfinished()
        if verdict:
            self.last_round = verdict
            self.rounds += 1
