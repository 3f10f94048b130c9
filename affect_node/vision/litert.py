"""Running one of Google's picture models with LiteRT."""

import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import cv2
import flatbuffers
import numpy as np

with warnings.catch_warnings():
    warnings.simplefilter("ignore", FutureWarning)  # about Python 3.10, which Humble cannot leave
    from ai_edge_litert import schema_py_generated as schema
    from ai_edge_litert.interpreter import Interpreter

from affect_node.vision.assets import ASSETS, Asset

_LEAST_RANGE = 8  # levels of 255. The detectors find their first faces at 10, and bodies later


class PictureModel:
    def __init__(self, model: bytes, darkest: float, threads: int) -> None:
        """`darkest` is the input value for black; white is always 1."""
        with _muted():
            self._interpreter = Interpreter(model_content=model, num_threads=threads)
            self._interpreter.allocate_tensors()
        (picture,) = self._interpreter.get_input_details()
        self.size = int(picture["shape"][1])
        self._input = self._interpreter.tensor(picture["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._levels = np.linspace(darkest, 1, 256, dtype=np.float32)
        self._in_use = threading.Lock()

    def run(self, picture: np.ndarray) -> list[np.ndarray]:
        """The outputs for a BGR picture of the model's size."""
        with self._in_use:
            cv2.LUT(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), self._levels, dst=self._input()[0])
            self._interpreter.invoke()
            return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


def lacks_contrast(picture: np.ndarray) -> bool:
    """True if no detector could find anything in it, as in the dark or behind a lens cap."""
    darkest, lightest, _, _ = cv2.minMaxLoc(picture.reshape(len(picture), -1))
    return lightest - darkest < _LEAST_RANGE


class _Opened(threading.local):
    """Each thread opens its own models, so that a Dask worker's threads do not wait in turn."""

    def __init__(self) -> None:
        self.model = lru_cache(len(ASSETS))(_open)


def open_model(
    asset: Asset, models_dir: Path, darkest: float, threads: int, outputs: int | None = None
) -> PictureModel:
    """With `outputs`, only that many of the first outputs are computed.

    A model holds no state between runs, so it stays open for the next recording.
    """
    path = models_dir / asset.name
    changed_at = path.stat().st_ctime_ns if path.is_file() else None
    return _OPENED.model(asset, models_dir, darkest, threads, outputs, changed_at)


def _open(
    asset: Asset, models_dir: Path, darkest: float, threads: int, outputs: int | None, _: object
) -> PictureModel:
    model = asset.read(models_dir)
    return PictureModel(_first_outputs_only(model, outputs) if outputs else model, darkest, threads)


_OPENED = _Opened()


def _first_outputs_only(model: bytes, count: int) -> bytes:
    """The model without the operations that feed only its later outputs."""
    unpacked = schema.ModelT.InitFromPackedBuf(model, 0)
    (graph,) = unpacked.subgraphs
    graph.outputs = graph.outputs[:count]
    needed, kept = set(graph.outputs), []
    for operation in reversed(graph.operators):
        if needed.intersection(operation.outputs):
            needed.update(operation.inputs)
            kept.append(operation)
    graph.operators = kept[::-1]
    builder = flatbuffers.Builder(len(model))
    builder.Finish(unpacked.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


@contextmanager
def _muted() -> Iterator[None]:
    """LiteRT announces itself on standard error, and has no switch for that."""
    original = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
