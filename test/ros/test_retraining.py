"""Self-retraining, steered over DDS."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest
from actors import clip
from footage import portrait
from robot import is_running

PARAMETERS = {"body.source": "none", "camera_timeout": 600}


def start_a_worker(robot):
    """Only a faulty camera takes a process of its own, once enough has been seen through it."""
    robot.start(PARAMETERS)
    rng = np.random.default_rng(0)
    for number, actor in enumerate((1, 3, 5, 7, 9) * 6, 1):
        frames = [frame[number:] for frame in clip(actor)[:18]]  # a new size starts a new track
        striped = [frame + rng.normal(0, 14, (1, 120, 1)).repeat(3, 1) for frame in frames]
        robot.play([one.clip(0, 255).astype(np.uint8) for one in striped], 10 * number, 10)
        if number % 10 == 0:
            assert robot.call("retrain").success
            rounds = number // 10
            robot.wait(lambda n=rounds: robot.children or robot.latest("learning")["rounds"] == n)
            if robot.children:
                return robot.children[0]
    pytest.fail("no round needed a worker")


def test_rounds_run_by_themselves_without_torch_until_learning_is_turned_off(robot):
    robot.start(PARAMETERS | {"learning.period": 1}).play(clip(1), fps=5)
    robot.wait(lambda: robot.latest("learning")["rounds"] >= 1)
    assert robot.latest("learning")["last_round"]["verdict"] != "failed"
    assert "libtorch" not in Path(f"/proc/{robot.process.pid}/maps").read_text()
    assert robot.set("learning.enabled", False).successful
    robot.wait(lambda: robot.latest("learning")["state"] == "off")

    assert robot.call("erase").success
    assert not robot.call("rollback").success
    assert [file.name for file in (robot.folder / "state").iterdir()] == ["state.json"]


def test_a_version_rises_outlasts_a_restart_and_is_rolled_back(robot):
    robot.start(PARAMETERS)
    for number, category in enumerate(("neutral", "sad", "neutral", "fear") * 3, 1):
        frames = clip(7, 1 + number // 4, category)
        robot.play([frame[number:] for frame in frames], 10 * number, 10)
    assert robot.call("retrain").success
    robot.wait(lambda: robot.latest("learning")["rounds"] == 1)
    assert robot.show(portrait())["model_version"] == 1

    robot.stop()
    assert robot.start(PARAMETERS).show(portrait())["model_version"] == 1
    assert robot.call("rollback").success
    assert robot.show(portrait())["model_version"] == 0


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_no_worker_outlives_the_node(robot, ending, status):
    worker = start_a_worker(robot)
    robot.wait(lambda: os.getpriority(os.PRIO_PROCESS, worker) > os.getpriority(os.PRIO_PROCESS, 0))
    os.kill(worker, signal.SIGSTOP)  # so that it cannot just finish

    robot.process.send_signal(ending)
    assert robot.process.wait(120) == status
    robot.wait(lambda: not is_running(worker))


def test_a_dead_worker_is_reported_and_the_model_stays(robot):
    worker = start_a_worker(robot)
    before = robot.latest("learning")
    os.kill(worker, signal.SIGKILL)

    robot.wait(lambda: robot.latest("learning")["rounds"] > before["rounds"])
    assert robot.latest("learning")["last_round"]["verdict"] == "failed"
    reports = len(robot.heard["diagnostics"])
    while "killed by signal 9" not in robot.latest("diagnostics").get("message", ""):
        assert robot.show(portrait())["model_version"] == before["model_version"]
        assert len(robot.heard["diagnostics"]) < reports + 120


def test_teach_and_exclude_report_their_fate(robot):
    name = robot.start({"camera_timeout": 600}).show(portrait(), stamp=1)["focus"]
    assert not robot.say("teach", "hungry")["accepted"]
    assert not robot.say("teach", "nobody:sad")["accepted"]
    assert "longer than" in robot.say("teach", "x" * 10_000)["reason"]
    assert robot.say("teach", f"{name}:Angry")["accepted"]
    assert robot.latest("learning")["residents"]["resident-1"]["lessons"]["anger"] >= 1

    assert robot.say("exclude", name)["accepted"]
    assert not any(robot.latest("learning")["memory"].values())
    assert "lessons" not in robot.latest("learning")["residents"]["resident-1"]
    assert robot.show(portrait(), stamp=1.1)["people"] == []


def test_nodes_get_a_state_folder_each_and_cannot_share_one(new_robot, tmp_path):
    first, second, third = (new_robot().plug_in_camera() for _ in range(3))
    for robot in (first, second):
        robot.start({"learning.state_dir": None}).show(portrait())
    folders = sorted((tmp_path / "ros" / "affect_node").iterdir())
    assert len(folders) == 2

    assert third.start({"learning.state_dir": folders[0]}).process.wait(120) == 1
    assert "in use by another node" in third.log
