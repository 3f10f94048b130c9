"""What a behaviour needs: where people are, and what has just changed."""

import json

import cv2
import numpy as np
import pytest
from footage import portrait, room, video
from geometry_msgs.msg import PoseStamped
from robot import axes, camera_info
from sensor_msgs.msg import CameraInfo, CompressedImage
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from affect_node.record import Head
from affect_node.ros.outputs import LATCHED
from affect_node.ros.poses import orientation
from affect_node.vision.lens import Lens

PICTURE = room((portrait(), 380, 0))
NOMINAL = Lens.nominal(640, 480).fx


def distance(robot):
    people = robot.latest("people").get("people")
    return people[0]["position"][2] if people else 0


def test_a_latched_camera_info_beside_a_remapped_topic_places_focus_and_skeleton(robot):
    robot.plug_in_camera(kind=CompressedImage, topic="head/image_raw/compressed")
    robot.listen("affect/focus", PoseStamped, read=lambda message: message)
    robot.listen("affect/skeletons", MarkerArray, read=lambda message: message.markers[1:])
    robot.start({"image_transport": "compressed"}, remap=["image:=head/image_raw"])
    jpeg = CompressedImage(data=cv2.imencode(".jpg", PICTURE)[1].tobytes())
    right, _, ahead = robot.show(jpeg)["people"][0]["position"]
    assert right > 0

    calibration = robot.node.create_publisher(CameraInfo, "head/camera_info", LATCHED)
    calibration.publish(camera_info(2 * NOMINAL))
    # A little less than twice, since the longer lens stretches a face at the side less.
    robot.repeat(lambda: robot.send(jpeg), lambda: distance(robot) > 1.8 * ahead)
    robot.repeat(lambda: robot.send(jpeg), lambda: robot.latest("skeletons"))
    record = robot.show(jpeg)
    robot.wait(lambda: robot.stamp_of(robot.latest("focus")) == record["stamp"])

    focus, position = robot.latest("focus"), record["people"][0]["position"]
    place = focus.pose.position
    assert (focus.header.frame_id, [place.x, place.y, place.z]) == ("camera", position)
    assert position[0] == pytest.approx(right, rel=0.15) and position[2] < 2.2 * ahead
    out_of_the_face = axes(focus.pose.orientation)[0]
    assert out_of_the_face @ position / np.linalg.norm(position) < -0.9
    left, right = robot.latest("skeletons")[0].points[:2]  # the shoulders
    assert 0.15 < left.x - right.x < 0.55 and right.x < place.x < left.x
    assert left.z == pytest.approx(place.z, rel=0.1)
    assert "head/camera_info" not in robot.log


def test_a_bad_camera_info_is_named_once_and_another_lens_serves(robot):
    calibration = robot.node.create_publisher(CameraInfo, "lens", robot.BEST_EFFORT)
    robot.start({"body.source": "none"}, remap=["camera_info:=lens"]).show(PICTURE)
    nominal = distance(robot)

    def send(info):
        calibration.publish(info)
        robot.send(PICTURE)

    robot.repeat(lambda: send(CameraInfo()), lambda: "lens holds no calibration" in robot.log)
    robot.play([PICTURE] * 3)
    assert distance(robot) == pytest.approx(nominal, rel=0.1)

    larger = camera_info(NOMINAL, (1280, 960))
    robot.repeat(lambda: send(larger), lambda: 0 < distance(robot) < 0.62 * nominal)
    assert distance(robot) > 0.5 * nominal  # half, but for the stretch at a wide lens's side
    assert robot.log.count("holds no calibration") == robot.log.count("is for 1280x960") == 1


def test_events_are_short_and_said_once_and_a_stalled_camera_is_no_departure(robot):
    robot.listen("affect/events", String)
    robot.start({"body.source": "none", "camera_timeout": 1}).show(room(size=(640, 360)))
    robot.wait(lambda: robot.node.count_publishers("affect/events"))
    smile = video("neutral-smile-neutral")[50:70]
    who = robot.play(smile, start=1.8e9 + 1 / 3, fps=10)[-1]["focus"]
    robot.wait(lambda: robot.latest("emotion") == "none")
    assert robot.play(smile[-1:] * 3, start=1.8e9 + 5, fps=10)[-1]["focus"] == who
    assert robot.transition("deactivate")
    robot.wait(lambda: "left" in robot.latest("events"))

    events = list(map(json.loads, robot.heard["events"]))
    assert [event["event"] for event in events] == ["arrived", "attending", "emotion", "left"]
    assert {(event["id"], event["name"]) for event in events} == {(who, None)}
    assert events[2]["emotion"] == "happy"
    assert all(event["stamp"]["sec"] >= 1.8e9 for event in events)
    assert len(robot.heard["events"][0]) <= 128


@pytest.mark.parametrize(
    ("head", "position", "nose", "scalp"),
    [
        (None, (0, 0, 2), (0, 0, -1), (0, -1, 0)),
        (Head(90, 0, 0), (0, 0, 2), (1, 0, 0), (0, -1, 0)),
        (Head(0, 90, 0), (0, 0, 2), (0, -1, 0), (0, 0, 1)),
        (Head(0, 0, 90), (0, 0, 2), (0, 0, -1), (1, 0, 0)),
        (Head(90, 0, 180), (0, 0, 2), (-1, 0, 0), (0, 1, 0)),
        (Head(0, 0, 0), (3, 0, 4), (-0.6, 0, -0.8), (0, -1, 0)),
        (Head(0, 0, 0), (0, 3, 4), (0, -0.6, -0.8), (0, -0.8, 0.6)),
    ],
)
def test_a_head_has_x_out_of_the_face_and_z_to_the_scalp(head, position, nose, scalp):
    x, _, z = axes(orientation(head, position))
    assert (*x, *z) == pytest.approx((*nose, *scalp), abs=1e-9)
