"""Rounds: easy views teach hard ones, and nothing else changes."""

import csv

import cv2
import numpy as np
import pytest
from actors import clip
from command import output, refusal
from films import write_video
from footage import portrait, validation_faces

from affect_node import AffectError, Settings
from affect_node.categories import CATEGORIES
from affect_node.estimation.context import Context
from affect_node.learning import retraining
from affect_node.learning.baseline import SENSITIVITY, Baseline
from affect_node.learning.memory import Episode
from affect_node.learning.model import PersonalModel
from affect_node.learning.network import FaceNetwork, factory_for
from affect_node.learning.observations import Condition

FRONT, PROFILE = Context(camera=1), Context(camera=1, profile=1)
ANGER = CATEGORIES.index("anger")


@pytest.fixture(scope="module")
def factory():
    factory = factory_for(Settings(), with_features=True)
    return PersonalModel(FaceNetwork(factory.key, factory.model, factory.source))


@pytest.fixture(scope="module")
def plainly(factory):
    """For each category, the faces that the factory model is surest of."""
    faces = validation_faces()[0][:400]
    return faces[np.argsort(-factory.network.model.predict(faces).probabilities.T)]


def episode(model, *views):
    """A second of each (face, context), at ten frames a second, through a noisy sensor."""
    crops = np.repeat([face for face, _ in views], 10, axis=0)
    crops = (crops + np.random.default_rng(0).normal(0, 3, crops.shape)).clip(0, 255).astype("u1")
    seen = model.network.observe(crops, np.repeat([one for _, one in views], 10, axis=0))
    times = np.arange(len(crops)) / 10
    return Episode(None, "", model.network, times, times, seen, crops)


def reads(model, face, context):
    return model.read(model.network.observe([face], [context]))[0][0].emotion


def turning(model, front, side):
    return episode(model, (front, FRONT), (side, PROFILE), (front, FRONT))


def test_a_profile_is_learned_from_the_front_and_the_front_is_left_alone(factory, plainly):
    calm, smile, calm_side, glad_side = plainly[0, 0], plainly[1, 0], *plainly[0, 1:3]
    life = [turning(factory, calm, calm_side), turning(factory, smile, glad_side)] * 3
    learned = retraining.full(factory, life, copies=0).model
    assert [reads(learned, one, PROFILE) for one in (calm_side, glad_side)] == ["neutral", "happy"]
    assert not learned.branches[Condition.FRONTAL].any()
    assert reads(retraining.baseline_only(factory, life).model, glad_side, PROFILE) != "happy"


def test_the_gate_refuses_branches_that_give_neutral_faces_an_emotion(factory, plainly):
    """Each profile is another face, so it says nothing about the next."""
    life = [turning(factory, plainly[n % 2, 0], plainly[0, n + 1]) for n in range(16)]
    assert Condition.PROFILE not in retraining.full(factory, life, copies=0).retrained


def test_an_unsteady_usual_face_gets_no_sensitivity_and_a_steady_one_all():
    def offset(spread):
        mean = -5.0
        moments = Baseline().moments + 10 * np.array([1, mean, mean**2 + spread**2])[:, None]
        return Baseline(moments).offsets[Condition.FRONTAL, ANGER]

    assert offset(0.5) == SENSITIVITY[ANGER] > 0
    assert offset(2) == offset(3) == 0


def test_someone_who_grows_sadder_each_day_stays_sad(factory, plainly):
    model, calm, sad = factory, plainly[0, 0], plainly[2, 0]
    for share in np.linspace(0, 1, 12):
        face = cv2.addWeighted(calm, 1 - share, sad, share, 0)
        model = retraining.full(model, [episode(model, *[(face, FRONT)] * 4)], copies=20).model
        assert reads(model, face, FRONT) == "sad" or reads(factory, face, FRONT) != "sad"
    assert reads(model, sad, FRONT) == "sad"


def test_a_round_that_changes_no_branch_is_not_accepted(home, tmp_path):
    robot = home(tmp_path / "state")
    robot.show([portrait()] * 30)
    assert robot.round().verdict == "refused" and robot.status["model_version"] == 0
    with pytest.raises(AffectError, match="nothing new"):
        robot.round()


def test_a_passing_crowd_teaches_nothing(home, tmp_path):
    robot = home(tmp_path / "state")
    for actor in (1, 3, 5, 7, 9) * 2:
        robot.perceiver.reset()
        robot.show(clip(actor)[:6])
    with pytest.raises(AffectError, match="nothing new"):
        robot.round()


def test_a_round_is_saved_whole_and_rolled_back(home, tmp_path):
    robot = home(tmp_path / "state", {"learning.method": "plain"})
    robot.show(clip(1))
    robot.show(clip(1)[::-1])
    assert robot.round().verdict == "accepted"
    assert home(tmp_path / "state").status["model_version"] == 1
    robot.ask("roll_back")
    assert home(tmp_path / "state").household.roster.model_of("home").branches is None


def test_recordings_are_scored_with_and_without_what_was_learned(tmp_path):
    write_video(tmp_path / "visit.mp4", [portrait()] * 20)
    state = "--state", tmp_path / "state"
    output("residents", "add", "grace", tmp_path / "visit.mp4", *state)
    output("residents", "teach", "grace", "fear", tmp_path / "visit.mp4", *state)
    labels = tmp_path / "labels.csv"
    labels.write_text("source;name;emotion;start;end\nvisit.mp4;Grace;Afraid;0,5;1,5\n")
    output("evaluate", "recordings", labels, *state, "-o", tmp_path / "scores.csv")
    rows = list(csv.DictReader((tmp_path / "scores.csv").open()))
    assert [(row["model"], row["category"], float(row["recall"])) for row in rows] == [
        ("factory", "fear", 0),
        ("learned", "fear", 1),
    ]
    assert float(rows[0]["seconds"]) == pytest.approx(1, abs=0.11)
    labels.write_text("source,emotion\nvisit.mp4,hungry\n")
    assert "line 2" in refusal("evaluate", "recordings", labels)
