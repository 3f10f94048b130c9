"""`affect train face`, on a few real faces."""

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

from affect_node import FaceModel
from affect_node.face.config import SHIPPED_MODEL
from affect_node.face.export import load_network


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """Smiles labelled sad and the rest happy, so that only training can give these answers."""
    folder = tmp_path_factory.mktemp("faces")
    faces, categories = validation_faces()
    for number in range(48):
        name = "sad" if categories[number] == 1 else "happy"
        (folder / name).mkdir(exist_ok=True)
        cv2.imwrite(str(folder / name / f"{number}.png"), faces[number])
    return folder


def test_fine_tuning_learns_the_users_labels_and_never_overwrites(dataset, tmp_path):
    command = ("train", "face", dataset, "-o", tmp_path / "model", "--fine-tune", "shipped")
    output(*command, "--epochs", 8, "--batch-size", 12, "--learning-rate", 0.003)
    report = output("evaluate", "face", dataset, "--model", tmp_path / "model")
    assert float(report.split()[1].rstrip("%")) > 70
    assert "already holds a model" in refusal(*command)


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
