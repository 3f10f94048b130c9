"""A network's answers frame by frame: the one path for live people and for recorded clips."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from affect_node.body.config import ONNX_FILE, BodyConfig
from affect_node.body.features.encoder import Encoder
from affect_node.errors import AffectError
from affect_node.support.inference import open_session

ONNX_INPUT, ONNX_OUTPUTS = "inputs", ["logits", "present", "novelty"]


@dataclass(frozen=True)
class Predictor:
    """`run` is `Network.forward` on NumPy arrays, by torch or by its ONNX export."""

    config: BodyConfig
    run: Callable[[np.ndarray], list[np.ndarray]]

    @classmethod
    def load(cls, folder: Path, threads: int = 1) -> "Predictor":
        config = BodyConfig.read(folder)
        session = open_session(folder / ONNX_FILE, threads)
        shapes = [port.shape[2:] for port in (session.get_inputs()[0], session.get_outputs()[0])]
        if shapes != [list(Encoder.layout(config.features).shape), [sum(config.classes)]]:
            raise AffectError(f"the files in {folder} are from different models: restore them")
        return cls(config, lambda inputs: session.run(ONNX_OUTPUTS, {ONNX_INPUT: inputs}))

    def probabilities(self, logits: np.ndarray) -> dict[str, np.ndarray]:
        """Each task's softmax of the logits (labels,)."""
        chances, rest = {}, logits.astype(float)
        for task, labels in self.config.tasks.items():
            own, rest = rest[: len(labels)], rest[len(labels) :]
            chances[task] = np.exp(own - np.logaddexp.reduce(own))
        return chances


class FrameAnswers:
    """Follows clips side by side. Only the fusion layer's history needs earlier inputs again."""

    def __init__(self, predictor: Predictor) -> None:
        self._run = predictor.run
        self.encoder = Encoder(predictor.config.features)
        self._history = predictor.config.fusion_history
        self._answered: list[np.ndarray] = []
        self._waiting: list[np.ndarray] = []

    def step(self, joints: np.ndarray) -> list[np.ndarray]:
        """Joints (clips, people, 21, D) to logits (clips, labels), present and novelty (clips,)."""
        self.push(joints)
        return [answer[:, 0] for answer in self.flush()]

    def push(self, joints: np.ndarray) -> None:
        """Take a frame to answer later. Several in one run cost little more than one."""
        self.encoder.step(joints)
        self._waiting.append(self.encoder.inputs())

    def flush(self) -> list[np.ndarray]:
        """The answers to the frames that were pushed, each of shape (clips, frames, ...)."""
        inputs, first = self._answered + self._waiting, len(self._answered)
        self._answered, self._waiting = inputs[max(len(inputs) - self._history, 0) :], []
        window = np.ascontiguousarray(np.array(inputs).swapaxes(0, 1))
        return [answer[:, first:] for answer in self._run(window)]
