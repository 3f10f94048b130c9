"""A lesson shows at once, lasts, is that person's alone, and can be undone."""

import pytest
from actors import clip
from footage import portrait

from affect_node import AffectError, Settings
from affect_node.offline.residents import StateEditor

GRACE = [portrait()] * 8


@pytest.fixture
def robot(home, tmp_path):
    robot = home(tmp_path / "state")
    robot.show(GRACE)
    robot.ask("remember", "", "grace")
    return robot


def test_a_lesson_shows_at_once_reaches_valence_and_lasts_until_it_is_undone(home, robot, tmp_path):
    before = robot.person(GRACE)
    robot.ask("teach", "grace", "Sadness")
    taught = robot.person(GRACE)
    assert before.emotion != "sad" == taught.emotion and taught.valence < before.valence - 0.3
    assert robot.status["residents"]["grace"]["on_lessons"] == {"before": 0}
    assert home(tmp_path / "state").person(GRACE).emotion == "sad"
    StateEditor(Settings(), tmp_path / "state").unteach("grace", "sad")
    assert home(tmp_path / "state").person(GRACE).emotion == before.emotion


def test_a_look_can_be_taught_otherwise(robot):
    for category in ("sad", "sad", "anger"):
        robot.ask("teach", "grace", category)
    assert robot.person(GRACE).emotion == "anger"
    assert robot.status["residents"]["grace"]["lessons"] == {"anger": 1}


def test_a_lesson_can_name_an_earlier_time(robot):
    robot.show(GRACE[:1])
    robot.show([portrait() * 0] * 5, after=1800)
    with pytest.raises(AffectError, match="last two seconds"):
        robot.ask("teach", "grace", "fear")
    with pytest.raises(AffectError, match=r"between the stamps 0\.1 and 0\.9"):
        robot.ask("teach", "grace", "fear", 100, 200)
    robot.ask("teach", "grace", "fear", 0.1, 0.7)
    assert robot.person(GRACE).emotion == "fear"


def test_a_lesson_is_refused_with_its_cause(robot):
    with pytest.raises(AffectError, match="none of neutral"):
        robot.ask("teach", "grace", "hungry")
    with pytest.raises(AffectError, match=r"use one of .*grace"):
        robot.ask("teach", "grase", "sad")


def test_a_sad_lesson_in_speech_spares_calm_speech_and_other_people(home, state):
    def share(category, frames):
        robot.perceiver.reset()
        people = [one.person_in_focus for one in robot.results(frames)]
        return sum(one.emotion == category for one in people if one) / len(people)

    robot = home(state)
    others = share("neutral", clip(7, 3))
    robot.show(clip(1, 1, "sad"), after=5)
    robot.ask("teach", "anna", "sad")
    assert share("sad", clip(1, 1, "sad")) > 0.6
    assert share("neutral", clip(1, 3)) > 0.8
    assert share("neutral", clip(7, 3)) == others


def test_a_resting_face_that_is_taught_as_neutral_makes_no_low_mood(home, tmp_path):
    robot, frames = home(tmp_path / "state", {"mood.seconds": 2}), clip(3, 2, "sad")
    assert robot.person(frames + frames[::-1]).mood.valence < -0.28
    robot.ask("teach", "", "neutral", 0.1, robot.now)
    assert robot.person(frames + frames[::-1]).mood.valence > -0.15
