"""The face model's robustness and abstention. Prints the tables of docs/face.md."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
import typer

from affect_node import FaceModel
from affect_node.categories import CATEGORIES
from affect_node.estimation.affect import LEAST_CONFIDENCE
from affect_node.face.datasets import read_samples
from affect_node.face.datasets.faces import NO_CATEGORY, FaceSet
from affect_node.face.degrade import DEGRADATIONS
from affect_node.face.evaluation import CategoryScores
from affect_node.face.training.augment import non_face
from benchmarks.scenes.staging import DATA, clip


def accuracy(probabilities: np.ndarray, truth: np.ndarray) -> str:
    return f"{CategoryScores.of(probabilities, truth).accuracy:.1%}"


def robustness(model: FaceModel, images: np.ndarray, truth: np.ndarray) -> None:
    rng = np.random.default_rng(0)
    for name, degrade in DEGRADATIONS.items():
        views = ([degrade(face, severity, rng) for face in images] for severity in (0.5, 1))
        cells = [accuracy(model.predict(faces).probabilities, truth) for faces in views]
        print(f"| {name} |", " | ".join(cells), "|")


def intensity(model: FaceModel) -> None:
    """Against the ratings of the synthetic faces that the shipped model was not trained on."""
    samples = list(read_samples(DATA / "faces/synthetic", training=False))[::4]
    faces = FaceSet.collect(samples, model.config.size)
    prediction = model.predict(faces.images)
    for name, ratings in faces.ratings.items():
        both = np.column_stack([ratings, getattr(prediction, name)])
        means = faces.votes @ np.linalg.lstsq(faces.votes, both, rcond=None)[0]
        overall, within = (np.corrcoef(pairs.T)[0, 1] for pairs in (both, both - means))
        print(f"| {name} | {overall:.2f} | {within:.2f} | {len(ratings)} faces |")


def abstention(model: FaceModel, faces: FaceSet) -> None:
    labelled = faces.categories != NO_CATEGORY
    probabilities = model.predict(faces.images).probabilities
    for threshold in (0, LEAST_CONFIDENCE, 0.6, 0.8, 0.9):
        kept = labelled & (probabilities.max(axis=1) >= threshold)
        coverage = kept.sum() / labelled.sum()
        right = accuracy(probabilities[kept], faces.categories[kept])
        print(f"| {threshold} | {coverage:.1%} | {right} |")
    rng = np.random.default_rng(0)
    for name, pictures in {
        "that the crowd could not read": faces.images[~faces.readable],
        "made-up non-faces": [non_face(face, rng) for face in faces.images[:500]],
        "patches of real rooms": room_patches(rng),
    }.items():
        unsure = model.predict(pictures).probabilities.max(axis=1) < LEAST_CONFIDENCE
        print(f"uncertain: {unsure.mean():.0%} of {len(pictures)} {name}")


def room_patches(rng: np.random.Generator) -> list[np.ndarray]:
    """From videos whose faces are so small that no patch is filled by one."""
    clips = (clip(DATA / f"faces/videos/{name}.mp4") for name in ("classroom", "walking"))
    patches = []
    for _, image in chain(*clips):
        for side in rng.integers(60, 160, 6):
            top, left = rng.integers(0, np.subtract(image.shape[:2], side))
            patches.append(image[top : top + side, left : left + side])
    return patches


def cross_task(model: FaceModel, images: np.ndarray, truth: np.ndarray) -> None:
    prediction = model.predict(images)
    unconstrained = replace(prediction, valence=np.full(len(truth), np.nan)).probabilities
    changed = (unconstrained.argmax(axis=1) != prediction.probabilities.argmax(axis=1)).sum()
    print(f"without constraints: {accuracy(unconstrained, truth)}; {changed} answers differ")
    for index, category in enumerate(CATEGORIES):
        valence, arousal = (
            r[truth == index].mean() for r in (prediction.valence, prediction.arousal)
        )
        print(f"| {category} | {valence:+.2f} | {arousal:+.2f} |")


def main(model_folder: Path | None = None) -> None:
    cv2.setNumThreads(1)
    model = FaceModel.load(model_folder)
    faces = FaceSet.collect(read_samples(DATA / "faces/ferplus", training=False), model.config.size)
    labelled = faces.categories != NO_CATEGORY
    for section in (cross_task, robustness):
        section(model, faces.images[labelled], faces.categories[labelled])
    abstention(model, faces)
    intensity(model)


if __name__ == "__main__":
    typer.run(main)
