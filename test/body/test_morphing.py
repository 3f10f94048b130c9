"""Morphs take on the target and keep the body, the action and the file's shape."""

from dataclasses import replace

import av
import numpy as np
import pytest
from shared_data import shared

from affect_node.body import joints as j
from affect_node.body.classification import classify
from affect_node.body.formats.reading import read_clips
from affect_node.body.morphing.morpher import Morpher
from affect_node.body.morphing.output import write_output
from affect_node.body.vectors import length
from benchmarks.body.footing import lift, sliding

SAD = {"affect": "sad"}


@pytest.fixture(scope="module")
def morpher(model):
    return Morpher.load(model)


def span(clip, joint, origin):
    return clip.positions[:, 0, joint] - clip.positions[:, 0, origin]


def stoop(clip):
    return span(clip, j.HEAD, j.NECK)[:, 2].mean()


def bone_lengths(clip):
    return length(span(clip, slice(None), list(clip.parents)))[:, np.array(clip.parents) >= 0]


def test_an_unlabelled_walk_takes_on_the_posture_and_the_movement(morpher, perform):
    happy, sad = replace(perform(seed=8), labels={}), perform(affect="sad", seed=8)
    [morph] = morpher.morph([happy], SAD)
    measures = (
        stoop,
        lambda clip: span(clip, j.L_ANKLE, j.PELVIS)[:, 2].std(),
        lambda clip: np.ptp(clip.positions[:, 0, j.PELVIS, 2]),
    )
    for measure in measures:
        assert abs(measure(morph) - measure(sad)) < abs(measure(happy) - measure(sad)) * 0.6
    verdicts = classify(morpher.predictor, [morph])[0]
    assert (verdicts["affect"].label, verdicts["action"].label) == ("sad", "walk")


def test_bones_keep_their_lengths_and_no_jitter_is_added(morpher, perform):
    clip = perform("wave", seed=8)
    [morph] = morpher.morph([clip], SAD)
    np.testing.assert_allclose(bone_lengths(morph), bone_lengths(clip), rtol=1e-6)
    before, after = (length(np.diff(it.positions, 3, axis=0)).mean() for it in (clip, morph))
    assert after < 1.1 * before


@pytest.mark.parametrize("strength", [1, 3])
def test_a_foot_that_bears_weight_neither_rises_nor_slides(morpher, strength):
    [clip] = read_clips([shared("formats/bvh/cmu_12_01_walk.bvh")])
    [morph] = morpher.morph([replace(clip, labels={"affect": "happy"})], SAD, strength)
    assert lift(clip, morph) < 0.015
    assert sliding(clip, morph) < 1.5 * sliding(clip, clip)


def test_strength_scales_the_change_from_nothing(morpher, perform):
    clip = perform(seed=8)
    none, half, full = (morpher.morph([clip], SAD, strength)[0] for strength in (0, 0.5, 1))
    np.testing.assert_allclose(none.positions, clip.positions, atol=1e-6)
    assert stoop(clip) < stoop(half) < stoop(full)


def test_the_papers_sweep_moves_toward_the_target_too(morpher, perform):
    clip = perform(seed=8)
    assert stoop(morpher.morph([clip], SAD, plain=True)[0]) > stoop(clip) + 0.02


def test_missing_joints_stay_missing_and_spoil_no_others(morpher, perform):
    clip = perform(seed=8)
    clip.positions[5:9, :, j.L_ELBOW] = clip.positions[20:23] = np.nan
    empty = replace(clip, positions=clip.positions[:0])
    morph, still_empty = morpher.morph([clip, empty], SAD)
    np.testing.assert_array_equal(np.isnan(morph.positions), np.isnan(clip.positions))
    assert len(still_empty.positions) == 0


def test_positions_written_as_bvh_read_back_and_names_stay_text(perform, tmp_path):
    clip = perform()
    clip = replace(clip, joint_names=("head }\nJOINT", *clip.joint_names[1:]))
    write_output(tmp_path / "out.bvh", [clip], [clip])
    [back] = read_clips([tmp_path / "out.bvh"])
    order = [back.joint_names.index(name) for name in ("head_JOINT", *clip.joint_names[1:])]
    np.testing.assert_allclose(back.positions[:, :, order], clip.positions, atol=2e-3)
    assert back.fps == clip.fps


@pytest.mark.parametrize("name", ["cmu_12_01_walk.bvh", "dataset-1_bow_happy_001.bvh"])
def test_a_morphed_bvh_keeps_its_rig(name, morpher, tmp_path):
    [clip] = read_clips([shared(f"formats/bvh/{name}")])
    [morph] = morpher.morph([replace(clip, labels={"affect": "happy"})], SAD)
    write_output(tmp_path / name, [clip], [morph])
    [back] = read_clips([tmp_path / name])
    assert (back.joint_names, back.parents) == (clip.joint_names, clip.parents)
    np.testing.assert_allclose(back.rig.offsets, clip.rig.offsets, atol=1e-5)
    np.testing.assert_allclose(back.positions, morph.positions, atol=0.01)
    assert np.abs(back.positions - clip.positions).max() > 0.5


@pytest.mark.parametrize("suffix", [".gif", ".mp4"])
def test_the_animation_shows_both_bodies(suffix, perform, tmp_path):
    path = tmp_path / f"film{suffix}"
    write_output(path, [perform(seconds=0.4)], [perform(affect="sad", seconds=0.4)])
    with av.open(str(path)) as film:
        frames = [frame.to_ndarray(format="rgb24") for frame in film.decode(video=0)]
    assert len(frames) == 11
    assert all((half < 128).any(axis=-1).sum() > 1000 for half in np.hsplit(frames[5][40:], 2))
