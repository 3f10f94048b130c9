"""`affect train face`, on a few real faces."""

import csv
import json
import os
import socket
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from command import affect, output, refusal
from footage import validation_faces
from safetensors.numpy import save

from affect_node import AffectError, FaceModel
from affect_node.face.config import PRESETS, SHIPPED_MODEL, TASKS, TaskConfig
from affect_node.face.datasets.faces import FaceSet, Sample
from affect_node.face.export import load_network
from affect_node.face.network import FaceEnsemble
from affect_node.face.training.checkpoint import check_free
from affect_node.face.training.loop import FaceRecipe, train
from affect_node.face.training.losses import LossLog
from affect_node.face.training.targets import targets_for
from affect_node.face.training.workers import Workers


def mislabelled(folder, numbers):
    """Smiles labelled sad and the rest happy, so that only training can give these answers."""
    faces, categories = validation_faces()
    lines = ["path,label,person"]
    for number in numbers:
        cv2.imwrite(str(folder / f"{number}.png"), faces[number])
        label = "sad" if categories[number] == 1 else "happy"
        lines.append(f"{number}.png,{label},{('Anna', '=Ben')[number % 2]}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder


def losses(model):
    rows = csv.DictReader((model / "losses.csv").read_text().splitlines())
    return [{name: float(value) for name, value in row.items()} for row in rows]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return mislabelled(tmp_path_factory.mktemp("faces"), range(48))


def test_fine_tuning_learns_the_users_labels_and_is_scored_on_other_faces(dataset, tmp_path):
    model, answers = tmp_path / "model", tmp_path / "answers.csv"
    command = ("train", "face", dataset, "-o", model, "--fine-tune", "shipped")
    output(*command, "--epochs", 8, "--batch-size", 12, "--learning-rate", 0.003)
    assert "already holds a model" in refusal(*command)
    assert "trained on all of these" in refusal("evaluate", "face", dataset, "--model", model)

    more = mislabelled(tmp_path, range(100))
    run = affect("evaluate", "face", more, "--model", model, "-o", answers)
    assert "left out: 48 faces" in run.stderr
    scored = list(csv.DictReader(answers.read_text().splitlines()))
    assert [row["path"] for row in scored] == [str(more / f"{n}.png") for n in range(48, 100)]
    assert np.mean([row["label"] == row["predicted"] for row in scored]) > 0.7
    assert {row["person"] for row in scored} == {"Anna", "'=Ben"}


def test_each_person_is_scored_by_a_model_that_learned_only_from_the_others(tmp_path):
    """The two contradict each other, so whoever is held out is read wrongly."""
    faces, categories = validation_faces()
    lines = ["path,label,person"]
    for number, face in enumerate(faces[categories == 1][:32]):
        cv2.imwrite(str(tmp_path / f"{number}.png"), face)
        lines.append(f"{number}.png,{('happy,Anna', 'sad,Ben')[number % 2]}")
    (tmp_path / "labels.csv").write_text("\n".join(lines))
    options = ("--epochs", 10, "--learning-rate", 0.005, "-o", tmp_path / "scores.json")
    report = output("evaluate", "face", tmp_path, "--by", "person", *options)
    by_person = json.loads((tmp_path / "scores.json").read_text())["accuracy_by_person"]
    assert by_person["Anna"] < 0.3 and by_person["Ben"] < 0.3
    assert float(report.split()[-1].rstrip("%")) > 40  # without fine-tuning, Anna is read right


@pytest.mark.parametrize(
    "name", ["model.onnx", "checkpoint.safetensors", "model.json", "losses.csv"]
)
def test_a_folder_with_somebody_elses_model_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes(save({"theirs": np.zeros(1)}))
    with pytest.raises(AffectError, match="choose another folder"):
        check_free(tmp_path)


def test_keep_averages_the_start_back_in(dataset, tmp_path):
    command = ("train", "face", dataset, "--epochs", 1, "--learning-rate", 0.003, "-o")
    for share in (0, 0.25):
        output(*command, tmp_path / str(share), "--fine-tune", "shipped", "--keep", share)
    start, tuned, averaged = (
        load_network(folder).trunk[0][0].weight.detach()
        for folder in (SHIPPED_MODEL, tmp_path / "0", tmp_path / "0.25")
    )
    assert (averaged - tuned.lerp(start, 0.25)).norm() < 0.1 * (tuned - start).norm()
    assert "--fine-tune" in refusal(*command, tmp_path / "new", "--keep", 0.5)


def test_a_killed_run_resumes_to_the_same_weights(dataset, tmp_path):
    def command(name):
        return ["train", "face", str(dataset), "-o", str(tmp_path / name), "--epochs", "8"]

    with subprocess.Popen([sys.executable, "-m", "affect_node.cli", *command("killed")]) as run:
        while not (tmp_path / "killed/checkpoint.safetensors").exists() and run.poll() is None:
            time.sleep(0.01)
        run.kill()
    assert "resuming after epoch" in affect(*command("killed")).stderr
    output(*command("whole"))
    killed, whole = ((tmp_path / n / "model.safetensors").read_bytes() for n in ("killed", "whole"))
    assert killed == whole
    assert len(losses(tmp_path / "whole")) == 8
    assert losses(tmp_path / "killed") == losses(tmp_path / "whole")


def test_losses_are_saved_by_epoch_with_those_of_a_validation_set(dataset, tmp_path):
    command = ("train", "face", dataset, "-o", tmp_path / "model", "--epochs", 4)
    assert "validate on others" in refusal(*command, "--validation", dataset)
    assert "has 4 branches" in refusal(*command, "--branches", 2, "--fine-tune", "shipped")
    run = affect(*command, "--branches", 2, "--validation", mislabelled(tmp_path, range(40, 60)))
    assert "left out of the validation: 8 faces" in run.stderr

    epochs = losses(tmp_path / "model")
    assert [row["epoch"] for row in epochs] == [1, 2, 3, 4]
    assert epochs[-1]["category_loss"] < epochs[0]["category_loss"]
    assert epochs[-1]["validation_loss"] < epochs[0]["validation_loss"]
    faces, categories = (column[48:60] for column in validation_faces())
    branches = FaceModel.load(tmp_path / "model").predict(faces, [False] * 12).branches
    assert branches.shape == (12, 2, 8)
    right = branches.mean(axis=1).argmax(axis=1) == np.where(categories == 1, 2, 1)
    assert epochs[-1]["validation_accuracy"] == pytest.approx(right.mean(), abs=0.09)


def test_the_papers_training_shows_each_face_as_it_is_with_one_label(tmp_path):
    """On a narrow copy of the paper's network, which is too large for a test."""
    narrow = TaskConfig(stage=("conv 8", "pool"), branch_width=8, branch_kernel=3)
    shape = {"size": 48, "trunk": ("conv 8", "pool"), "tasks": dict.fromkeys(TASKS, narrow)}
    network = FaceEnsemble(PRESETS["paper"].model_copy(update=shape))
    images = validation_faces()[0][:32]
    votes = np.array([0.4, 0.6, 0, 0, 0, 0, 0, 0])
    faces = FaceSet.collect((Sample(x, 1, votes, 0.26, -1, frequency=3) for x in images), 48)
    targets = targets_for(faces, network.config)
    assert [np.flatnonzero(targets[task][0]).tolist() for task in TASKS] == [[1], [25], [0]]

    shown = []
    network.register_forward_pre_hook(lambda _, inputs: shown.extend(inputs[0].numpy()))
    recipe, log = FaceRecipe(1, 16, 1e-3, 0), LossLog(tmp_path, None)
    train(network, faces, recipe, tmp_path, Workers.alone(), log=log)
    assert sorted(x.tobytes() for x in shown) == sorted(x.tobytes() for x in images)
    (row,) = losses(tmp_path)
    assert row["loss"] == pytest.approx(sum(row[f"{task}_loss"] for task in TASKS), abs=1e-3)
    assert FaceModel.load(tmp_path).predict(images).readable.min() > 0.99


def test_two_processes_train_one_task_under_torchrun(dataset, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}", "-m", "affect_node.cli"]
    arguments = ["train", "face", dataset, "-o", tmp_path, "--epochs=2", "--tasks=valence"]
    run = subprocess.run(
        [*torchrun, *arguments],
        capture_output=True,
        text=True,
        timeout=600,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
    )
    assert run.stdout.count("saved") == 1, run.stderr

    prediction = FaceModel.load(tmp_path).predict(validation_faces()[0][:2])
    assert np.isfinite(prediction.valence).all() and np.isnan(prediction.arousal).all()
