"""REP-155 over DDS, in both directions."""

import itertools
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from figures import standing_at
from footage import portrait, room, video
from hri_messages import is_installed
from rclpy.validate_topic_name import validate_topic_name
from robot import axes
from sensor_msgs.msg import Image
from std_msgs.msg import Bool, Header, String
from visualization_msgs.msg import MarkerArray

from affect_node import Settings
from affect_node.categories import CATEGORIES
from affect_node.record import Face, Person, Posture, Result, Withheld
from affect_node.ros.messages import image_message
from affect_node.ros.outputs import LATCHED, Answer
from affect_node.vision.lens import Lens

FACES, BODIES = "/humans/faces", "/humans/bodies"
PERSONS, MATCHES = "/humans/persons", "/humans/candidate_matches"


def whole(message):
    return message


def ids(message):
    return list(message.ids)


def listen_for_matches(robot, hri):
    def read(match):
        return match.id1, match.id2, match.id2_type, round(match.confidence, 1)

    robot.listen(MATCHES, hri.IdsMatch, read=read)
    return robot.heard[MATCHES]


def as_a_detector_crops(image, left, top, width, height):
    """In proportion, between black bars."""
    face = cv2.resize(image[top : top + height, left : left + width], (128 * width // height, 128))
    bar = (128 - face.shape[1]) // 2
    return image_message(np.pad(face, ((0, 0), (bar, 128 - bar - face.shape[1]), (0, 0))))


class Detector:
    """Publishes as hri_face_detect and hri_body_detect do: each id's topics, and then the list."""

    def __init__(self, robot, hri, root):
        self.robot, self.hri, self.root, self.publishers = robot, hri, root, {}

    def send(self, by_id, header=None):
        header = header or Header(stamp=self.robot.node.get_clock().now().to_msg(), frame_id="eye")
        topics = {f"{name}/{topic}": sent for name in by_id for topic, sent in by_id[name].items()}
        for topic, message in (topics | {"tracked": self.hri.IdsList(ids=list(by_id))}).items():
            if topic not in self.publishers:
                path = f"{self.root}/{topic}"
                self.publishers[topic] = self.robot.node.create_publisher(type(message), path, 1)
            message.header = header
            self.publishers[topic].publish(message)


def test_people_go_out_as_faces_and_bodies_until_they_are_excluded(hri, robot):
    for topic in (f"{FACES}/tracked", f"{BODIES}/tracked"):
        robot.listen(topic, hri.IdsList, read=ids)
    robot.listen(MATCHES, hri.IdsMatch, read=whole)
    robot.listen("affect/debug_image", Image)
    robot.listen("affect/skeletons", MarkerArray, read=lambda message: message.markers)
    robot.start({"ros4hri.publish": True})
    picture = video("neutral-smile-neutral")[60]
    robot.repeat(lambda: robot.send(picture), lambda: robot.latest(MATCHES))

    match = robot.latest(MATCHES)
    face, body = match.id1, match.id2
    assert (match.id1_type, match.id2_type) == (hri.IdsMatch.FACE, hri.IdsMatch.BODY)
    assert face != body
    topics = {
        f"{FACES}/{face}/expression": hri.Expression,
        f"{FACES}/{face}/roi": hri.NormalizedRegionOfInterest2D,
        f"{FACES}/{face}/cropped": Image,
        f"{BODIES}/{body}/skeleton2d": hri.Skeleton2D,
        f"{BODIES}/{body}/roi": hri.NormalizedRegionOfInterest2D,
        f"{BODIES}/{body}/cropped": Image,
    }
    for topic, kind in topics.items():
        robot.listen(topic, kind, read=whole)
    robot.repeat(lambda: robot.send(picture), lambda: all(map(robot.latest, topics)))
    record = robot.show(picture)
    robot.wait(lambda: all(robot.stamp_of(robot.latest(it)) == record["stamp"] for it in topics))

    (person,) = record["people"]
    expression, roi, crop, skeleton, body_roi, _ = map(robot.latest, topics)
    assert (robot.latest(f"{FACES}/tracked"), robot.latest(f"{BODIES}/tracked")) == ([face], [body])
    assert (person["id"], expression.expression, expression.header.frame_id) == (
        face,
        "happy",
        "camera",
    )
    assert expression.valence == pytest.approx(person["valence"])
    assert expression.arousal == pytest.approx(person["arousal"])
    assert (roi.xmin * 640, roi.ymin * 360) == pytest.approx(person["box"][:2], abs=0.01)
    assert (crop.width, crop.height) == (128, 128)
    nose, _, right_shoulder, _, _, left_shoulder, *_ = skeleton.skeleton
    assert roi.xmin < nose.x < roi.xmax and roi.ymin < nose.y < roi.ymax
    assert right_shoulder.x < nose.x < left_shoulder.x
    assert body_roi.xmin < nose.x < body_roi.xmax
    robot.wait(lambda: {marker.ns for marker in robot.latest("skeletons")} == {"", face})
    robot.wait(lambda: robot.latest("debug_image"))
    assert bytes(robot.latest("debug_image")) != picture.tobytes()

    assert robot.say("exclude", face)["accepted"]
    assert robot.show(picture)["people"] == []
    robot.wait(lambda: robot.latest(f"{FACES}/tracked") == robot.latest(f"{BODIES}/tracked") == [])
    robot.wait(lambda: not any(map(robot.node.count_publishers, topics)))
    robot.wait(lambda: [marker.ns for marker in robot.latest("skeletons")] == [""])
    x, y, width, height = person["box"]

    def her_face_is_blank():
        shown = np.frombuffer(robot.latest("debug_image"), np.uint8).reshape(picture.shape)
        return not np.ptp(shown[y : y + height, x : x + width])

    robot.repeat(lambda: robot.send(picture), her_face_is_blank)


def test_a_face_has_its_frames_and_landmarks_once_publishing_is_switched_on(hri, robot):
    from tf2_msgs.msg import TFMessage

    robot.listen("/tf", TFMessage, read=lambda message: message.transforms)
    picture = room((portrait(), 380, 0))
    robot.start({"body.source": "none"}).show(picture)
    assert robot.set("ros4hri.publish", True).successful
    robot.repeat(lambda: robot.send(picture), lambda: robot.latest("/tf"))
    name = robot.latest("people")["focus"]
    topic = f"{FACES}/{name}/landmarks"
    robot.listen(topic, hri.FacialLandmarks, read=whole)
    robot.repeat(lambda: robot.send(picture), lambda: robot.latest(topic))
    record = robot.show(picture)
    robot.wait(lambda: robot.stamp_of(robot.latest("/tf")[0]) == record["stamp"])

    (person,), (face, gaze) = record["people"], robot.latest("/tf")
    assert (face.header.frame_id, face.child_frame_id) == ("camera", f"face_{name}")
    assert (gaze.header.frame_id, gaze.child_frame_id) == (f"face_{name}", f"gaze_{name}")
    place = face.transform.translation
    assert [place.x, place.y, place.z] == person["position"]
    forward, _, up = axes(face.transform.rotation)
    assert forward[2] < -0.8 and up[1] < -0.9
    assert axes(gaze.transform.rotation).tolist() == [[0, -1, 0], [0, 0, -1], [1, 0, 0]]

    message = robot.latest(topic)
    size = message.width, message.height
    x, y = np.multiply([(point.x, point.y) for point in message.landmarks], size).T
    right_ear, chin, left_ear, brow, sellion, nose, right_pupil, left_pupil = (
        0,
        8,
        16,
        19,
        27,
        30,
        68,
        69,
    )
    assert (
        size == (640, 480)
        and (np.diff(x[[right_ear, right_pupil, nose, left_pupil, left_ear]]) > 0).all()
    )
    assert (np.diff(y[[brow, sellion, nose, 51, 57, chin]]) > 0).all()  # 51 and 57 are the lips
    seen_at = Lens.nominal(*size).to_space(np.array([x[sellion], y[sellion]]), place.z)
    assert seen_at == pytest.approx(person["position"], abs=0.01)

    assert robot.set("ros4hri.publish", False).successful
    robot.wait(lambda: not robot.node.count_publishers(topic) + robot.node.count_publishers("/tf"))


def test_a_resident_is_offered_to_the_person_manager_until_she_opts_out(hri, robot):
    matches = listen_for_matches(robot, hri)
    frames = itertools.cycle(video("neutral-smile-neutral")[:30])

    def send():
        robot.send(next(frames))

    robot.start({"ros4hri.publish": True, "body.source": "none", "camera_timeout": 60})
    face = robot.show(next(frames))["focus"]
    assert robot.say("remember", "anna")["accepted"]
    robot.repeat(send, lambda: matches)
    assert matches[0] == (face, "anna", hri.IdsMatch.PERSON, 0.9)

    assert robot.say("exclude", "anna")["accepted"]
    robot.repeat(send, lambda: matches[-1] == (face, "anna", hri.IdsMatch.PERSON, 0.0))
    matches.clear()
    until = time.monotonic() + 1.5
    robot.repeat(send, lambda: time.monotonic() > until)
    assert not matches


def test_a_person_manager_names_the_faces_of_all_but_the_anonymous(hri, robot):
    publishers = {}

    def latch(topic, message):
        if topic not in publishers:
            publishers[topic] = robot.node.create_publisher(
                type(message), f"{PERSONS}/{topic}", LATCHED
            )
        publishers[topic].publish(message)

    def names():
        return {one["id"]: one["name"] for one in robot.latest("people").get("people", [])}

    crop = as_a_detector_crops(video("neutral-smile-neutral")[0], 228, 100, 140, 185)
    faces = {name: {"cropped": crop} for name in ("one", "two")}
    for person, face in {"anna": "one", "nobody7": "two"}.items():
        latch(f"{person}/anonymous", Bool(data=person != "anna"))
        latch(f"{person}/face_id", String(data=face))
    latch("tracked", hri.IdsList(ids=["anna", "nobody7"]))
    matches, detector = listen_for_matches(robot, hri), Detector(robot, hri, FACES)
    robot.start({"face.source": "ros4hri", "residents.source": "ros4hri", "body.source": "none"})
    robot.repeat(lambda: detector.send(faces), lambda: names().get("one") == "anna")

    latch("anna/face_id", String(data="two"))
    latch("nobody7/face_id", String(data="one"))
    robot.repeat(lambda: detector.send(faces), lambda: names() == {"one": None, "two": "anna"})
    assert "nobody7" not in str(robot.heard["people"]) and not matches


def test_any_name_makes_an_id_of_its_own_that_is_fit_for_a_topic(hri):
    from affect_node.ros.hri.ids import person_id

    names = ["anna", "Anna Müller", "Anna Muller", "anna-2", "7", "王芳", "李娜", "a b" * 40]
    ids = list(map(person_id, names))
    assert ids[0] == "anna" and ids[1].startswith("Anna_Muller_") and len(set(ids)) == len(ids)
    assert all(validate_topic_name(f"{PERSONS}/{one}/face_id") and len(one) <= 64 for one in ids)


def test_a_withheld_face_is_blank_in_her_neighbour_s_crop(hri, robot):
    from affect_node.ros.hri.outputs import HriOutputs

    image = room((portrait(), 0, 0), (portrait(), 256, 0))
    chances = dict.fromkeys(CATEGORIES, 0.125)
    face = Face("sad", 0.9, 0.0, 0.0, 0.0)
    neighbour = Person("next", (0, 0, 479, 479), "sad", 0.9, 0.0, 0.0, chances, face)
    result = Result(640, 480, 0, "next", [neighbour], blanked=[Withheld((80, 60, 100, 100))])
    answer = Answer(result, Header(), image, Lens.nominal(640, 480), "")
    topic = f"{FACES}/next/cropped"
    robot.listen(topic, Image, read=lambda message: np.reshape(message.data, (128, 128, 3)))
    with closing(HriOutputs(robot.node, Settings())) as outputs:
        robot.repeat(lambda: outputs.publish(answer), lambda: robot.heard[topic])

    crop = robot.latest(topic)
    assert not np.ptp(crop[17:42, 22:47]) and np.ptp(crop[:30, 90:]) > 100


def walker(name=None, mirrored=False, rows_in_view=480):
    """Someone two metres away whose face is not seen."""
    skeleton = standing_at(320, 140, -42.5 if mirrored else 42.5, size=(1, 1))
    pixels = np.column_stack([skeleton.positions[:, 0], 140 + abs(skeleton.positions[:, 1] - 140)])
    keypoints = replace(skeleton, positions=pixels, confidence=1.0 * (pixels[:, 1] < rows_in_view))
    return Person(
        *("w", (300, 120, 40, 40), "uncertain", 0.1, 0.0, 0.0, dict.fromkeys(CATEGORIES, 0.125)),
        name=name,
        position=(0.0, -0.4, 2.0),
        posture=Posture("w_body", keypoints, keypoints),
        face_is_tracked=False,
    )


def answer_of(*people):
    result = Result(640, 480, 0, None, list(people))
    return Answer(result, Header(frame_id="camera"), None, Lens(500, 500, 320, 240), "")


@pytest.mark.parametrize(
    ("person", "ahead"),
    [(walker(), -1), (walker(mirrored=True), 1), (walker(rows_in_view=250), -1)],
)
def test_a_person_without_a_face_has_a_body_frame_and_a_head_frame(hri, robot, person, ahead):
    from tf2_msgs.msg import TFMessage

    from affect_node.ros.hri.outputs import HriOutputs

    robot.listen("/tf", TFMessage, read=lambda message: message.transforms)
    with closing(HriOutputs(robot.node, Settings())) as outputs:
        robot.repeat(lambda: outputs.publish(answer_of(person)), lambda: robot.heard["/tf"])

    body, head = robot.latest("/tf")
    assert (body.header.frame_id, body.child_frame_id) == ("camera", "body_w_body")
    assert (head.header.frame_id, head.child_frame_id) == ("body_w_body", "head_w_body")
    hips, offset = (
        np.array([place.x, place.y, place.z])
        for place in (body.transform.translation, head.transform.translation)
    )
    forward, _, up = turn = axes(body.transform.rotation)
    assert hips == pytest.approx([0, 0.32, 2], abs=0.08)
    assert forward[2] * ahead > 0.9 and up[1] < -0.9
    assert hips + offset @ turn == pytest.approx(person.position)


def test_a_name_is_withdrawn_from_the_body_as_well_as_from_the_face(hri, robot):
    from affect_node.ros.hri.outputs import HriOutputs

    matches = listen_for_matches(robot, hri)
    named = replace(walker("anna"), face_is_tracked=True)
    with closing(HriOutputs(robot.node, Settings())) as outputs:
        robot.repeat(lambda: outputs.publish(answer_of(named)), lambda: len(set(matches)) == 3)
        outputs.publish(answer_of(replace(named, name=None)))
        withdrawn = {(one, "anna", hri.IdsMatch.PERSON, 0.0) for one in ("w", "w_body")}
        robot.wait(lambda: {match for match in matches if not match[-1]} == withdrawn)


def test_a_face_in_profile_has_landmarks_of_no_confidence(hri, robot):
    from affect_node.ros.hri.outputs import HriOutputs

    topic, answer = f"{FACES}/w/landmarks", answer_of(replace(walker(), face_is_tracked=True))
    robot.listen(topic, hri.FacialLandmarks, read=lambda message: message.landmarks)
    with closing(HriOutputs(robot.node, Settings())) as outputs:
        robot.repeat(lambda: outputs.publish(answer), lambda: robot.heard[topic])
    assert [(point.x, point.y, point.c) for point in robot.latest(topic)] == [(0, 0, 0)] * 70


def test_a_running_detector_s_faces_get_expressions_under_its_ids(hri, robot):
    frames = video("neutral-smile-neutral")
    faces = {
        name: {"cropped": as_a_detector_crops(frames[number], 228, 100, 140, 185)}
        for name, number in (("calm", 0), ("glad", 60))
    }
    topics = [f"{FACES}/{name}/expression" for name in faces]
    for topic in topics:
        robot.listen(topic, hri.Expression, read=whole)
    detector = Detector(robot, hri, FACES)
    robot.start({"face.source": "ros4hri", "body.source": "none"})
    robot.repeat(
        lambda: detector.send(faces | {"7 up": {}}), lambda: all(map(robot.latest, topics))
    )

    calm, glad = map(robot.latest, topics)
    assert (calm.expression, glad.expression, glad.header.frame_id) == ("neutral", "happy", "eye")
    assert [person["id"] for person in robot.latest("people")["people"]] == ["calm", "glad"]
    robot.heard["people"].clear()
    robot.repeat(lambda: detector.send(faces), lambda: len(robot.heard["people"]) > 5)
    assert all(person["face"] for person in robot.latest("people")["people"])
    assert "ignoring 1 of the ids" in robot.log
    for topic, publishers in [("tracked", 1), ("calm/cropped", 1), ("calm/roi", 0)]:
        assert robot.node.count_publishers(f"{FACES}/{topic}") == publishers

    def box_and_image_only():
        image = image_message(frames[60])
        robot.send(image)
        roi = hri.NormalizedRegionOfInterest2D(xmin=0.36, ymin=0.28, xmax=0.57, ymax=0.79)
        detector.send({"boxed": {"roi": roi}}, image.header)

    robot.repeat(box_and_image_only, lambda: robot.latest("people")["focus"] == "boxed")
    robot.repeat(box_and_image_only, lambda: robot.latest("emotion") == "happy")
    robot.wait(lambda: not any(map(robot.node.count_publishers, topics)))
    robot.wait(lambda: f"nothing on {FACES}/tracked" in str(robot.latest("diagnostics")))


def test_a_running_detector_s_bodies_are_tied_to_our_faces(hri, robot):
    def skeleton(x):
        points = standing_at(x, 110, 95).positions.tolist()
        points = [hri.NormalizedPointOfInterest2D(x=x, y=y, c=1.0) for x, y in points]
        return {"skeleton2d": hri.Skeleton2D(skeleton=points)}

    def send():
        robot.send(room((portrait(), 0, 0)))
        detector.send({"hers": skeleton(130), "faceless": skeleton(500)})

    robot.listen(MATCHES, hri.IdsMatch, read=whole)
    detector = Detector(robot, hri, BODIES)
    robot.start({"body.source": "ros4hri"}).show(room((portrait(), 0, 0)))
    robot.repeat(send, lambda: robot.latest(MATCHES))
    robot.repeat(send, lambda: len(robot.latest("people")["people"]) == 2)

    her, other = sorted(robot.latest("people")["people"], key=lambda person: person["box"])
    assert her["face"] and her["body"] and other["body"]
    assert (other["id"], other["face"]) == ("faceless", None)
    match = robot.latest(MATCHES)
    assert (match.id1, match.id2) == (her["id"], "hers")
    for topic in ("tracked", "hers/skeleton2d"):
        assert robot.node.count_publishers(f"{BODIES}/{topic}") == 1

    matches = robot.heard[MATCHES]
    matches.clear()
    began, enough = time.monotonic(), len(robot.heard["people"]) + 25
    robot.repeat(send, lambda: len(matches) > 1 and len(robot.heard["people"]) > enough)
    assert len(matches) < time.monotonic() - began + 3

    def send_without_hers():
        robot.send(room((portrait(), 0, 0)))
        detector.send({"faceless": skeleton(500)})

    robot.repeat(send_without_hers, lambda: matches[-1].confidence == 0)
    assert (matches[-1].id1, matches[-1].id2) == (her["id"], "hers")


def test_a_thousand_people_come_and_go(hri, robot):
    """Each takes two subscriptions and a publisher, which come and go while the node spins."""
    detector = Detector(robot, hri, FACES)
    robot.start({"face.source": "ros4hri", "body.source": "none"})
    memory = []
    for wave in range(50):
        names = [f"guest{20 * wave + n}" for n in range(20)]
        robot.repeat(
            lambda names=names: detector.send({name: {} for name in names}),
            lambda names=names: robot.latest("people").get("focus") in names,
        )
        status = Path(f"/proc/{robot.process.pid}/statm").read_text()
        memory.append(int(status.split()[1]) * 4096)

    assert memory[-1] - memory[10] < 10e6
    assert "Traceback" not in robot.log
    assert robot.stop() == 0


@pytest.mark.skipif(is_installed(), reason="hri_msgs is installed")
def test_asking_for_ros4hri_without_hri_msgs_names_the_package(robot):
    assert robot.start({"face.source": "ros4hri"}).process.wait(120) == 1
    assert "apt install ros-$ROS_DISTRO-hri-msgs" in robot.log


def test_every_category_goes_out_under_a_label_that_ros4hri_has(hri):
    from affect_node.ros.hri.messages import expression

    def sent(emotion, confidence, likeliest):
        chances = dict.fromkeys(CATEGORIES, 0.1) | {likeliest: confidence}
        return expression(
            Person("a", (0, 0, 9, 9), emotion, confidence, 0.0, 0.0, chances, None, None)
        )

    labels = [sent(category, 0.9, category).expression for category in CATEGORIES]
    assert " ".join(labels) == "neutral happy sad surprised scared disgusted angry disgusted"
    unsure = sent("uncertain", 0.25, "fear")
    assert (unsure.expression, unsure.confidence) == ("scared", 0.25)
