"""Bodies in a scene: found with or without a face, followed as often as they move, and let go."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from figures import standing_at
from footage import portrait, room, video
from shared_data import shared

from affect_node import Perceiver, Settings
from affect_node.household import requests
from affect_node.scene.view import ReportedFace, Reports
from affect_node.vision.body_detector import BodyDetector
from benchmarks.body.camera import shaken
from benchmarks.body.finding import FPS, counted, far_walkers, play
from benchmarks.scenes.staging import VGA, backdrop, with_hand_over


@pytest.fixture
def walking():
    return video("walking")


def perceiver(bodies, faces="camera"):
    return Perceiver(Settings.from_mapping({"body.source": bodies, "face.source": faces}))


def ids(results):
    return {one.id for result in results for one in result.people}


def actions(results):
    return {one.body.action for result in results for one in result.people if one.body}


def poses(results):
    return len({one.posture for result in results for one in result.people} - {None})


def test_two_who_walk_up_are_reported_without_faces_and_keep_their_ids(walking):
    results = play([cv2.resize(frame, None, fx=1.25, fy=1.25) for frame in walking], FPS)
    assert [one.face for one in results[FPS - 2].people] == [None, None]
    assert len(ids(results)) == 2 and any(one.face for one in results[-1].people)
    assert "walk" in actions(results)
    assert poses(results[-FPS:]) >= 2 * 9


def test_the_same_walk_reads_as_more_aroused_when_faster_and_gives_no_emotion(walking):
    def arousals(speed):
        results = play(walking, FPS * speed, **{"face.min_size": 200})
        people = [one for result in results for one in result.people]
        assert {(one.emotion, one.valence) for one in people} == {("uncertain", 0)}
        own = [one.body.arousal for one in people if one.body and one.body.arousal is not None]
        return np.mean(own), np.mean([one.arousal for one in results[-1].people])

    assert (np.subtract(arousals(1.25), arousals(0.6)) > [0.1, 0]).all()


def test_a_moving_camera_gives_no_arousal_to_people_who_are_still(walking):
    results = play(shaken(walking[14]), FPS)
    assert poses(results) > 60
    assert {one.body.arousal for result in results for one in result.people if one.body} == {None}


def test_someone_a_third_as_tall_as_the_image_is_found_within_a_second(walking):
    frames = far_walkers(VGA, across=0, down=1)[8:]
    empty = np.full_like(frames[0], 100)
    assert len(play([empty] * 3 + frames[:FPS], FPS)[-1].people) == 2


def test_a_camera_on_its_side_sees_them_walk_too(walking):
    turned = [cv2.rotate(frame, cv2.ROTATE_90_COUNTERCLOCKWISE) for frame in walking[:20]]
    results = play(turned, FPS, image_rotation=90)
    assert len(ids(results)) == 2 and "walk" in actions(results)


def test_ids_outlast_a_silent_camera_but_nobody_who_has_left_does(walking):
    watcher = perceiver("camera")
    before = watcher.process(walking[12], 0)
    watcher.interrupt()
    assert ids([watcher.process(walking[14], 60)]) == ids([before]) and len(before.people) == 2
    watcher.interrupt()
    assert not watcher.process(np.zeros_like(walking[0]), 120).people


def test_a_figure_that_never_stirs_is_dropped_and_no_television_revives_it(walking):
    frames = [walking[12].copy() for _ in range(30)]
    for number, frame in enumerate(frames):
        frame[20:80, 150:200] = 70 * (number % 3)
    results = play(frames, 3)
    assert len(results[0].people) == 2 and not ids(results[17:])


def test_someone_who_keeps_moving_needs_no_face_to_stay(walking):
    there_and_back = walking[8:20:3] + walking[20:8:-3]
    results = play(there_and_back * 4, 4)
    assert {len(result.people) for result in results} == {2} and len(ids(results)) == 2


def test_a_room_in_which_nothing_moves_is_not_searched():
    shared("faces/videos")
    with counted(BodyDetector, "detect") as searches:
        assert not ids(play([backdrop(VGA)] * 30, 10))
    assert searches.call_count == 2  # of the first frame, in two windows


def test_someone_still_gets_a_pose_a_second_until_they_start(walking):
    results = play([walking[14]] * 4 * FPS + walking[15:], FPS)
    assert 4 <= poses(results[2 * FPS : 4 * FPS]) <= 6
    started = results[4 * FPS + FPS // 4 :]
    assert poses(started[:FPS]) >= 2 * 9


def test_a_flag_is_nobody():
    assert len(play([room((portrait(), 0, 0), size=(352, 300))], 1)[0].people) == 1


def test_the_body_keeps_someone_whose_face_is_hidden():
    clear = video("head-pose-male")[0]
    first, *_, last = play([clear] + [with_hand_over(clear, 248, 98, 80)] * 20, 5)
    (person,) = last.people
    assert (person.id, person.face) == (first.focus, None) and person.body
    assert np.abs(np.subtract(person.box, first.people[0].box)).max() < 30


def test_three_people_side_by_side_each_get_their_own_body():
    people = play(video("walking-and-pause")[:FPS], FPS, **{"face.min_size": 30})[-1].people
    for person in people:
        x, _, width, _ = person.box
        assert x < person.posture.keypoints.positions[1, 0] < x + width  # the neck
    assert len(people) == 3


@pytest.mark.parametrize(
    ("kept", "filler", "people"),
    [
        (slice(8), np.nan, 1),
        (slice(8), 0, 1),
        (slice(0), np.nan, 0),
        (slice(0), 0, 0),
        (slice(1), np.inf, 0),
    ],
)
def test_missing_joints_are_masked_and_nothing_is_guessed_from_nothing(kept, filler, people):
    whole = standing_at(320, 100, 40)
    positions = np.full_like(whole.positions, filler)
    positions[kept] = whole.positions[kept]
    reports = Reports(skeletons={"abc": replace(whole, positions=positions)})
    result = perceiver("ros4hri").process(None, 0, reports=reports)
    assert len(result.people) == people
    assert all(x < 320 < x + width for x, _, width, _ in (one.box for one in result.people))


def test_someone_first_known_by_their_body_keeps_the_id_when_their_face_shows():
    watcher, reports = perceiver("ros4hri"), Reports(skeletons={"abc": standing_at(130, 110, 95)})
    for n, image in enumerate([room(), room((portrait(), 0, 0))]):
        (person,) = watcher.process(image, n / 10, reports=reports).people
    assert person.id == "abc" and person.face


def test_an_excluded_person_stays_out_when_another_detector_renames_their_face():
    watcher, face = perceiver("ros4hri", "ros4hri"), ReportedFace((0.13, 0.13, 0.28, 0.33))

    def names_reported(name, stamp):
        reports = Reports({name: face}, {"body": standing_at(130, 110, 95)})
        return [
            one.id for one in watcher.process(room((portrait(), 0, 0)), stamp, None, reports).people
        ]

    assert names_reported("first", 0) == ["first"]
    requests.exclude(watcher.household, "first").result()
    assert names_reported("first", 0.1) == names_reported("second", 0.2) == []
