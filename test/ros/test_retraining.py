"""Self-retraining, steered over DDS."""

from pathlib import Path

from actors import clip
from footage import portrait

PARAMETERS = {"body.source": "none", "camera_timeout": 600}


def test_rounds_run_by_themselves_without_torch_until_learning_is_turned_off(robot):
    robot.start(PARAMETERS | {"learning.period": 1}).play(clip(1), fps=5)
    robot.wait(lambda: robot.latest("learning")["rounds"] >= 1)
    assert robot.latest("learning")["last_round"]["verdict"] != "failed"
    assert "libtorch" not in Path(f"/proc/{robot.process.pid}/maps").read_text()
    assert robot.set("learning.enabled", False).successful
    robot.wait(lambda: robot.latest("learning")["state"] == "off")

    assert robot.call("erase").success
    assert not robot.call("rollback").success


def test_a_version_rises_outlasts_a_restart_and_is_rolled_back(robot):
    robot.start(PARAMETERS | {"learning.method": "plain"}).play(clip(1), fps=5)
    assert robot.call("retrain").success
    robot.wait(lambda: robot.latest("learning")["rounds"] == 1)
    assert robot.show(portrait())["model_version"] == 1

    robot.stop()
    assert robot.start(PARAMETERS).show(portrait())["model_version"] == 1
    assert robot.call("rollback").success
    assert robot.show(portrait())["model_version"] == 0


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


def test_a_node_stops_when_its_state_can_no_longer_be_read(robot):
    robot.start(PARAMETERS).show(portrait())
    (robot.folder / "state/state.db").unlink()
    assert robot.process.wait(120) == 1
    assert "cannot be read" in robot.log
