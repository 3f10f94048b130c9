"""The paper's comparison at robot size: one network for three tasks, against one for each."""

import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from affect_node import FaceModel
from affect_node.face.circumplex import BINS, bins_from_votes
from affect_node.face.config import TASKS
from affect_node.face.datasets import read_samples
from affect_node.face.datasets.faces import FaceSet
from affect_node.face.evaluation import Evaluation
from benchmarks.scenes.staging import DATA

FERPLUS = DATA / "faces/ferplus"


def main(epochs: int = 2) -> None:
    faces = FaceSet.collect(read_samples(FERPLUS, training=False), 48)
    print("| tasks | CPU minutes | accuracy | valence RMSE | arousal RMSE |")
    for tasks in (",".join(TASKS), *TASKS):
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        with TemporaryDirectory() as folder:
            command = [
                "train",
                "face",
                FERPLUS,
                "-o",
                folder,
                f"--tasks={tasks}",
                f"--epochs={epochs}",
            ]
            subprocess.run([sys.executable, "-m", "affect_node.cli", *command], check=True)
            prediction = FaceModel.load(Path(folder)).predict(faces.images)
        minutes = (resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before) / 60
        scores = Evaluation.of(prediction, faces).category
        cells = [f"{scores.accuracy:.1%}" if scores else ""]
        for task in ("valence", "arousal"):  # against the targets that the votes give
            errors = getattr(prediction, task) - bins_from_votes(faces.votes, task) @ BINS
            cells.append(f"{np.sqrt(np.mean(errors[faces.readable] ** 2)):.3f}" * (task in tasks))
        print(f"| {tasks} | {minutes:.1f} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    typer.run(main)
