"""The labelled faces that the teachers learn from."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.face.datasets import read_samples
from affect_node.face.datasets.faces import NO_CATEGORY, Sample
from affect_node.face.datasets.parts import part_of
from affect_node.support.tables import read_rows

CALM, RARE = slice(2), slice(4, 6)  # neutral and happy; fear and disgust


def labelled_faces(data: Path) -> list[Sample]:
    return [*_web_faces(data / "ferplus"), *_synthetic_faces(data / "synthetic")]


def _web_faces(folder: Path) -> Iterator[Sample]:
    """FER+'s crowd calls mild distress neutral. FER2013's own labels, though noisy, do not."""
    rows = (row for row in read_rows(folder / "labels.csv", ["row"]) if part_of(row) == "training")
    for sample, row in zip(read_samples(folder, training=True), rows, strict=True):
        if sample.votes is None:
            yield sample
            continue
        original = np.array(CATEGORIES) == row["fer_label"]
        plainly_calm = sample.votes[CALM].max() > 0.7 and original[CALM].any()
        votes = 0.8 * sample.votes + 0.2 * original
        frequency = 0.4 if plainly_calm else 1 + 1.5 * sample.votes[RARE].sum()
        yield replace(sample, votes=votes, frequency=frequency)


def _synthetic_faces(folder: Path) -> Iterator[Sample]:
    """Every fourth is held out. Their ratings are stretched to the range of AffectNet's."""
    for number, sample in enumerate(read_samples(folder, training=True)):
        if number % 4:
            yield replace(
                sample,
                category=NO_CATEGORY,  # so that only real faces calibrate the model
                votes=np.eye(len(CATEGORIES))[sample.category],
                valence=np.clip(1.4 * sample.valence, -1, 1),
                arousal=np.clip(1.2 * sample.arousal, -1, 1),
                frequency=2,
            )
