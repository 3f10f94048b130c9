"""Live estimates of one person's action, arousal and affect, without torch."""

from collections import deque
from collections.abc import Container
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from affect_node.body import joints as j
from affect_node.body.answers import FrameAnswers, Predictor
from affect_node.body.arousal import expected_arousal
from affect_node.body.camera import as_camera_sees
from affect_node.body.clip import RATE, TO_Y_UP
from affect_node.body.config import SHIPPED_MODEL
from affect_node.body.familiarity import readable_tasks
from affect_node.body.features.body_frame import decay
from affect_node.body.skeleton import Skeleton
from affect_node.body.vectors import or_zero
from affect_node.categories import CATEGORIES, UNCERTAIN, category_named
from affect_node.errors import AffectError

_WINDOW_FRAMES = 15  # one second: the history that an answer needs, and where movement is sought
_EVIDENCE_KEPT = decay(seconds=1.5)
_LONGEST_GAP_SECONDS = 1.0


@dataclass(frozen=True)
class BodyEstimate:
    """`probabilities` is over CATEGORIES. It is even, and confidences are 0, without evidence."""

    affect: str
    affect_confidence: float
    action: str
    action_confidence: float
    probabilities: np.ndarray
    arousal: float | None = None  # -1 to 1; None without evidence, or if the model has no arousal
    arousal_certainty: float = 0.0  # the chance of the likeliest level, from 0 at chance to 1

    @classmethod
    def unknown(cls) -> "BodyEstimate":
        return cls(UNCERTAIN, 0.0, UNCERTAIN, 0.0, np.full(len(CATEGORIES), 1 / len(CATEGORIES)))


class BodyModel:
    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor
        self._tasks = predictor.config.tasks
        affects = [category_named(label) for label in self._tasks.get("affect", ())]
        self.categories = tuple(category for category in CATEGORIES if category in affects)
        self._to_categories = np.array([[it == name for it in affects] for name in CATEGORIES])

    @classmethod
    def load(cls, folder: Path | None = None, threads: int = 1) -> "BodyModel":
        source = (folder or SHIPPED_MODEL).absolute()
        changed_at = tuple(file.stat().st_ctime_ns for file in sorted(source.glob("model.*")))
        model = cls(_predictor(folder or SHIPPED_MODEL, threads, (source, changed_at)))
        config = model.predictor.config
        if config.features.people != 1 or not (model.categories or config.has_arousal):
            raise AffectError(
                f"{folder} is not a model of one person's affect or arousal: make one with "
                "`affect train body --for-camera`"
            )
        return model

    def stream(self) -> "BodyStream":
        return BodyStream(self)

    def estimate(self, logits: np.ndarray, tasks: Container[str]) -> BodyEstimate:
        """Of `tasks`, only emotions, actions and arousal come out, whatever else the model has."""
        chances = self.predictor.probabilities(logits)
        estimate = BodyEstimate.unknown()
        if "affect" in tasks and self.categories:
            shares = self._to_categories @ chances["affect"]
            # A label that is no emotion says nothing about which emotion it is.
            shares += max(1 - shares.sum(), 0) / len(CATEGORIES)
            label, confidence = self._choice("affect", CATEGORIES, shares)
            estimate = replace(
                estimate, affect=label, affect_confidence=confidence, probabilities=shares
            )
        if "action" in tasks:
            label, confidence = self._choice("action", self._tasks["action"], chances["action"])
            estimate = replace(estimate, action=label, action_confidence=confidence)
        if "arousal" in tasks and self.predictor.config.has_arousal:
            levels = chances["arousal"]
            arousal = float(expected_arousal(self._tasks["arousal"], levels))
            certainty = float(len(levels) * levels.max() - 1) / (len(levels) - 1)
            estimate = replace(estimate, arousal=arousal, arousal_certainty=certainty)
        return estimate

    def _choice(self, task: str, labels: tuple[str, ...], chances: np.ndarray) -> tuple[str, float]:
        confidence = float(chances.max())
        is_sure = self.predictor.config.is_sure(task, confidence)
        return labels[chances.argmax()] if is_sure else UNCERTAIN, confidence


@lru_cache(1)
def _predictor(folder: Path, threads: int, _files: object) -> Predictor:
    """Kept open until its files change, since `affect analyze` asks again for each recording."""
    return Predictor.load(folder, threads)


class BodyStream:
    """One person. Skeletons may come at any pace; they are interpolated to the model's rate."""

    def __init__(self, model: BodyModel) -> None:
        self._model = model
        self._restart(-np.inf)

    def _restart(self, stamp: float) -> None:
        self._answers = FrameAnswers(self._model.predictor)
        self._start = self._stamp = stamp
        self._frames = 0
        self._last: np.ndarray | None = None
        self._to_y_up: np.ndarray | None = None
        self._poses: deque[np.ndarray] = deque(maxlen=_WINDOW_FRAMES)
        self._sums = np.zeros(2 + sum(self._model.predictor.config.classes))
        self._estimate = BodyEstimate.unknown()

    def update(self, skeleton: Skeleton, stamp: float) -> BodyEstimate:
        """`stamp` is in seconds. After a gap or a step back in time, the history starts afresh."""
        if not 0 <= stamp - self._stamp <= _LONGEST_GAP_SECONDS:
            self._restart(stamp)
        joints = self._joints(skeleton)
        if joints is None or not np.isfinite(stamp):
            return BodyEstimate.unknown()
        frames = []
        while (due := self._start + self._frames / RATE) <= stamp + 1e-6:
            self._frames += 1
            if self._last is None or due >= stamp - 1e-6:
                frames.append(joints)
            else:
                share = (due - self._stamp) / (stamp - self._stamp)
                frames.append(self._last + share * (joints - self._last))
        self._last, self._stamp = joints, stamp
        if frames:
            self._read(frames)
            self._estimate = self._estimated()
        return self._estimate

    def _joints(self, skeleton: Skeleton) -> np.ndarray | None:
        """(21, D) with y up, or None where the model needs a depth that the skeleton lacks."""
        config = self._model.predictor.config
        joints = j.standard_joints(skeleton.seen_positions(), skeleton.joint_names)
        if joints.shape[-1] < config.features.dimensions:
            return None
        if joints.shape[-1] == 2:
            joints = joints * [1, -1]
        else:
            self._to_y_up = _upright(joints) if self._to_y_up is None else self._to_y_up
            joints = joints if self._to_y_up is None else joints @ self._to_y_up
        joints = as_camera_sees(joints) if config.for_camera else joints
        return joints[:, : config.features.dimensions]

    def _read(self, frames: list[np.ndarray]) -> None:
        poses = []
        for joints in frames:
            self._answers.push(joints[None, None])
            poses.append((joints[j.CORE] - joints[j.NECK]) @ self._answers.encoder.to_body[0, 0])
        logits, present, novelty = (answer[0] for answer in self._answers.flush())
        for pose, evidence in zip(poses, np.column_stack([present, novelty, logits]), strict=True):
            self._sums *= _EVIDENCE_KEPT
            if evidence[0]:
                self._sums += evidence
                self._poses.append(pose)
            else:
                self._poses.clear()

    def _estimated(self) -> BodyEstimate:
        if len(self._poses) < _WINDOW_FRAMES:
            return BodyEstimate.unknown()
        mean_novelty, mean_logits = self._sums[1] / self._sums[0], self._sums[2:] / self._sums[0]
        tasks = self._model.predictor.config.tasks
        readable = readable_tasks(tasks, np.array(self._poses), mean_novelty)
        return self._model.estimate(mean_logits, readable)


def _upright(joints: np.ndarray) -> np.ndarray | None:
    """Sensors differ in which axis is up, so take the one along which the trunk first points."""
    trunk = or_zero(joints[[j.HEAD, j.NECK]] - joints[[j.NECK, j.PELVIS]]).sum(axis=0)
    return max(TO_Y_UP.values(), key=lambda axes: trunk @ axes[:, 1]) if trunk.any() else None
