"""The live estimate, with the shipped model."""

import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from shared_data import shared

from affect_node.body import joints as j
from affect_node.body.config import SHIPPED_MODEL
from affect_node.body.formats.reading import read_clips
from affect_node.body.runtime import BodyModel
from affect_node.body.skeleton import Skeleton
from affect_node.categories import CATEGORIES
from affect_node.errors import AffectError

SHIPPED = BodyModel.load()


def side_on(clip):
    return clip.positions[:, 0][..., [2, 1]] * [200, -200] + 500


def follow(frames, stamps=None, names=j.JOINTS[:15], confidence=None, model=SHIPPED):
    stream = model.stream()
    stamps = np.arange(len(frames)) / 30 if stamps is None else stamps
    confidence = np.ones(len(names)) if confidence is None else confidence
    return [
        stream.update(Skeleton(names, positions, confidence), stamp)
        for positions, stamp in zip(frames, stamps, strict=True)
    ]


def has_no_opinion(estimate):
    labels = (estimate.affect, estimate.action, estimate.affect_confidence)
    even = np.allclose(estimate.probabilities, 1 / 8)
    return labels == ("uncertain", "uncertain", 0) and even and estimate.arousal is None


def test_serving_imports_no_heavy_library():
    code = "import sys, affect_node.body.runtime as r; r.BodyModel.load(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "onnxruntime" in modules
    assert not {"torch", "sklearn", "scipy", "matplotlib"} & set(modules)


def test_the_shipped_model_knows_only_emotions_actions_and_arousal():
    config = SHIPPED.predictor.config
    assert (config.variant, config.features.modalities) == ("MTM-CRBM", "halves")
    assert set(config.tasks) == {"action", "affect", "arousal"}
    assert set(config.tasks["affect"]) <= set(CATEGORIES)
    assert sum(path.stat().st_size for path in SHIPPED_MODEL.iterdir()) < 2e6


def test_a_walk_is_recognised_after_a_second_of_history(perform):
    estimates = follow(side_on(perform()))
    assert all(map(has_no_opinion, estimates[:25]))
    assert estimates[-1].action in ("walk", "run")
    assert estimates[-1].probabilities.sum() == pytest.approx(1)


def test_a_real_walk_from_an_unseen_data_set_is_a_walk():
    [clip] = read_clips([shared("formats/bvh/cmu_12_01_walk.bvh")])
    estimates = follow(side_on(clip)[1::4], names=clip.joint_names)
    assert {estimate.action for estimate in estimates[45:]} == {"walk"}


def test_the_shipped_model_names_no_emotion(perform):
    for affect in ("happy", "sad"):
        assert {it.affect for it in follow(side_on(perform(affect=affect)))} == {"uncertain"}


def test_the_same_walk_is_more_aroused_the_faster_it_is_played(perform):
    frames = side_on(perform(seconds=4))
    paces = [follow(frames, np.arange(len(frames)) / fps)[-1].arousal for fps in (18, 24, 30, 40)]
    assert min(np.diff(paces)) > 0.05 and max(np.abs(paces)) < 1


def test_a_shaking_camera_does_not_change_a_walkers_arousal(perform):
    frames = side_on(perform())
    shake = np.random.default_rng(0).normal(0, 30, (len(frames), 1, 2))
    steady = follow(frames)[-1].arousal
    assert steady is not None and follow(frames + shake)[-1].arousal == pytest.approx(steady, 1e-3)


def test_a_model_stored_without_arousal_names_its_emotions_and_has_none(model, perform, tmp_path):
    stored = json.loads((model / "model.json").read_text())
    del stored["min_affect_confidence"], stored["features"]["travel"]
    del stored["features"]["log_movement"]
    folder = shutil.copytree(model, tmp_path / "model")
    (folder / "model.json").write_text(json.dumps(stored))
    estimate = follow(perform("wave", "sad").positions[:, 0], model=BodyModel.load(folder))[-1]
    assert (estimate.affect, estimate.arousal) == ("sad", None)


def test_an_irregular_pace_gives_nearly_the_same_estimate(perform):
    frames = side_on(perform(seconds=3))
    kept = np.random.default_rng(0).integers(1, 4, 90).cumsum()
    kept = np.r_[0, kept[kept < 90], 90]
    steady, irregular = follow(frames)[-1], follow(frames[kept], kept / 30)[-1]
    assert not has_no_opinion(irregular)
    np.testing.assert_allclose(irregular.probabilities, steady.probabilities, atol=0.06)


def test_hidden_legs_leave_the_upper_body_and_guessed_joints_are_ignored(perform):
    frames, seen = side_on(perform("wave")), np.arange(15) < j.PELVIS
    guessed = np.where(
        seen[:, None], frames, np.random.default_rng(0).uniform(0, 999, frames.shape)
    )
    plain, noisy = (follow(it, confidence=seen * 1.0)[-1] for it in (frames, guessed))
    assert not has_no_opinion(plain)
    np.testing.assert_array_equal(noisy.probabilities, plain.probabilities)


@pytest.mark.parametrize(
    "kind",
    [
        *("still", "panning", "rolling", "zooming"),
        *("lying", "upside down", "random", "zeros", "nan", "inf"),
    ],
)
def test_no_opinion_without_familiar_motion(kind, perform):
    rng, walk = np.random.default_rng(0), side_on(perform())
    still = walk[0] + rng.normal(0, 2, walk.shape)
    time = np.arange(len(walk)) / 30
    turns = Rotation.from_euler("z", 0.3 * np.sin(4 * time)[:, None]).as_matrix()[:, :2, :2]
    frames = {
        "still": still,
        "panning": still + 5 * np.arange(len(walk))[:, None, None],
        "rolling": still @ turns,
        "zooming": still * 1.5 ** time[:, None, None],
        "lying": walk[..., ::-1],
        "upside down": 1000 - walk,
        "random": rng.uniform(0, 640, walk.shape),
        "zeros": 0 * walk,
        "nan": np.nan * walk,
        "inf": np.inf * walk,
    }[kind]
    assert all(map(has_no_opinion, follow(frames)))


@pytest.mark.parametrize("jump", [-5, 1e9, np.nan])
def test_a_jump_in_time_starts_afresh(jump, perform):
    frames = side_on(perform(seconds=4))
    stamps = np.arange(len(frames)) / 30
    stamps[60:] += np.nan_to_num(jump)
    stamps[60] += 0 * jump
    estimates = follow(frames, stamps)
    assert [has_no_opinion(estimates[frame]) for frame in (59, 61, -1)] == [False, True, False]


def test_3d_skeletons_work_whichever_axis_is_up(perform):
    y_up = perform().positions[:, 0][..., [2, 1, 0]]
    expected = follow(y_up[..., :2] * [1, -1])[-1].probabilities
    for frames in (y_up, y_up * [1, -1, -1], y_up[..., [0, 2, 1]] * [1, -1, 1]):
        np.testing.assert_allclose(follow(frames)[-1].probabilities, expected, atol=1e-3)


def test_a_3d_model_takes_3d_skeletons_and_has_no_opinion_on_pixels(model, perform):
    own, clip = BodyModel.load(model), perform("wave", "sad", seed=1)
    estimate = follow(clip.positions[:, 0], model=own)[-1]
    assert (estimate.action, estimate.affect) == ("wave", "sad")
    assert has_no_opinion(follow(side_on(clip), model=own)[-1])


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("model.json", lambda _: b"", "no readable model.json"),
        ("model.json", lambda it: it.replace(b'"format": 1', b'"format": 2'), "no readable"),
        (
            "model.json",
            lambda it: re.sub(b'"a(ffect|rousal)"', rb'"\1"', it),
            "one person's affect",
        ),
        ("model.json", lambda it: it.replace(b'"rich"', b'"body"'), "different models"),
        ("model.onnx", lambda it: it[:1000], "missing or damaged"),
    ],
)
def test_a_bad_model_folder_is_named(name, damage, message, tmp_path):
    folder = shutil.copytree(SHIPPED_MODEL, tmp_path / "model")
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    with pytest.raises(AffectError, match=message):
        BodyModel.load(folder)
