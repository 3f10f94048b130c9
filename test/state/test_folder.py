"""A state that cannot be read stops everything, and one that cannot be written loses nothing."""

import os
import resource
import shutil
import subprocess
from contextlib import contextmanager

import cv2
import pytest
from command import output, refusal
from footage import portrait

from affect_node import AffectError, Settings
from affect_node.household.status import problem_of
from affect_node.offline.residents import StateEditor
from benchmarks.learning.kills import kill_and_restart

FRAMES = [portrait()] * 3


@pytest.fixture
def grace(tmp_path):
    cv2.imwrite(str(tmp_path / "grace.png"), portrait())
    StateEditor(Settings(), tmp_path / "state").add("grace", [str(tmp_path / "grace.png")])
    return tmp_path / "state"


@contextmanager
def no_writing():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.unlink(),
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(file.read_bytes()[:9000]),
        lambda file: file.write_bytes(b"x" * 9000),
    ],
)
def test_a_damaged_state_is_refused_with_a_remedy_that_works(home, grace, damage):
    running = home(grace)
    damage(grace / "state.db")
    running.household.keeper._refresh()
    assert not running.names(FRAMES) and "cannot be read" in problem_of(running.household)
    with pytest.raises(AffectError, match="affect state erase"):
        home(grace)
    StateEditor(Settings(), grace).erase()
    assert home(grace).names(FRAMES) == {None}


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    assert "not a state folder" in refusal("state", "erase", "--state", tmp_path)
    assert [one.name for one in tmp_path.iterdir()] == ["thesis.txt"]


def test_an_opt_out_that_cannot_be_saved_is_in_force_and_is_saved_later(home, grace):
    robot = home(grace)
    assert robot.names(FRAMES) == {"grace"}
    with no_writing():
        with pytest.raises(AffectError, match="in force"):
            robot.ask("exclude", "grace")
        assert not robot.names(FRAMES)
    robot.household.keeper._catch_up()
    assert not problem_of(robot.household)
    assert not home(grace).names(FRAMES)


def test_a_lesson_that_cannot_be_saved_is_not_served(home, grace):
    robot = home(grace)
    before = robot.person(FRAMES).emotion
    with no_writing(), pytest.raises(AffectError, match="cannot keep state"):
        robot.ask("teach", "grace", "fear")
    assert robot.person(FRAMES * 3).emotion == before


def test_someone_can_be_forgotten_on_a_full_disk(grace, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk]
    if os.geteuid() or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small disk")
    try:
        state = shutil.copytree(grace, disk / "state")
        with pytest.raises(OSError, match="No space"):
            (disk / "ballast").write_bytes(bytes(16 << 20))
        output("residents", "forget", "grace", "--state", state)
        assert b"grace" not in (state / "state.db").read_bytes()
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize("delay", [0, 0.13])
def test_a_kill_loses_nothing_that_was_announced(tmp_path, delay):
    assert kill_and_restart(tmp_path, delay) == "kept"
