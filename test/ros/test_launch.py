"""The launch file beside another's. It runs only where ROS's own launch packages are installed."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from rcl_interfaces.srv import GetParameters
from robot import PATIENCE

pytest.importorskip("ros2launch")

OURS = Path(__file__).parents[2] / "launch" / "affect.launch.py"
NAVIGATION = """
    <arg name="params_file" default="{folder}/nav2.yaml"/>
    <executable cmd="echo navigation reads $(var params_file)" output="screen"/>
"""
INCLUDE = f'<include file="{OURS}"/>'


@contextmanager
def launched(robot, body, *arguments):
    (robot.folder / "nav2.yaml").write_text("amcl: {ros__parameters: {max_beams: 60}}")
    file = robot.folder / "robot.launch.xml"
    file.write_text(f"<launch>{body.format(folder=robot.folder)}</launch>")
    ros2 = [sys.executable, "-u", "-c", "from ros2cli.cli import main; main()"]
    command = [*ros2, "launch", file, f"namespace:={robot.namespace}", *arguments]
    with (robot.folder / "log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        # An earlier Ctrl-C could come before `launch` knows the node's process.
        robot.wait(lambda: re.search(r"affect_node-\d\]: process started", robot.log))
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(PATIENCE)


def test_our_parameter_file_does_not_reach_a_later_include(robot):
    with launched(robot, INCLUDE + NAVIGATION):
        robot.wait(lambda: f"navigation reads {robot.folder}/nav2.yaml" in robot.log)


def test_a_file_that_is_meant_for_other_nodes_is_not_taken(robot):
    with launched(robot, NAVIGATION + INCLUDE):
        robot.wait(lambda: "nav2.yaml has no parameters for `affect`" in robot.log)


def test_the_manual_s_include_keeps_both_sides_apart(robot):
    (robot.folder / "ours.yaml").write_text("/**/affect: {ros__parameters: {max_rate: 7.0}}")
    include = f"""
        <group forwarding="false"><include file="{OURS}">
            <arg name="params_file" value="{robot.folder}/ours.yaml"/>
            <arg name="namespace" value="{robot.namespace}"/>
        </include></group>
    """
    with launched(robot, include + NAVIGATION, "autostart:=false"):
        rate, autostart = robot.call(
            "get_parameters", GetParameters, names=["max_rate", "autostart"]
        ).values
    assert (rate.double_value, autostart.bool_value) == (7, True)
    assert f"navigation reads {robot.folder}/nav2.yaml" in robot.log


def test_a_refused_parameter_stops_the_node_for_good(robot):
    (robot.folder / "bad.yaml").write_text("/**: {ros__parameters: {threads: 0}}")
    with launched(robot, INCLUDE, f"params_file:={robot.folder}/bad.yaml") as process:
        robot.wait(lambda: process.poll() is not None)
    assert robot.log.count("parameter threads is 0") == 1
    assert "is not started again" in robot.log


def test_a_node_that_crashes_is_started_again(robot):
    def started():
        return re.findall(r"affect_node-\d\]: process started with pid \[(\d+)", robot.log)

    with launched(robot, INCLUDE):
        os.kill(int(started()[0]), signal.SIGKILL)
        robot.wait(lambda: len(started()) == 2)
