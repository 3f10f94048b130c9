"""Training the two teachers. One that is already in the work folder is left as it is."""

from pathlib import Path

import cv2
import dinov2
import torch
from dlib_start import CONFIG, from_dlib
from labelled import labelled_faces

from affect_node.face.config import CONFIG_FILE
from affect_node.face.datasets.faces import FaceSet
from affect_node.face.training.loop import FaceRecipe, train
from affect_node.face.training.workers import Workers
from affect_node.residents.model import MODEL_FILE
from affect_node.settings import Settings

DINOV2_FILE, DLIB_FOLDER = "dinov2.safetensors", "dlib"
_FACES_SHOWN_TO_DINOV2 = 120_000
_DLIB_RECIPE = FaceRecipe(epochs=12, batch_size=128, learning_rate=8e-4, seed=0)


def use_one_core() -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)


def train_dinov2(data: Path, work: Path) -> None:
    if not (work / DINOV2_FILE).exists():
        faces = FaceSet.collect(labelled_faces(data), CONFIG.size)
        dinov2.fine_tune(faces, _FACES_SHOWN_TO_DINOV2, work / DINOV2_FILE)


def train_dlib(data: Path, work: Path) -> None:
    if not (work / DLIB_FOLDER / CONFIG_FILE).exists():
        faces = FaceSet.collect(labelled_faces(data), CONFIG.size)
        network = from_dlib(Settings().models_folder / MODEL_FILE, faces.images[::64].copy())
        train(network, faces, _DLIB_RECIPE, work / DLIB_FOLDER, Workers.alone())
