"""Pairs of people, from clips that the shipped model was not trained on."""

from functools import cache

import numpy as np
import pytest
from command import output, refusal
from shared_data import shared

from affect_node import AffectError, Perceiver, Settings
from affect_node.body.clip import RATE
from affect_node.body.config import SHIPPED_MODEL as ONE_PERSON_MODEL
from affect_node.body.formats.reading import read_clips
from affect_node.body.interactions.bystanders import lingering
from affect_node.body.interactions.model import InteractionModel
from affect_node.body.joints import HEAD, JOINTS, NOSE
from affect_node.body.skeleton import Skeleton
from affect_node.household import requests
from affect_node.record import Header
from affect_node.scene.view import Reports


@cache
def motions(action):
    clips = read_clips([shared("skeletons/sbu")])
    return [
        it.motion() for it in clips if (it.labels["fold"], it.labels["action"]) == ("5", action)
    ]


@pytest.fixture
def perceiver():
    return Perceiver(Settings.from_mapping({"body.source": "markers", "body.interactions": True}))


def watch(perceiver, motion, exclude_at=None):
    """As a Kinect three metres away would report it, with a moment's pause at the end."""
    perceiver.reset()
    motion = np.concatenate([motion, motion[[-1] * 8]])
    motion[:, :, NOSE] = motion[:, :, HEAD]
    motion = (motion - np.nanmean(motion, axis=(0, 1, 2))) * [1, -1, -1] + [0, 0, 3]
    results = []
    for number, frame in enumerate(motion):
        bodies = [Skeleton(JOINTS, body, np.ones(len(JOINTS))) for body in frame]
        reports = Reports(skeletons=dict(zip("ab", bodies, strict=True)))
        if number == exclude_at:
            requests.exclude(perceiver.household, "b").result()
        results.append(perceiver.process(None, number / RATE, reports=reports))
    return results


def labels(results):
    return {one.label for result in results for one in result.interactions}


def test_most_interactions_are_named_and_few_wrongly(perceiver):
    actions = "approaching departing kicking pushing shaking_hands hugging exchanging punching"
    trials = [(action, motion) for action in actions.split() for motion in motions(action)[:2]]
    heard = [(action, labels(watch(perceiver, motion))) for action, motion in trials]
    assert sum(action in named for action, named in heard) >= 9
    assert sum(bool(named) and action not in named for action, named in heard) <= 2


def test_two_who_only_stand_there_or_are_far_apart_do_not_interact(perceiver):
    for motion in motions("shaking_hands")[:3]:
        standing = lingering(motion, 0, 30, np.random.default_rng(0))
        far_apart = motion + np.array([[[0, 0, 0]], [[5, 0, 0]]])
        assert not labels(watch(perceiver, standing)) | labels(watch(perceiver, far_apart))


def test_an_interaction_is_recorded_until_one_of_the_two_is_excluded(perceiver):
    motion = motions("kicking")[0]
    results = watch(perceiver, motion)
    first = next(number for number, result in enumerate(results) if result.interactions)
    (recorded,) = results[first].to_record(Header.at(0))["interactions"]
    assert recorded == {
        "ids": ["a", "b"],
        "label": "kicking",
        "confidence": pytest.approx(0.8, abs=0.2),
    }
    assert not labels(watch(perceiver, motion, exclude_at=first + 1)[first + 1 :])


def test_a_model_of_one_person_is_refused():
    with pytest.raises(AffectError, match="affect train interactions"):
        InteractionModel(ONE_PERSON_MODEL)


def test_a_model_can_be_trained_and_is_never_overwritten(tmp_path):
    command = ["train", "interactions", shared("skeletons/sbu"), "-o", tmp_path, "--steps", 3]
    command += ["--alone", shared("skeletons/utkinect"), "--where", "fold=1"]
    assert "MTM-CRBM, from 55 interactions" in output(*command)
    assert InteractionModel(tmp_path).classify([np.full((24, 2, 21, 2), np.nan)]) == [None]
    assert "is taken" in refusal(*command)
