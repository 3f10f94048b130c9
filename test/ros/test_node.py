"""The node as its own process, from camera to topics."""

import cv2
import numpy as np
import pytest
from footage import portrait, room, video
from sensor_msgs.msg import CompressedImage

from affect_node.categories import CATEGORIES
from affect_node.ros.messages import image_message


def test_a_smile_turns_neutral_into_happy_with_a_higher_valence(robot):
    frames = video("neutral-smile-neutral")
    robot.start().show(room())
    robot.play(frames)
    robot.wait(lambda: len(robot.heard["arousal"]) >= len(frames) <= len(robot.heard["valence"]))

    emotions = [emotion for emotion in robot.heard["emotion"] if emotion != "none"]
    assert emotions[0] == "neutral"
    assert emotions.count("happy") > 15
    smile = emotions.index("happy") + 10
    assert robot.heard["valence"][smile] > robot.heard["valence"][0] + 0.3
    assert robot.stop() == 0


def test_the_record_answers_its_image_and_silence_means_nobody(robot):
    record = robot.start({"camera_timeout": 1}).show(portrait(), stamp=12.5)

    (person,) = record.pop("people")
    assert record == {
        "schema": 1,
        "stamp": {"sec": 12, "nanosec": 500_000_000},
        "frame_id": "camera",
        "width": 256,
        "height": 300,
        "model_version": 0,
        "focus": person["id"],
        "interactions": [],
        "withheld": 0,
    }
    assert tuple(person["probabilities"]) == CATEGORIES
    assert set(person["face"]) == {"emotion", "confidence", "valence", "arousal", "disagreement"}
    assert set(person["body"]) == {
        *("affect", "affect_confidence", "action", "action_confidence"),
        "arousal",
    }
    robot.wait(lambda: robot.heard["emotion"][-2:] == [person["emotion"], "none"])
    robot.wait(lambda: "no images on" in robot.latest("diagnostics").get("message", ""))


def test_frames_that_cannot_be_decoded_are_counted_and_the_next_one_works(robot):
    robot.start().show(portrait())
    cut_short, depth = image_message(portrait()), image_message(portrait())
    del cut_short.data[1000:]
    depth.encoding = "16UC1"
    for count, message in enumerate([cut_short, depth], start=1):
        robot.send(message)
        robot.wait(lambda n=count: robot.latest("diagnostics").get("frames_undecodable") == str(n))

    assert len(robot.show(portrait())["people"]) == 1
    assert "1000 bytes" in robot.log


def test_cameras_may_start_late_and_restart_with_another_size_and_qos(new_robot):
    robot = new_robot().start()
    robot.wait(lambda: robot.heard["emotion"] == ["none"])
    for reliable, picture in [(False, portrait()), (True, room((portrait(), 50, 50)))]:
        record = robot.plug_in_camera(reliable).show(picture)
        assert (record["width"], len(record["people"])) == (picture.shape[1], 1)


def test_compressed_images_follow_the_remapped_topic(robot):
    robot.plug_in_camera(kind=CompressedImage, topic="head/camera/compressed")
    robot.start({"image_transport": "compressed"}, remap=["image:=head/camera"])
    for suffix in (".jpg", ".png"):
        message = CompressedImage(data=cv2.imencode(suffix, portrait())[1].tobytes())
        assert len(robot.show(message)["people"]) == 1


def test_the_newest_frame_wins(robot):
    crowd = room(*[(portrait(), 256 * n, 0) for n in range(5)], size=(1280, 300))
    robot.start({"face.min_size": 12}).show(crowd)
    for n in range(40):  # each starts the tracks anew, which makes it slow
        last = robot.send(crowd, stamp=10 * n)
        robot.spin(0.01)

    robot.wait(lambda: robot.latest("people")["stamp"] == last)
    assert len(robot.heard["people"]) < 20
    robot.wait(lambda: int(robot.latest("diagnostics").get("frames_dropped", 0)) > 5)


def test_a_wrong_topic_is_named_beside_those_that_exist(robot):
    robot.start(remap=["image:=typo"])
    robot.wait(lambda: f"no images on {robot.namespace}/typo" in robot.log)
    robot.wait(lambda: f"{robot.namespace}/image" in robot.log)


@pytest.mark.parametrize(
    ("parameters", "remedy"),
    [
        ({"models_dir": "/nowhere"}, "affect models fetch"),
        ({"face.model": "/nowhere"}, "affect train face"),
        ({"face.min_size": -3}, "face.min_size is -3"),
        ({"learning.peroid": 5}, "did you mean learning.period"),
    ],
)
def test_a_bad_set_up_stops_configuration_with_the_remedy(robot, parameters, remedy):
    assert robot.start(parameters).process.wait(120) == 1
    assert remedy in robot.log
    assert "Traceback" not in robot.log


def test_only_an_active_node_watches(robot):
    robot.start({"autostart": False, "models_dir": "/nowhere"})
    assert not robot.transition("configure")
    assert robot.set("models_dir", "").successful
    assert robot.transition("configure")
    assert "unconfigured" in robot.set("threads", 2).reason
    assert robot.camera.get_subscription_count() == 0

    assert robot.transition("activate")
    assert robot.show(portrait())["people"]
    assert robot.transition("deactivate")
    robot.wait(lambda: robot.latest("emotion") == "none")
    robot.wait(lambda: robot.camera.get_subscription_count() == 0)

    assert all(map(robot.transition, ["cleanup", "configure", "activate"]))
    assert robot.show(np.zeros((480, 640, 3), np.uint8))["people"] == []
