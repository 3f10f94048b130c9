"""Set-ups and streams that break nodes like this one."""

import json
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import yaml
from bags import message, write_bag
from command import output
from footage import portrait, room, video
from sensor_msgs.msg import CompressedImage

from affect_node import Settings
from affect_node.body.config import SHIPPED_MODEL as BODY_MODEL
from affect_node.body.interactions.model import SHIPPED_MODEL as INTERACTION_MODEL
from affect_node.face.config import SHIPPED_MODEL as FACE_MODEL
from affect_node.settings import PARAMETERS

CONFIG = Path(__file__).parents[2] / "config"


def test_a_bag_gives_what_the_node_gives(robot, tmp_path):
    frames = video("walking-and-pause")[:16]
    step = 0.0853  # no multiple is a round period, at which rounding would decide what is due
    bag = write_bag(
        tmp_path / "bag", {"/image": [message(one, 100 + n * step) for n, one in enumerate(frames)]}
    )
    output("analyze", bag, "-o", tmp_path / "out.jsonl")
    robot.start({"learning.enabled": False}).show(room())  # as analyze, without --learn
    # One more of the room, so that no frame still waits when the bag's begin.
    for n, frame in enumerate([room(), *frames], start=-1):
        stamp = robot.send(frame, 100 + n * step)
        robot.wait(lambda stamp=stamp: robot.latest("people")["stamp"] == stamp)
        robot.spin(0.1)  # or a busy machine's node finds the next frame waiting, and hurries

    def anonymous(record):
        people = [person | {"id": person["id"] == record["focus"]} for person in record["people"]]
        return record | {"people": people, "focus": None, "source": None, "frame": None}

    offline = [
        anonymous(json.loads(line)) for line in (tmp_path / "out.jsonl").read_text().splitlines()
    ]
    for expected, record in zip(offline, robot.heard["people"][-16:], strict=True):
        assert anonymous(record) == expected
    assert len(offline[-1]["people"]) == 3


def test_time_that_loops_stands_still_or_jumps_stops_nothing_and_starts_no_round(robot):
    robot.start({"use_sim_time": True, "body.source": "none"})  # with no /clock: a paused bag
    ids = [robot.show(portrait(), stamp)["focus"] for stamp in (50, 50.1, 1, 1.1, 1e9, 1e9 + 0.1)]
    assert all(ids) and ids[::2] == ids[1::2]
    assert ids[0] == ids[2] != ids[4]  # a clock that is set back is no absence, but years are

    robot.heard["people"].clear()
    robot.repeat(lambda: robot.send(portrait(), stamp=0), lambda: len(robot.heard["people"]) > 5)
    assert robot.latest("people")["focus"] == robot.heard["people"][-2]["focus"] is not None
    robot.wait(lambda: robot.latest("emotion") == "none")
    assert {(status["rounds"], status["state"]) for status in robot.heard["learning"]} == {
        (0, "idle")
    }


def test_every_parameter_works_away_from_its_default(hri, new_robot, tmp_path):
    (tmp_path / "models").symlink_to(Settings().models_folder)
    parameters = {
        **{"autostart": False, "camera_timeout": 30, "max_rate": 20, "threads": 2},
        **{
            "image_transport": "compressed",
            "image_reliability": "best_effort",
            "image_rotation": 0,
        },
        **{"models_dir": tmp_path / "models", "face.model": FACE_MODEL, "face.min_size": 80},
        **{"body.model": BODY_MODEL, "body.interaction_model": INTERACTION_MODEL},
        **{"mood.low": -0.5, "mood.high": 0.5, "mood.seconds": 10, "learning.method": "baseline"},
        **{"ignore_regions": [0.9, 0.9, 1.0, 1.0], "residents.strangers": "read"},
        **{"body.interactions": True, "body.source": "markers", "ros4hri.publish": True},
        **{
            "learning.enabled": False,
            "learning.period": 7,
            "learning.state_dir": tmp_path / "kept",
        },
    }
    in_test_ros4hri = {"face.source", "residents.source"}
    assert PARAMETERS.keys() - parameters.keys() == in_test_ros4hri
    robot = new_robot().plug_in_camera(False, CompressedImage, "image/compressed").start(parameters)
    assert robot.transition("configure") and robot.transition("activate")
    too_small = cv2.resize(portrait(), None, fx=0.4, fy=0.4)
    picture = cv2.imencode(".jpg", room((portrait(), 0, 0), (too_small, 400, 50)))[1].tobytes()

    assert len(robot.show(CompressedImage(data=picture))["people"]) == 1
    robot.repeat(
        lambda: robot.send(CompressedImage(data=picture[:300])),
        lambda: int(robot.latest("diagnostics").get("frames_undecodable", 0)) > 2,
    )
    assert robot.log.count("dropped a frame") == 1
    assert robot.latest("learning")["state"] == "off"

    profile = ElementTree.parse(CONFIG / "sros2_policy.xml").find(".//profile")
    for right, listing in [
        ("publish", robot.node.get_publisher_names_and_types_by_node),
        ("subscribe", robot.node.get_subscriber_names_and_types_by_node),
        ("reply", robot.node.get_service_names_and_types_by_node),
    ]:
        rules = [rule.text.replace("~", "affect") for rule in profile.iterfind(f"*[@{right}]/*")]
        names = [
            name.removeprefix(f"{robot.namespace}/")
            for name, _ in listing("affect", robot.namespace)
        ]
        assert (
            names
            and [name for name in names if not any(fnmatch(name, rule) for rule in rules)] == []
        )


def test_two_cameras_share_no_topic_and_an_empty_room_teaches_nothing(new_robot):
    parameters = {"learning.state_dir": None, "body.source": "none"}
    hall, bedroom = (new_robot().plug_in_camera().start(parameters) for _ in range(2))
    noise = np.random.default_rng(0).integers(256, size=(480, 640, 3), dtype=np.uint8)
    assert hall.show(portrait())["people"]
    bedroom.play([room(), noise, np.zeros_like(noise)] * 8, fps=5)

    assert not any(record["people"] for record in bedroom.heard["people"])
    assert {record["width"] for record in hall.heard["people"]} == {256}
    assert "nothing new" in bedroom.call("retrain").message


def test_a_missing_library_is_named_with_the_interpreter_that_lacks_it():
    program = "import sys; sys.modules['cv2'] = None; from affect_node.ros.main import main; main()"
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.returncode == 1
    assert f"{sys.executable} cannot import cv2" in run.stderr


def test_rviz_is_pointed_at_topics_that_the_node_may_publish():
    displays = yaml.safe_load((CONFIG / "affect.rviz").read_text())["Visualization Manager"][
        "Displays"
    ]
    shown = {display["Topic"]["Value"] for display in displays if "Topic" in display}
    rules = ElementTree.parse(CONFIG / "sros2_policy.xml").iterfind(".//topics[@publish]/topic")
    assert len(shown & {rule.text.replace("~", "/affect") for rule in rules}) == 3
