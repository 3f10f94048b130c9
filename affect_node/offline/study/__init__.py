"""Many recordings, side by side or in turn, with the same findings in the same order.

Each recording gets a new Analyst, seeded by its place in the list, so nothing depends on which
process read it, or on what that process had read before. Learning alone needs one for all.
"""

import gzip
import io
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial

from affect_node.offline.analysis import Analysis, Analyst
from affect_node.offline.findings import Finding, Remark, to_line
from affect_node.offline.recordings import Recording
from affect_node.offline.study.checkpoints import Checkpoints
from affect_node.offline.study.executors import OpenExecutor, side_by_side
from affect_node.support.progress import Countdown, note

_Findings = Generator[Finding, None, None]


class Study:
    def __init__(self, analysis: Analysis, recordings: Sequence[Recording]) -> None:
        self._analysis, self._recordings = analysis, recordings
        self._places = range(len(recordings))

    def in_turn(self) -> _Findings:
        """Analyse the recordings one after another in this process, without checkpoints."""
        with closing(self._countdown(self._places)) as countdown:
            if not self._analysis.learn:
                for place in self._places:
                    yield from _findings(self._analysis, self._recordings[place], place)
                    countdown.advance(place)
                return
            with closing(Analyst(self._analysis, seed=0)) as analyst:
                for place in self._places:
                    yield from analyst.findings(self._recordings[place])
                    countdown.advance(place)
                analyst.finish()

    def resumably(self, checkpoints: Checkpoints, open_executor: OpenExecutor | None) -> _Findings:
        """Analyse through the executor, or in this process, and skip what a checkpoint holds."""
        finished = set(filter(checkpoints.is_finished, self._places))
        if finished:
            files = sum(len(self._recordings[place].names) for place in finished)
            note(f"resuming: {files} of the files were finished before")
        waiting = [place for place in self._places if place not in finished]
        # The largest first, so that no worker is left with a long one while the others idle.
        waiting.sort(key=lambda place: -_size(self._recordings[place]))
        tasks = {
            place: partial(_packed, self._analysis, self._recordings[place], place)
            for place in waiting
        }
        with closing(self._countdown(waiting)) as countdown, ExitStack() as held:
            if open_executor:
                outcomes = held.enter_context(closing(side_by_side(tasks, open_executor)))
            for place in self._places:
                if place not in finished and not open_executor:
                    fresh = _findings(self._analysis, self._recordings[place], place)
                    yield from checkpoints.keeping(place, fresh)
                    countdown.advance(place)
                    continue
                while place not in finished:
                    arrived, outcome = next(outcomes)
                    checkpoints.keep(arrived, self._as_packed(arrived, outcome))
                    finished.add(arrived)
                    countdown.advance(arrived)
                yield from checkpoints.findings(place)

    def _as_packed(self, place: int, outcome: bytes | Exception) -> bytes:
        if isinstance(outcome, bytes):
            return outcome
        first, *others = self._recordings[place].names
        names = f"{first} to {others[-1]}" if others else first
        cause = f"{type(outcome).__name__}: {' '.join(str(outcome).split())[:200]}"
        return gzip.compress(to_line(Remark(f"{names} was not read: its worker failed ({cause})")))

    def _countdown(self, places: Sequence[int]) -> Countdown:
        work = {place: self._recordings[place] for place in places}
        return Countdown({place: (len(one.names), _size(one)) for place, one in work.items()})


def _findings(analysis: Analysis, recording: Recording, place: int) -> Iterator[Finding]:
    with closing(Analyst(analysis, seed=place)) as analyst:
        yield from analyst.findings(recording)


def _packed(analysis: Analysis, recording: Recording, place: int) -> bytes:
    """What a worker runs."""
    packed = io.BytesIO()
    with gzip.open(packed, "wb", compresslevel=1) as lines:
        lines.writelines(map(to_line, _findings(analysis, recording, place)))
    return packed.getvalue()


def _size(recording: Recording) -> int:
    with suppress(OSError):
        return sum(file.stat().st_size for file in recording.files)
    return 0
