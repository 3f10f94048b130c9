"""The whole recipe of the shipped face model. Its model card has the command."""

import math
from pathlib import Path

import cv2
import numpy as np
import typer
from balance import balance
from blends import with_blends
from distillation import as_taught, save_answers
from dlib_start import from_dlib
from faces import real_faces
from teacher import PRETRAINED, Teacher, fine_tune

from affect_node.face.config import CONFIG_FILE
from affect_node.face.training.checkpoint import check_free
from affect_node.face.training.loop import FaceRecipe, train
from affect_node.face.training.workers import Workers
from affect_node.residents.model import MODEL_FILE
from affect_node.settings import Settings

FACES_SHOWN_TO_A_TEACHER = 256_000
BLENDS = 400_000
EPOCHS = 30


def main(data: Path, utkface: Path, lfw: Path, work: Path, output: Path, effort: float = 1) -> None:
    """Train two teachers in WORK, and distil them into the model OUTPUT. Run it again to resume.

    `effort` scales every step, for a machine without a GPU.
    """
    check_free(output)
    work.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    real = real_faces(data, utkface, lfw, work / "faces.npz")
    faces, answers = with_blends(real, math.ceil(effort * BLENDS)), []
    for name, start in PRETRAINED.items():
        if not (weights := work / f"{name}.safetensors").exists():
            fine_tune(start, real, math.ceil(effort * FACES_SHOWN_TO_A_TEACHER), weights)
        if not (path := work / f"{name}.npy").exists():
            save_answers(Teacher.load(start, weights), faces, len(real.images), path)
        answers.append(np.load(path))
    if not ((student := work / "student") / CONFIG_FILE).exists():
        network = from_dlib(Settings().models_folder / MODEL_FILE, real.images[::100])
        recipe = FaceRecipe(math.ceil(effort * EPOCHS), 1024, learning_rate=1.5e-3, seed=0)
        taught = as_taught(faces, len(real.images), np.mean(answers, axis=0))
        train(network, taught, recipe, student, Workers.alone())
    balance(student, real, output)


if __name__ == "__main__":
    typer.run(main)
