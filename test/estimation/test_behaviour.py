"""Position, attention, focus, mood and events, from real faces."""

from itertools import chain

import cv2
import numpy as np
import pytest
from actors import faded
from footage import portrait, room, video
from shared_data import shared

from affect_node import Perceiver, Settings
from affect_node.vision.lens import Lens

FPS = 10


@pytest.fixture
def perceiver():
    return Perceiver(Settings.from_mapping({"body.source": "none"}))


def play(perceiver, frames):
    return [perceiver.process(frame, n / FPS) for n, frame in enumerate(frames)]


def events(results, *kinds):
    return [event for result in results for event in result.events if event.event in kinds]


def sitter(yaw, scale=1.0):
    picture = cv2.imread(str(shared(f"faces/head_pose/01_yaw{yaw:+}_pitch+0.jpg")))
    return cv2.resize(picture, None, fx=scale, fy=scale)


def test_a_face_of_half_the_size_is_twice_as_far_and_on_its_own_ray(perceiver):
    lens, positions = Lens(500, 500, 320, 240), []
    for scale in (1.4, 0.7):
        perceiver.reset()
        image = room((cv2.resize(portrait(), None, fx=scale, fy=scale), 20, 10))
        (person,) = perceiver.process(image, 0, lens=lens).people
        x, y, width, height = person.box
        column, row = 500 * np.divide(person.position[:2], person.position[2]) + (320, 240)
        assert x < column < x + width and y < row < y + height
        positions.append(person.position)
    assert positions[1][2] / positions[0][2] == pytest.approx(2, rel=0.07)
    assert 0.45 < positions[0][2] < 0.75  # a face of about 15 cm spans about 130 pixels


def test_the_focus_goes_to_who_attends_and_else_to_the_nearest(perceiver):
    def focus_is_on_the_left(right_yaw):
        perceiver.reset()
        image = room((sitter(60, 1.2), 0, 0), (sitter(right_yaw, 0.7), 520, 0), size=(800, 400))
        result = perceiver.process(image, 0)
        assert len(result.people) == 2
        return result.person_in_focus.box[0] < 400

    assert not focus_is_on_the_left(0)
    assert focus_is_on_the_left(60)


def test_a_visit_gives_each_event_once_and_a_glance_away_none(perceiver):
    facing, away = room((sitter(0), 0, 0)), room((sitter(60), 0, 0))
    turn = faded(facing, away, hold=0)
    glance, leaving = [*turn, away, *turn[::-1]], [*turn, *[away] * 21, *[room()] * 70]
    results = play(perceiver, chain([facing] * 15, glance, [facing] * 5, leaving))
    told = events(results, "arrived", "attending", "looked_away", "left")
    assert [event.event for event in told] == ["arrived", "attending", "looked_away", "left"]
    assert len({event.id for event in told}) == 1
    assert results[14].people[0].attention > 0.8 > 0.1 > results[53].people[0].attention


def test_a_smile_is_an_event_after_a_second_and_a_mood_only_after_many(perceiver):
    frames = video("neutral-smile-neutral")
    smiling = frames[34:50:3]
    results = play(perceiver, frames[:1] * 15 + (smiling + smiling[::-1]) * 12)
    assert [one.details["emotion"] for one in events(results, "emotion")] == ["neutral", "happy"]
    assert not events(results[:24], "mood") and len(events(results[:24], "emotion")) == 1
    assert [one.details["mood"] for one in events(results, "mood")] == ["high"]
    assert not events(results[:90], "mood")
