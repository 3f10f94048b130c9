"""What the mesh shows of real faces, whichever way up, and whether they are alive."""

import math

import cv2
import numpy as np
import pytest
from footage import portrait, room, video
from shared_data import shared

from affect_node import Settings
from affect_node.scene.faces import face_source
from affect_node.scene.view import ReportedFace, Reports, View
from affect_node.vision.detector import Detection
from affect_node.vision.examiner import Examiner
from affect_node.vision.finder import FaceFinder
from affect_node.vision.mesh import FaceMesh
from affect_node.vision.square import Square
from affect_node.vision.tracker import random_names
from benchmarks.people.cues import followed, found_faces, pointing
from benchmarks.scenes.mountings import beside, drifting, mounted
from benchmarks.scenes.staging import talker


@pytest.fixture(scope="module")
def source():
    shared("faces")
    return found_faces()


def in_still(source, image):
    return next(followed(source, [image], 1))


def only_face(source, frames, fps):
    return [face for (face,) in followed(source, frames, fps)]


def degrees_off(face, degrees):
    return abs(math.degrees(face.place.turned(-math.radians(degrees)).angle))


def test_head_pose_follows_the_sitters_and_a_profile_never_looks_frontal(source):
    errors = []
    for image, (yaw, pitch) in list(pointing(90, 30))[::11]:
        for face in in_still(source, image):
            if abs(yaw) == 90:
                assert not face.cues or abs(face.cues.head.yaw) > 55
            elif abs(yaw) <= 60 and face.cues:
                errors.append((face.cues.head.yaw - yaw, face.cues.head.pitch - pitch))
    assert len(errors) > 20 and (np.abs(errors).mean(axis=0) < (8, 12)).all()


def test_roll_is_clockwise(source):
    level, leaning = (
        in_still(source, Square(128, 150, 300, -math.radians(by)).cut(portrait(), 300))[0].cues.head
        for by in (0, 25)
    )
    assert leaning.roll - level.roll == pytest.approx(25, abs=3)


def test_talking_is_speech_but_a_smile_or_a_held_open_mouth_is_not(source):
    talking = only_face(source, talker(1)[:75], 30)
    assert np.mean([face.cues.speaking for face in talking[20:]]) > 0.8
    widest = talker(1)[np.argmax([face.cues.lip_gap for face in talking])]
    for frames in (video("neutral-smile-neutral")[:66], drifting([widest] * 45, 30)):
        assert not any(face.cues.speaking for face in only_face(source, frames, 30))


def test_closed_eyes_are_told_from_open_ones(source):
    frames = video("crying-then-smiling")
    closed = [in_still(source, frames[n])[0].cues.eyes_closed for n in (45, 60, 200, 240)]
    assert closed == [True, True, False, False]


def test_the_mesh_runs_a_few_times_a_second_and_less_in_a_hurry(source):
    def meshes(hurried):
        source.reset()
        views = (View(frame, Reports(), hurried=hurried) for frame in talker(1)[:60])
        cues = [
            one.cues for n, it in enumerate(views) for one in source.update(it, n / 30).values()
        ]
        return len({id(one) for one in cues})

    assert 6 <= meshes(hurried=True) < 16 <= meshes(hurried=False) <= 26


def test_a_face_followed_by_its_mesh_is_framed_as_the_detector_frames_it(source):
    for actor in (1, 5):
        last = only_face(source, talker(actor)[:10], 10)[-1].place
        detected = in_still(source, talker(actor)[9])[0].place
        assert last.separation(detected) < 0.06 and last.side == pytest.approx(detected.side, 0.08)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_camera_on_its_side_gives_the_upright_crops_and_boxes_as_sent(source, degrees):
    image = video("walking-and-pause")[-1]
    upright = in_still(source, image)
    turned = in_still(source, *mounted([image], degrees))
    assert len(turned) == len(upright) == 3
    assert math.degrees(source.upright) % 360 == degrees
    for face in turned:
        assert degrees_off(face, degrees) < 25
        assert min(cv2.absdiff(face.crop, other.crop).mean() for other in upright) < 10


def test_a_camera_that_is_turned_over_while_running_is_followed(source):
    frames = talker(1)[::3]
    (face,) = list(followed(source, frames[:10] + mounted(frames[10:40], 180), 10))[-1]
    assert degrees_off(face, 180) < 20 and abs(source.upright) == math.pi


def test_a_stated_rotation_is_the_turn_that_rights_the_image():
    stated = face_source(Settings.from_mapping({"image_rotation": 90}), 48, random_names(0))
    (face,) = in_still(stated, *mounted([portrait()], 270))
    assert math.degrees(stated.upright) == -90 and degrees_off(face, 270) < 20


def test_someone_in_bed_is_read_beside_someone_upright(source):
    faces = in_still(source, beside(talker(1)[0], *mounted([talker(3)[0]], 90)))
    sitting, lying = sorted(faces, key=lambda face: face.place.x)
    assert degrees_off(sitting, 0) < 20 > degrees_off(lying, 90) and lying.cues
    assert source.upright == 0


@pytest.mark.parametrize("degrees", [0, 180])
def test_a_reported_face_has_cues_in_the_pixels_of_the_image(degrees):
    (image,) = mounted([room((portrait(), 192, 120))], degrees)
    reported = face_source(Settings.from_mapping({"face.source": "ros4hri"}), 48, random_names(0))
    corners, picture = (0.4, 0.365, 0.6, 0.635), cv2.resize(image[175:305, 256:384], (200, 200))
    by_box, by_picture = (
        reported.update(View(image, Reports({name: ReportedFace(corners, sent)})), 0)[name]
        for name, sent in (("box", None), ("picture", picture))
    )
    assert np.abs(by_box.cues.landmarks - by_picture.cues.landmarks).mean() < 3
    assert degrees_off(by_box, degrees) < 15 > degrees_off(by_picture, degrees)
    middle = Square(320, 240, 80, 0.3)
    assert cv2.absdiff(by_box.cut(middle, 20), by_picture.cut(middle, 20)).mean() < 6


def test_a_masked_or_overexposed_face_is_found(source):
    face = talker(5)[0]
    landmarks = in_still(source, face)[0].cues.landmarks
    mask = landmarks[[234, 197, 454, 397, 152, 172]].astype(np.int32)
    for image in (
        cv2.fillPoly(face.copy(), [mask], (230, 200, 150)),
        cv2.multiply(face, (2.5,) * 4),
    ):
        assert len(in_still(source, image)) == 1


def test_what_only_the_detector_takes_for_a_frontal_face_is_nobody():
    """As it does a dog's. Fur stands in for one, before a detector that is sure of it."""

    class Credulous:
        frontal = True

        def glance(self, image, guess):
            return Detection(Square(100, 100, 90), 0.9, self.frontal)

        def confirm(self, image, candidate, known):
            return self.glance(image, candidate)

        def candidates(self, image, window):
            return [self.glance(image, window)]

    fur = cv2.blur(np.random.default_rng(0).integers(256, size=(200, 200, 3), dtype="u1"), (2, 9))
    detector = Credulous()
    finder = FaceFinder(Examiner(detector, FaceMesh(Settings().models_folder, 1)), 40)
    assert not finder.in_still(fur)
    detector.frontal = False  # no mesh fits a profile either
    assert finder.in_still(fur)


@pytest.mark.parametrize("drift", [0, 1])
def test_a_portrait_is_a_picture_within_five_seconds_and_its_neighbour_is_not(source, drift):
    frames = [beside(portrait(), frame) for frame in talker(3)[::3]]
    seen = list(followed(source, drifting(frames, 10, drift), 10))
    first, last = (
        [face.is_picture for face in sorted(faces, key=lambda face: face.place.x)]
        for faces in (seen[0], seen[45])
    )
    assert (first, last) == ([False, False], [True, False])


def test_a_sleeper_is_no_picture(source):
    asleep = cv2.resize(video("crying-then-smiling")[50], None, fx=0.6, fy=0.6)
    faces = only_face(source, drifting([asleep] * 50, 5, drift=0), 5)
    assert not any(face.is_picture for face in faces)


def test_someone_who_only_blinks_is_no_picture(source):
    frames = video("neutral-smile-neutral")
    (eyes_open,), blink = in_still(source, frames[36]), frames[36].copy()
    left, top, width, height = eyes_open.place.box(*blink.shape[1::-1])
    eyes = np.s_[top + height // 8 : top + 3 * height // 8, left : left + width]
    blink[eyes] = frames[27][eyes]
    still = ([frames[36]] * 30 + [blink]) + ([frames[36]] * 45 + [blink]) * 2
    small = [cv2.resize(frame[:, 120:520], None, fx=0.6, fy=0.6) for frame in still]
    assert not any(face.is_picture for face in only_face(source, small, 10))


def test_a_face_that_turns_right_away_and_back_stays_upright(source):
    """In a profile the eyes all but coincide, so their line says nothing of the roll."""
    sitters = {}
    for image, (yaw, _) in pointing(90, 0):
        sitters.setdefault(yaw, []).append(image)
    turn = (0, 45, 75, 90, 90, 90, 90, 45, 0, -45, -75, -90, -90, -90, -90, -45, 0)
    for sitter in range(min(len(sitters[yaw]) for yaw in turn)):
        seen = list(followed(source, [sitters[yaw][sitter] for yaw in turn], 4))
        assert all(degrees_off(face, 0) < 35 for faces in seen for face in faces)


def test_an_open_mouth_may_be_speech_only_until_it_has_kept_still(source):
    talking = only_face(source, talker(1)[:75], 30)
    widest = talker(1)[np.argmax([face.cues.lip_gap for face in talking])]
    held = only_face(source, drifting([widest] * 15, 30), 30)
    assert held[0].cues.may_speak and not held[-1].cues.may_speak
