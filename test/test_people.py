"""People, not detections: groups, newcomers, and ids that last."""

import cv2
import numpy as np
import pytest
from footage import portrait, video
from shared_data import shared

from affect_node import Perceiver, Settings
from affect_node.vision.detector import Detection
from affect_node.vision.false_leads import FalseLeads
from affect_node.vision.finder import MAX_PEOPLE
from affect_node.vision.litert import PictureModel
from affect_node.vision.search import Search
from affect_node.vision.square import Square
from benchmarks.scenes.mountings import turned_away
from benchmarks.scenes.staging import (
    crossing,
    filmed,
    group,
    staged,
    talker,
    who_is_at,
    with_hand_over,
    with_sensor_noise,
)


@pytest.fixture
def lfw():
    return shared("faces/lfw_people")


def perceiver(bodies="none"):
    return Perceiver(Settings.from_mapping({"body.source": bodies}))


def play(perceiver, frames, fps):
    return [perceiver.process(frame, n / fps) for n, frame in enumerate(frames)]


def test_all_29_are_found_in_a_group_photograph(lfw):
    people = group(400, face_width=50)
    result = perceiver().process(staged(people, (1650, 1100)), 0)
    assert {who_is_at(result, x, y) for _, x, y, _ in people} == {one.id for one in result.people}
    assert len(result.people) == 29


def test_a_crowd_is_cut_off_at_the_limit():
    head = cv2.resize(portrait()[10:230, 40:220], (90, 110))
    assert len(perceiver().process(np.tile(head, (8, 10, 1)), 0).people) == MAX_PEOPLE


def test_a_face_that_fills_the_frame_is_found():
    assert (
        len(perceiver().process(cv2.resize(portrait()[55:175, 60:210], (600, 480)), 0).people) == 1
    )


@pytest.mark.parametrize(
    ("size", "face_width", "frames"),
    [((640, 480), 42, 15), ((1920, 1080), 80, 15), ((1920, 1080), 42, 30)],
)
def test_a_newcomer_is_found_in_time(lfw, size, face_width, frames):
    x, y = size[0] - 70, size[1] - 90  # in the window that is searched last
    empty, entered = staged([], size), staged([(400, x, y, face_width)], size)
    assert who_is_at(play(perceiver(), [empty] + [entered] * frames, 30)[-1], x, y)


def test_a_newcomer_to_a_still_dim_room_is_found_in_time(lfw):
    empty, entered = (staged(people) // 5 for people in ([], [(400, 500, 300, 70)]))
    assert who_is_at(play(perceiver(), [empty] * 40 + [entered] * 15, 30)[-1], 500, 300)


def test_a_false_lead_is_passed_over_until_it_looks_likelier_or_time_has_passed():
    leads, lamp = FalseLeads(), Square(100, 100, 50)
    leads.add(Detection(lamp, 0.25), now=0)
    assert leads.repeats(Detection(Square(103, 98, 55), 0.3), now=1)
    assert not leads.repeats(Detection(lamp, 0.4), now=1)
    assert not leads.repeats(Detection(lamp.scaled(3), 0.25), now=1)
    assert not leads.repeats(Detection(lamp, 0.25), now=4)


def test_the_hair_of_a_close_up_at_1080p_is_nobody():
    shared("faces/videos")
    results = play(perceiver(), filmed("neutral-smile-neutral", (1920, 1080))[:150], 30)
    assert {len(result.people) for result in results} == {1}


def windows_searched(frames, known=()):
    """In each frame of a stream at 30 Hz."""
    search = Search(*frames[0].shape[1::-1], min_size=40, now=0)
    return [len(search.due(frame, known, n / 30, 0, False)) for n, frame in enumerate(frames)]


@pytest.mark.parametrize("size", [(640, 480), (1920, 1080)])
def test_a_still_room_costs_as_few_windows_at_any_size(lfw, size):
    assert 0 < sum(windows_searched(with_sensor_noise([staged([], size)] * 3) * 20)) <= 3


def test_a_black_frame_runs_no_detector(monkeypatch):
    runs, run = [], PictureModel.run
    monkeypatch.setattr(PictureModel, "run", lambda *given: runs.append(1) or run(*given))
    (black,) = with_sensor_noise([np.zeros((480, 640, 3), np.uint8)])
    assert not Perceiver().process(black, 0).people and not runs
    assert not Perceiver().process(black * 20, 0).people and runs


def test_a_turning_camera_is_searched_within_a_budget(lfw):
    frames = [np.roll(staged([], (1920, 1080)), 300 * n, axis=1) for n in range(4)]
    windows = windows_searched(frames * 15)
    assert max(windows) <= 2 and 20 < sum(windows) <= 42


@pytest.mark.parametrize("size", [(900_000, 1), (1, 900_000), (40_000, 30), (1, 1)])
def test_a_sliver_of_an_image_is_answered_with_few_windows(size):
    assert len(Search(*size, min_size=40, now=0).everywhere()) < 300
    assert not perceiver().process(np.zeros(size[::-1], np.uint8), 0).people


@pytest.mark.parametrize(
    ("bodies", "speeds"), [("none", (0, 120)), ("none", (150, 150)), ("camera", (250, 100))]
)
def test_two_people_who_cross_keep_their_ids(lfw, bodies, speeds):
    frames, places = zip(*crossing(400, speeds, fps=15), strict=True)
    results = play(perceiver(bodies), frames, 15)
    before, after = ([who_is_at(results[n], *place) for place in places[n]] for n in (0, -1))
    assert before == after and all(before)
    assert min(sum(bool(one.face) for one in result.people) for result in results) == 1
    assert {one.id for result in results for one in result.people} == set(before)


def test_an_id_waits_behind_a_hand_but_not_for_someone_who_has_left(lfw):
    clear = staged([(400, 320, 200, 90)])
    for between, same in [(with_hand_over(clear, 320, 200, 90), True), (staged([]), False)]:
        first, *hidden, last = play(perceiver(), [clear, *[between] * 10, clear], fps=2.5)
        assert first.people and last.people and not hidden[-1].people
        assert (first.focus == last.focus) == same


def test_an_id_survives_a_turned_head():
    results = play(perceiver(), video("head-pose-female"), 12)
    assert len({tuple(one.id for one in result.people) for result in results}) == 1
    assert results[0].people


def ids_at_ends(results):
    assert len(results[0].people) == len(results[-1].people) == 1
    return results[0].people[0].id, results[-1].people[0].id


@pytest.mark.parametrize(("actor", "same"), [(1, True), (3, False)])
def test_an_id_waits_while_the_camera_turns_away_and_only_for_its_owner(lfw, actor, same):
    frames = list(turned_away(talker(1)[::3], talker(actor)[::3], fps=10))
    results = play(perceiver(), frames, 10)
    first, last = ids_at_ends(results)
    assert not any(result.people for result in results[25:40])
    assert (first == last) == same


def test_an_id_waits_for_someone_who_shows_the_back_of_their_head(lfw):
    clear = video("head-pose-male")
    hair = cv2.ellipse(clear[5].copy(), (248, 88), (44, 62), 0, 0, 360, (30, 40, 50), -1)
    results = play(perceiver(), clear[:5] + [hair] * 24 + clear[-5:], 6)
    first, last = ids_at_ends(results)
    assert first == last and not any(person.head for person in results[20].people)


@pytest.mark.parametrize("bodies", ["none", "camera"])
@pytest.mark.parametrize(
    ("jump", "actor", "same"),
    [(20, 1, True), (-500, 1, True), (20, 3, False), (-500, 3, False), (3600, 1, False)],
)
def test_an_id_outlasts_a_stall_or_a_clock_set_back_but_only_on_its_owner(
    lfw, bodies, jump, actor, same
):
    watcher = perceiver(bodies)
    results = play(watcher, talker(1)[:12:3], 10)
    results += [watcher.process(talker(actor)[20 + n], jump + n / 30) for n in range(3)]
    first, last = ids_at_ends(results)
    assert (first == last) == same


def test_someone_who_moves_and_turns_keeps_their_id_at_one_frame_a_second(lfw):
    clip = video("head-pose-female")
    frames = [np.roll(frame, 50 * n, axis=1) for n, frame in enumerate(clip[::10])]
    first, last = ids_at_ends(play(perceiver(), frames, 1))
    assert first == last
