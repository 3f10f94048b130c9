"""Looking after a running node: its parameters, its diagnostics and its log."""

import ctypes
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from footage import portrait, room, video
from sensor_msgs.msg import CompressedImage, Image

from affect_node.ros.blindness import is_blank

OK, WARN = 0, 1


def says(robot, level, words):
    health = robot.latest("diagnostics")
    return health and health["level"] == level and words in health["message"]


def test_parameters_take_effect_while_it_runs(robot):
    small = room((cv2.resize(portrait(), None, fx=0.5, fy=0.5), 200, 100))
    robot.start({"body.source": "none", "face.min_size": 150})
    assert not robot.show(small)["people"]
    assert robot.set("face.min_size", 30).successful
    robot.repeat(lambda: robot.send(small), lambda: robot.latest("people")["people"])

    assert robot.set("max_rate", 0.001).successful
    robot.show(small)
    answers, stamp = len(robot.heard["people"]), robot.latest("people")["stamp"]
    robot.wait(lambda: robot.heard["diagnostics"])
    enough = int(robot.latest("diagnostics")["frames_received"]) + 30
    robot.repeat(
        lambda: robot.send(small),
        lambda: int(robot.latest("diagnostics")["frames_received"]) > enough,
    )
    assert (len(robot.heard["people"]), robot.latest("people")["stamp"]) == (answers, stamp)

    assert robot.set("max_rate", 0).successful
    assert robot.set("image_transport", "compressed").successful
    robot.wait(lambda: not robot.camera.get_subscription_count())
    robot.plug_in_camera(kind=CompressedImage, topic="image/compressed")
    assert robot.show(CompressedImage(data=cv2.imencode(".png", portrait())[1].tobytes()))["people"]


def test_regions_to_ignore_may_be_whole_numbers_and_change_while_it_runs(robot):
    robot.start({"body.source": "none", "ignore_regions": [0, 0, 1, 1]})
    assert not robot.show(portrait())["people"]
    assert robot.set("ignore_regions", [0.0, 0.9, 0.1, 1.0]).successful
    robot.repeat(lambda: robot.send(portrait()), lambda: robot.latest("people")["people"])
    assert robot.set("residents.strangers", "withhold").successful
    robot.repeat(lambda: robot.send(portrait()), lambda: robot.latest("people")["withheld"])


def test_a_list_that_ros_refuses_stops_the_node_with_the_reason(robot):
    assert robot.start({"ignore_regions": [0, 0, 0.5, 1]}).process.wait(60) == 1
    assert "same type" in robot.log and "Traceback" not in robot.log


def test_a_refused_set_of_parameters_changes_nothing(robot):
    robot.start({"body.source": "none"}).show(portrait())
    for name, value, reason in [
        ("camera_timeout", -1, "camera_timeout is -1"),
        ("threads", 2, "only while the node is unconfigured"),
        ("body.interactions", True, "needs bodies"),
        ("use_sim_time", 7, "Wrong parameter type"),  # which rclpy itself refuses
    ]:
        refusal = robot.set_together({"image_transport": "compressed", name: value})
        assert not refusal.successful and reason in refusal.reason
    assert robot.set("body.source", "NONE").successful  # as it already is
    assert robot.show(portrait())["people"]


def obey_file_modes():
    """Even as root, in the programs that this thread starts."""
    pr_capbset_drop, cap_dac_override = 24, 1
    ctypes.CDLL(None).prctl(pr_capbset_drop, cap_dac_override)


@pytest.mark.parametrize("state", ["disk", "disk/not_yet_made"])
def test_a_read_only_state_folder_serves_with_learning_off(robot, tmp_path, state):
    (tmp_path / "disk").mkdir(mode=0o555)
    parameters = {"learning.state_dir": tmp_path / state, "learning.enabled": False}
    with ThreadPoolExecutor(1, initializer=obey_file_modes) as thread:
        thread.submit(robot.start, parameters | {"body.source": "none"}).result()
        robot.repeat(lambda: robot.send(portrait()), lambda: says(robot, OK, "running"))
        assert robot.latest("people")["people"]
        assert robot.stop() == 0
    assert not any((tmp_path / "disk").iterdir())


def test_a_covered_lens_and_a_second_camera_are_named_until_they_are_mended(robot):
    empty = video("walking")[0]
    robot.start({"body.source": "none", "camera_timeout": 30})
    robot.repeat(lambda: robot.send(empty), lambda: says(robot, OK, "running"))
    robot.repeat(lambda: robot.send(empty * 0), lambda: says(robot, WARN, "the lens is covered"))
    robot.repeat(lambda: robot.send(empty), lambda: says(robot, OK, "running"))

    rival = robot.node.create_publisher(Image, "image", 1)
    named = f"2 publishers share {robot.namespace}/image ({robot.namespace}/robot, "
    robot.repeat(lambda: robot.send(empty), lambda: says(robot, WARN, named))
    robot.node.destroy_publisher(rival)
    robot.repeat(lambda: robot.send(empty), lambda: says(robot, OK, "running"))
    assert robot.log.count("the lens is covered") == robot.log.count(named) == 1


@pytest.mark.parametrize("size", [(640, 480), (1920, 1080)])
def test_blank_means_without_edges_and_not_dim(size):
    noise = np.random.default_rng(0).normal(0, 10, (*size[::-1], 3))
    through_a_finger = np.linspace(20, 160, size[0])[:, None] * [0.2, 0.3, 1]
    dim_room = cv2.resize(video("walking")[0], size) * 0.2

    def taken(light):
        return (light + noise).clip(0, 255).astype(np.uint8)

    verdicts = [is_blank(taken(light)) for light in (5, 250, through_a_finger, dim_room)]
    assert verdicts == [True, True, True, False]


def test_silence_on_a_topic_that_has_a_publisher_comes_with_its_cause(robot):
    robot.start({"body.source": "none", "image_reliability": "reliable"})
    robot.wait(lambda: f"its publisher ({robot.namespace}/robot) sends nothing" in robot.log)
    for camera, cause in [
        ({"reliable": False}, "is best effort, so set image_reliability to auto"),
        ({"kind": CompressedImage, "topic": "image/compressed"}, "set image_transport to compr"),
    ]:
        robot.plug_in_camera(**camera).wait(lambda cause=cause: cause in robot.log)
    lists = [line.partition("with a publisher:")[2] for line in robot.log.splitlines()]
    assert not any(
        f"{robot.namespace}/image" in topics.replace(",", "").split() for topics in lists
    )


def test_a_topic_of_another_type_is_named(new_robot):
    robot = new_robot().plug_in_camera(kind=CompressedImage).start({"body.source": "none"})
    robot.wait(lambda: "it carries sensor_msgs/msg/CompressedImage, not" in robot.log)
