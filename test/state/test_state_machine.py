"""Two processes change one folder, while a plain model says what must hold."""

import multiprocessing
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

import hypothesis
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from state_process import NAMES, serve


@pytest.fixture(scope="module")
def pipes():
    context = multiprocessing.get_context("spawn")
    ends = [context.Pipe() for _ in range(2)]
    processes = [context.Process(target=serve, args=(end,)) for _, end in ends]
    for process, (_, end) in zip(processes, ends, strict=True):
        process.start()
        end.close()
    yield [end for end, _ in ends]
    for process, (end, _) in zip(processes, ends, strict=True):
        with suppress(OSError):
            end.send(None)
        process.join()


class Resident:
    def __init__(self, excluded=False, lessons=0, rounds=None):
        self.excluded, self.lessons, self.rounds = excluded, lessons, dict(rounds or {})

    @property
    def seen(self):
        return self.excluded, self.lessons, self.rounds[max(self.rounds)] if self.rounds else 0


WHO, NAME = st.integers(0, 1), st.sampled_from(NAMES)
# The largest offset that a process may write at, as on a disk that fills up part way.
ROOM = st.sampled_from([None, None, None, None, 100, 3000, 40_000])


class Household(RuleBasedStateMachine):
    def __init__(self, pipes):
        super().__init__()
        self.pipes, self.folder = pipes, Path(mkdtemp()) / "state"
        self.residents, self.exports, self.versions, self.numbered = {}, {}, [0], 0
        self.untouched = [None, None]  # since each process's round began
        for who in (0, 1):
            self.restart(who)

    def teardown(self):
        shutil.rmtree(self.folder.parent)

    def ask(self, who, method, *arguments, allowed=True, room=None):
        self.pipes[who].send((method, arguments, room))
        done, self.answer = self.pipes[who].recv()
        assert done == bool(allowed) or (room and "cannot keep state" in self.answer), self.answer
        return done

    def put(self, name, resident):
        """Whatever a running round has learned of them is void."""
        self.residents = {
            key: one for key, one in (self.residents | {name: resident}).items() if one
        }
        self.untouched = [names and names - {name} for names in self.untouched]

    def is_out(self, name):
        return name in self.residents and self.residents[name].excluded

    @rule(who=WHO)
    def restart(self, who):
        self.ask(who, "restart", self.folder)
        self.untouched[who] = None

    @rule(who=WHO, name=NAME, room=ROOM)
    def remember(self, who, name, room):
        if self.ask(who, "remember", name, allowed=not self.is_out(name), room=room):
            self.residents.setdefault(name, Resident())

    @rule(who=WHO, name=NAME, room=ROOM)
    def teach(self, who, name, room):
        one = self.residents.get(name)
        if self.ask(who, "teach", name, allowed=one and not one.excluded, room=room):
            self.put(name, Resident(False, one.lessons + 1, one.rounds))

    @rule(who=WHO, name=NAME, room=ROOM, method=st.sampled_from(["exclude", "forget"]))
    def withdraw(self, who, name, room, method):
        if self.ask(who, method, name, allowed=name in self.residents, room=room):
            self.put(name, Resident(excluded=True) if method == "exclude" else None)

    @rule(who=WHO, name=NAME)
    def export(self, who, name):
        if self.ask(who, "export", name, allowed=name in self.residents):
            self.exports[name] = self.residents[name].seen

    @rule(who=WHO, name=NAME)
    def take_in(self, who, name):
        excluded, lessons, mark = self.exports.get(name, (False, 0, 0))
        allowed = name in self.exports and (excluded or not self.is_out(name))
        if self.ask(who, "take_in", name, allowed=allowed):
            self.put(name, Resident(excluded, lessons, {0: mark}))

    @rule(who=WHO, room=ROOM, at_once=st.booleans())
    def round(self, who, room, at_once):
        """It begins, or ends, or both. Other requests come in between."""
        if self.untouched[who] is None:
            self.ask(who, "begin_round")
            self.untouched[who] = {name for name in self.residents if not self.is_out(name)}
            if not at_once:
                return
        names, self.untouched[who] = self.untouched[who], None
        is_full = len(self.versions) > 5  # beyond that, old versions are dropped
        if not is_full and self.ask(who, "end_round", self.numbered + 1, room=room) and names:
            self.numbered += 1
            self.versions.append(self.numbered)
            for name in names:
                self.residents[name].rounds[self.numbered] = self.numbered
                self.put(name, self.residents[name])

    @rule(who=WHO, room=ROOM)
    def roll_back(self, who, room):
        if self.ask(who, "roll_back", allowed=self.versions[-1], room=room):
            undone = self.versions.pop()
            for name, one in list(self.residents.items()):
                one.rounds.pop(undone, None)
                self.put(name, one)

    @invariant()
    def both_see_what_must_be(self):
        expected = {name: one.seen for name, one in self.residents.items()}, self.versions[-1]
        for who in (0, 1):
            self.ask(who, "see")
            assert self.answer == expected
        content = b"".join(file.read_bytes() for file in self.folder.iterdir())
        assert {name for name in NAMES if name.encode() in content} == self.residents.keys()


def test_two_processes_keep_one_folder_right(pipes):
    settings = hypothesis.settings(
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=20,
        stateful_step_count=40,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    run_state_machine_as_test(lambda: Household(pipes), settings=settings)
