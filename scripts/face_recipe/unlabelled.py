"""Faces without labels, for the teachers to label. They have the older people that FER+ lacks."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from affect_node.face.datasets.faces import Sample
from affect_node.face.preprocess import grey_square

HELD_OUT_AGES = (78, 82, 86)  # of UTKFace, for benchmarks
_OLDER_YEARS, _OLDER_FREQUENCY = 56, 2.5
_ONE_YOUNGER_IN = 4
_LFW_NAME = re.compile(r"(\w[\w-]+)_\d{4}\.jpg")


def unlabelled_faces(data: Path, utkface: Path, lfw: Path, size: int) -> list[Sample]:
    """Both sets are already cropped much as FER2013 is."""
    shared = np.load(data / "lfw_people/images.npz")["images"]
    samples = [*_utkface(utkface), *_larger_lfw(lfw), *map(Sample, shared)]
    return [Sample(_pixels(one.image, size), frequency=one.frequency) for one in samples]


def _utkface(folder: Path) -> Iterator[Sample]:
    """Adults of even ages."""
    for number, path in enumerate(sorted(folder.glob("*.jpg"))):
        age = int(path.name.partition("_")[0])
        if age % 2 == 0 and age >= 18 and age not in HELD_OUT_AGES:
            if age >= _OLDER_YEARS:
                yield Sample(path, frequency=_OLDER_FREQUENCY)
            elif number % _ONE_YOUNGER_IN == 0:
                yield Sample(path)


def _larger_lfw(folder: Path) -> Iterator[Sample]:
    """muxspace/facial_expressions, without its labels and its film stills."""
    with (folder / "data/legend.csv").open() as legend:
        names = {row["image"] for row in csv.DictReader(legend) if row["user.id"] != "jhamski"}
    paths = (folder / "images" / name for name in sorted(names) if _LFW_NAME.fullmatch(name))
    return (Sample(path) for path in paths if path.exists())


def _pixels(image: Path | np.ndarray, size: int) -> np.ndarray:
    picture = cv2.imread(str(image), cv2.IMREAD_GRAYSCALE) if isinstance(image, Path) else image
    assert picture is not None
    return grey_square(picture, size)
