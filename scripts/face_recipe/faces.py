"""All the real faces, gathered once into one file, so that the rest can run on another machine."""

from pathlib import Path

import numpy as np
from dlib_start import CONFIG
from labelled import labelled_faces
from unlabelled import unlabelled_faces

from affect_node.face.datasets.faces import FaceSet
from affect_node.support.files import replacing

_RATINGS = ("valence", "arousal")


def real_faces(data: Path, utkface: Path, lfw: Path, path: Path) -> FaceSet:
    if not path.exists():
        samples = [*labelled_faces(data), *unlabelled_faces(data, utkface, lfw, CONFIG.size)]
        columns = dict(vars(FaceSet.collect(samples, CONFIG.size)))
        with replacing(path) as draft:
            np.savez_compressed(draft, **columns.pop("ratings"), **columns)
    columns = dict(np.load(path))
    return FaceSet(ratings={name: columns.pop(name) for name in _RATINGS}, **columns)
