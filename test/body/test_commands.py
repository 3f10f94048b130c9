"""The four motion commands, as a user runs them."""

import csv
import re
from dataclasses import replace

import numpy as np
import pytest
from shared_data import shared
from typer.testing import CliRunner

from affect_node.body import evaluation
from affect_node.body.bones import BONES
from affect_node.body.config import BodyConfig
from affect_node.body.formats.data_set import write_data_set
from affect_node.body.formats.reading import read_clips
from affect_node.body.joints import JOINTS
from affect_node.body.morphing.output import write_output
from affect_node.body.runtime import BodyModel
from affect_node.cli.main import app
from affect_node.errors import AffectError

SMALL = ("--steps", 60)


def affect(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_classify_writes_a_row_a_clip_and_keeps_names_as_text(model, troupe, tmp_path):
    clips = [replace(clip, name=f"={clip.name}", labels={}) for clip in troupe([8])]
    write_data_set(clips, tmp_path)
    affect("classify", tmp_path, "--model", model, "-o", tmp_path / "out.csv")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["sequence_id", "action", "action_confidence", "affect", "affect_confidence"]
    assert [row[0] for row in rows] == [f"'{clip.name}" for clip in clips]
    assert all(name == f"'={action}_{mood}_8" for name, action, _, mood, _ in rows)


def test_the_shipped_model_names_a_walk_and_abstains_on_what_it_does_not_know(perform, tmp_path):
    clip = perform("wave", seconds=3)
    beat = np.sin(2 * np.pi * np.arange(len(clip.positions)) / clip.fps)[:, None, None]
    jacks = np.repeat(clip.positions[:1], len(beat), axis=0)
    for child, parent, size in BONES:
        if "elbow" in JOINTS[child] or "wrist" in JOINTS[child] or size > 0.4 > size - 0.05:
            angle = (1 + beat) * (0.22 if size > 0.4 else 1.4)
            side = 1 if "left" in JOINTS[child] else -1
            limb = np.concatenate([side * np.sin(angle), -np.cos(angle), 0 * angle], axis=-1)
            jacks[:, :, child] = jacks[:, :, parent] + size * limb
    jacks[..., 1] += 0.15 * np.abs(beat)
    motions = jacks, np.repeat(jacks[:1], len(beat), axis=0)
    write_data_set([replace(clip, positions=it) for it in motions], tmp_path)
    table = affect("classify", tmp_path, shared("formats/bvh/cmu_12_01_walk.bvh"))
    actions = [row["action"] for row in csv.DictReader(table.splitlines())]
    assert actions == ["uncertain", "uncertain", "walk"]


def test_a_rig_that_cannot_be_used_names_the_joints_that_it_lacks(perform, tmp_path):
    clip = perform()
    names = tuple(name.replace("shoulder", "schulter") for name in clip.joint_names)
    write_data_set([replace(clip, joint_names=names)], tmp_path)
    with pytest.raises(AffectError, match="known as left_shoulder, right_shoulder:"):
        affect("classify", tmp_path)


def test_videos_are_classified_and_learned_from(tmp_path):
    video = tmp_path / "corridor.mp4"
    video.write_bytes(shared("faces/videos/walking.mp4").read_bytes())
    (tmp_path / "labels.csv").write_text("file,affect\ncorridor,calm\n")
    assert "\ncorridor,walk," in affect("classify", video)
    assert "from 1 clips" in affect("train", "body", tmp_path, "--steps", 1, "-o", tmp_path / "m")


def test_no_output_replaces_a_file_that_is_not_ours(model, data_set, perform, tmp_path):
    write_output(tmp_path / "take.bvh", [perform()], [perform()])
    (tmp_path / "model.onnx").write_text("somebody else's")
    (tmp_path / "sad").mkdir()
    (tmp_path / "sad/Labels.CSV").write_text("theirs too")
    morph = ("morph", tmp_path / "take.bvh", "--model", model, "--to", "affect=sad", "-o")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    for command in (
        ("train", "body", data_set, "-o", tmp_path),
        ("classify", tmp_path, "-o", tmp_path / "take.bvh"),
        ("morph", tmp_path, *morph[2:], tmp_path / "take.bvh"),
        (*morph, tmp_path / "sad"),
    ):
        with pytest.raises(AffectError, match="choose another"):
            affect(*command)
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before


def test_evaluate_writes_its_results(model, data_set, tmp_path):
    affect("evaluate", "body", data_set, "--model", model, "-o", tmp_path / "scores.csv")
    rows = csv.DictReader((tmp_path / "scores.csv").read_text().splitlines())
    scores = [(row["task"], float(row["accuracy"]), int(row["clips"])) for row in rows]
    assert scores == [("action", 1, 16), ("affect", 1, 16)]


def test_morph_returns_a_data_set_of_the_same_shape(model, data_set, tmp_path):
    affect("morph", data_set, "--model", model, "--to", "Affect=Sadness", "-o", tmp_path / "sad")
    before, after = read_clips([data_set]), read_clips([tmp_path / "sad"])
    for clip, morph in zip(before, after, strict=True):
        assert (morph.name, morph.joint_names) == (clip.name, clip.joint_names)
        assert morph.positions.shape == clip.positions.shape
    assert "affect: accuracy 100.0%" in affect(
        "evaluate", "body", tmp_path / "sad", "--model", model
    )


def test_training_for_a_camera_gives_the_node_a_model(troupe, tmp_path):
    clips = troupe(range(4))
    clips[0].labels["affect"] = "untrustworthy"
    write_data_set(clips, tmp_path)
    affect("train", "body", tmp_path, "--for-camera", "-o", tmp_path / "model", *SMALL)
    model = BodyModel.load(tmp_path / "model")
    assert model.categories == ("happy", "sad") and model.predictor.config.has_arousal


def test_training_takes_any_column_of_chosen_clips(data_set, tmp_path):
    chosen = ("--tasks", "Subject", "--where", "subject=s1,s3", "--steps", 1)
    assert "from 8 clips" in affect("train", "body", data_set, *chosen, "-o", tmp_path)
    assert BodyConfig.read(tmp_path).tasks == {"subject": ("s1", "s3")}


def test_cross_validation_never_sees_the_held_out_group(data_set):
    report = affect("evaluate", "body", data_set, "--tasks", "affect,subject", *SMALL)
    assert "affect: accuracy 100.0% (81 to 100) on 16 clips, held out by subject" in report
    assert "subject: accuracy 0.0%" in report


def test_the_grid_is_searched_on_training_clips_alone(troupe, monkeypatch):
    fitted, fit = [], evaluation.fit_network

    def watched(clips, recipe):
        fitted.append(({clip.labels["subject"] for clip in clips}, recipe.hidden))
        return fit(clips, recipe)

    monkeypatch.setattr(evaluation, "fit_network", watched)
    monkeypatch.setattr(evaluation, "PAPER_GRID", ((10, 5), (20, 10)))
    splits = evaluation.splits_by(troupe(range(4)), "subject")[-1:]
    evaluation.cross_validate(splits, evaluation.BodyRecipe(("affect",), steps=5), grid=True)
    assert fitted[:2] == [({"s1", "s2"}, 10), ({"s1", "s2"}, 20)]
    assert fitted[2][0] == {"s0", "s1", "s2"}


def test_default_settings_learn_real_kinect_actions():
    report = affect("evaluate", "body", shared("skeletons/utkinect"))
    assert float(re.search(r"accuracy ([\d.]+)% .* on 99 clips", report)[1]) > 92


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train body {data} -o {model}", "is taken"),
        ("train body {data} --tasks afect -o {out}", "no column 'afect': the columns are action"),
        ("train body {data} --modalities people -o {out}", "needs clips of two people"),
        ("train body {out} -o {out}", "does not exist"),
        ("evaluate body {data} --where affect=bored", "no clip has affect=bored"),
        ("evaluate body {data} --model {model} --deep", "trains nothing"),
        ("classify {data} --model {out}", "no readable model.json"),
        ("classify {data} --model {model} -o {data}/labels.csv", "holds motion or its labels"),
        ("classify {data} --model {model} -o {model}/model.json", "already an input"),
        ("evaluate body {data} -o {data}/motion.npz", "holds motion or its labels"),
        ("morph {data} --model {model} --to affect=bored -o {out}", "only happy, sad"),
        ("morph {data} --model {model} --to sad -o {out}", "column=label"),
        ("morph {data} --model {model} --to affect=sad -o {data}", "is the input"),
        ("morph {data} --model {model} --to affect=sad -o {out}.bvh", "one 3-D clip"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(command, message, data_set, model, tmp_path):
    words = [it.format(data=data_set, model=model, out=tmp_path / "out") for it in command.split()]
    with pytest.raises(AffectError, match=message):
        affect(*words)
    assert not list(tmp_path.iterdir())
