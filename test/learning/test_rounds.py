"""Learning without labels."""

import logging

import numpy as np
import pytest
from home import faintly_sad, plainly

from affect_node import AffectError
from affect_node.face.reader import FaceSample
from affect_node.learning.gate import objection


def test_shared_branches_find_a_faint_expression_and_stay_calm(home):
    assert home.start().reads(faintly_sad()) == "neutral"
    assert home.strangers_live() == "accepted"
    home.start(learn=False)
    assert [home.reads(faintly_sad()), home.reads(plainly("neutral")[0])] == ["sad", "neutral"]


def test_no_version_is_written_without_a_gain(home):
    home.start()
    for category in ("neutral", "happy") * 4:
        home.show(plainly(category)[0])
    assert (home.round(), home.learner.model_version) == ("refused", 0)
    assert "no better" in home.learner.last_round.reason
    assert list(home.files()) == ["state.json"]
    with pytest.raises(AffectError, match="nothing new"):
        home.round()


def test_frontal_views_teach_a_residents_profile_until_a_rollback(home):
    profile = plainly("neutral")[2]
    assert home.start("anna", "ben").turns_away_smiling("anna", profile) == "accepted"
    figures = home.start().learner.report("anna")
    assert figures["held_out"]["after"] > figures["held_out"]["before"]
    assert figures["seconds_seen"] == 12
    assert [home.reads(profile, name, facing=0) for name in ("anna", "ben")] == ["happy", "neutral"]
    assert home.show(profile, "anna", facing=0).familiar[0] > 0
    home.learner.roll_back()
    assert home.start().reads(profile, "anna", facing=0) == "neutral"


def test_a_strangers_baseline_ends_with_their_track(home):
    home.start("anna").show(plainly("neutral")[0], frames=20)
    assert home.show(faintly_sad(), frames=1, same_track=True).probabilities.argmax() == 2
    assert home.reads(faintly_sad()) == "neutral"
    assert not any(home.learner.status()["memory"].values())
    home.stop()
    assert not any("safetensors" in name for name in home.files())


def test_someone_who_is_sad_all_day_is_still_sad(home):
    home.start("anna").show(plainly("neutral")[0], "anna", frames=20)
    for _ in range(6):
        for _ in range(4):
            home.show(faintly_sad(), "anna", frames=10)
        home.round()
    assert home.reads(faintly_sad(), "anna") == "sad"


@pytest.mark.parametrize("cues", [{"is_picture": True}, {"quality": 0.2}])
def test_pictures_and_dark_faces_teach_nothing(home, cues):
    home.start("anna").show(plainly("neutral")[0], "anna", frames=20, **cues)
    assert home.reads(faintly_sad(), "anna", **cues) == "neutral"
    with pytest.raises(AffectError, match="nothing new"):
        home.round()


def test_each_face_of_a_frame_gets_its_own_answer(home):
    calm = plainly("neutral")[0]
    home.start("anna").teach(calm, "anna", "sad")
    home.start(learn=False)
    samples = [FaceSample(str(row), calm, name) for row, name in enumerate([None, "anna", None])]
    assert home.learner.read(samples, 0).probabilities.argmax(axis=1).tolist() == [0, 2, 0]


def test_the_memory_is_bounded_and_a_rare_expression_keeps_its_place(home):
    home.start("anna").show(plainly("happy")[0], "anna")
    for _ in range(100):
        home.show(plainly("neutral")[0], "anna", frames=1)
    memory = home.learner.status()["memory"]
    assert (memory["happy"], memory["neutral"]) == (1, 79)
    assert sum(len(take.faces) > 0 for take in home.learner._memory.takes) <= 48
    home.learner.tick(3601)
    assert not any(home.learner.status()["memory"].values())


def test_forgetting_someone_takes_the_shared_branches_too(home):
    home.start().strangers_live()
    home.start("anna").learner.forget("anna")
    home.register.forget("anna")
    assert not any("branches" in name or "usual" in name for name in home.files())
    assert home.reads(faintly_sad()) == "neutral"


def test_a_round_that_raises_is_logged_with_its_traceback(home, monkeypatch, caplog):
    monkeypatch.setattr("affect_node.learning.rounds.self_train", lambda *_: 1 / 0)
    with caplog.at_level(logging.ERROR, "affect_node"):
        assert home.start().strangers_live() == "failed"
    assert "Traceback" in caplog.text
    assert "division by zero" in home.learner.problem


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        ([0] * 20 + [2] * 10 + [1] * 4, ""),
        ([0] * 18 + [2] * 2 + [0] * 10 + [1] * 4, "no better"),
        ([0] * 20 + [2] * 10 + [0] * 4, "happy faces worse"),
    ],
)
def test_the_gate_wants_a_gain_that_costs_no_category(new, reason):
    truth, old = np.array([0] * 20 + [2] * 10 + [1] * 4), np.array([0] * 30 + [1] * 4)
    said = objection(np.eye(8)[new], np.eye(8)[old], truth, np.ones(34, bool))
    assert reason in said if reason else not said


def test_a_round_does_not_make_a_doubtful_face_certain(home):
    """Or a resident's branches would harden the ensemble's own errors."""
    home.start("anna").show(plainly("neutral")[0], "anna", frames=20)
    before = home.chances(faintly_sad(), "anna")
    for _ in range(4):
        home.show(faintly_sad(), "anna", frames=10)
    assert home.turns_away_smiling("anna", plainly("neutral")[2]) == "accepted"
    after = home.chances(faintly_sad(), "anna")
    assert before.max() < 0.8 and after.max() < before.max() + 0.1
