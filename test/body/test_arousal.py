"""Arousal's labels and training, and the confidence from which a body names an emotion."""

from dataclasses import replace

import numpy as np
import pytest

from affect_node.body.arousal import arousal_labels
from affect_node.body.config import BodyConfig, FeatureConfig
from affect_node.body.runtime import BodyModel
from affect_node.body.training.calibration import Trial, reliable_confidence
from affect_node.body.training.model import train_model
from affect_node.body.training.recipe import BodyRecipe
from affect_node.body.training.selection import labelled_clips
from affect_node.body.training.vigour import draw_vigours


@pytest.mark.parametrize(
    ("labels", "levels"),
    [
        ([{"affect": "Angry"}, {"affect": "sadness"}, {"affect": "fear"}], ["high", "low", ""]),
        ([{"style": "exhausted"}, {"style": "normal"}], ["low", "medium"]),
        ([{"style": "elderly"}, {"style": "old"}], ["", ""]),
        ([{"affect": "sad", "arousal": "High"}, {"affect": "sad"}], ["High", "low"]),
        ([{"arousal": "7"}, {"affect": "sad"}], ["7", ""]),
    ],
)
def test_arousal_comes_from_its_own_column_or_from_affect_and_style(labels, levels, perform):
    assert arousal_labels([replace(perform(), labels=it) for it in labels]) == levels


def test_a_camera_model_learns_arousal_unasked_only_where_it_has_levels(troupe):
    clips = troupe(range(3))
    assert labelled_clips(clips, None, for_camera=True)[1] == ("action", "affect", "arousal")
    assert labelled_clips(clips, None)[1] == ("action", "affect")
    clips[0].labels["arousal"] = "7"
    assert labelled_clips(clips, None, for_camera=True)[1] == ("action", "affect")


def test_more_vigour_raises_arousal_keeps_the_action_and_drops_the_affect():
    tasks = {"action": ("walk",), "affect": ("sad",), "arousal": ("high", "low", "medium")}
    config = BodyConfig(features=FeatureConfig(dimensions=2, people=1), tasks=tasks)
    labels = np.tile([[0, 0, 2], [0, 0, -1]], (200, 1))
    vigours, moved = draw_vigours(labels, config, np.random.default_rng(0))
    paces = np.array([vigour.pace for vigour in vigours])
    assert paces[moved[:, 2] == 0].min() > 1 > paces[moved[:, 2] == 1].max()
    assert (moved[1::2, 2] == -1).all() and (moved[:, 0] == 0).all()
    np.testing.assert_array_equal(moved[:, 1] == 0, paces == 1)


def trial(*groups):
    """Each group is a confidence, and how many answers at it are right and wrong."""
    logits, truth = [], []
    for confidence, right, wrong in groups:
        logits += [np.log([confidence, 1 - confidence])] * (right + wrong)
        truth += [0] * right + [1] * wrong
    return Trial("affect", ("happy", "sad"), np.array(logits), np.array(truth), [], [], None)


GOOD = trial((0.555, 90, 10), (0.9, 90, 10))


@pytest.mark.parametrize(
    ("trials", "confidence"),
    [
        ([GOOD], 0.5),
        ([GOOD, trial((0.655, 30, 70), (0.9, 90, 10))], 0.66),
        ([GOOD, trial((0.9, 65, 35))], None),
        ([GOOD, trial((0.6, 30, 70), (0.9, 3, 0))], None),
        ([], None),
    ],
)
def test_an_emotion_is_named_only_where_it_is_right_on_every_set(trials, confidence):
    assert reliable_confidence(trials) == confidence


def test_a_model_whose_data_sets_disagree_names_no_emotion(troupe, tmp_path):
    other = {"happy": "sad", "sad": "happy"}
    contrary = [
        replace(clip, source="b", labels={"affect": other[clip.labels["affect"]]})
        for clip in troupe([2, 3])
    ]
    recipe = BodyRecipe(("affect",), for_camera=True, steps=60)
    config = train_model(troupe([0, 1]) + contrary, recipe, tmp_path)
    assert config.min_affect_confidence is None
    estimate = BodyModel.load(tmp_path).estimate(np.array([9.0, 0.0]), ["affect"])
    assert estimate.affect == "uncertain" and estimate.affect_confidence > 0.99
