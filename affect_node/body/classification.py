"""Labels for whole clips.

The paper labels frames. A clip has one label throughout, so the frames' evidence adds up; we take
its mean, and count the first frames less because they have little history.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from affect_node.body.answers import FrameAnswers, Predictor
from affect_node.body.bones import one_metre
from affect_node.body.camera import from_every_side
from affect_node.body.clip import RATE, Clip, side_by_side, similar_lengths
from affect_node.body.config import BodyConfig
from affect_node.body.familiarity import readable_tasks
from affect_node.body.joints import CORE, NECK
from affect_node.categories import UNCERTAIN
from affect_node.errors import AffectError

_SETTLING_SECONDS = 0.3


@dataclass(frozen=True)
class Classification:
    label: str
    confidence: float


def classify(predictor: Predictor, clips: Sequence[Clip]) -> list[dict[str, Classification]]:
    """Each clip's likeliest label for each task. A clip without a usable body is `uncertain`."""
    return [verdicts_of(predictor, means[:-1]) for means in _over_views(predictor, clips)]


def classify_or_abstain(
    predictor: Predictor, clips: Sequence[Clip]
) -> list[dict[str, Classification]]:
    """The same, but a camera's model of one person abstains where it would in the node."""
    if not predictor.config.for_camera or predictor.config.features.people > 1:
        return classify(predictor, clips)
    answers = []
    for clip, (*logits, novelty) in zip(clips, _over_views(predictor, clips), strict=True):
        joints = clip.motion()[:, 0]
        poses = (joints[:, CORE] - joints[:, [NECK]]) / (one_metre(joints) or 1)
        verdicts = verdicts_of(predictor, np.array(logits))
        readable = readable_tasks(verdicts, poses, novelty)
        for task, verdict in verdicts.items():
            if task not in readable:
                verdicts[task] = Classification(UNCERTAIN, 0.0)
            elif not predictor.config.is_sure(task, verdict.confidence):
                verdicts[task] = replace(verdict, label=UNCERTAIN)
        answers.append(verdicts)
    return answers


def _over_views(predictor: Predictor, clips: Sequence[Clip]) -> list[np.ndarray]:
    views = [_views(predictor.config, clip) for clip in clips]
    means = iter(_means(predictor, list(chain.from_iterable(views))))
    return [np.mean([next(means) for _ in own], axis=0) for own in views]


def _views(config: BodyConfig, clip: Clip) -> list[np.ndarray]:
    check_suits(config, clip)
    return from_every_side(clip.motion()) if config.for_camera else [clip.motion()]


def check_suits(config: BodyConfig, clip: Clip) -> None:
    wanted = config.features
    if clip.people != wanted.people:
        raise AffectError(
            f"{clip.name} has {clip.people} in it, and the model takes {wanted.people} "
            "people at a time: train a model on clips like this one"
        )
    if clip.dimensions != wanted.dimensions and not config.for_camera:
        raise AffectError(
            f"{clip.name} is {clip.dimensions}-D and the model is {wanted.dimensions}-D: "
            "a model trained with --for-camera takes both"
        )


def clip_logits(predictor: Predictor, motions: Sequence[np.ndarray]) -> np.ndarray:
    """(motions, labels), NaN for a motion in which no frame has a body."""
    return _means(predictor, motions)[:, :-1]


def _means(predictor: Predictor, motions: Sequence[np.ndarray]) -> np.ndarray:
    """Each motion's logits, and then its novelty."""
    sums = np.zeros((len(motions), sum(predictor.config.classes) + 1))
    weights = np.zeros((len(motions), 1))
    for rows in similar_lengths(motions):
        answers = FrameAnswers(predictor)
        seen = np.zeros((len(rows), 1))
        for joints in side_by_side([motions[row] for row in rows]):
            logits, present, novelty = answers.step(joints)
            seen += present[:, None]
            weight = present[:, None] * np.minimum(seen, _SETTLING_SECONDS * RATE)
            sums[rows] += weight * np.column_stack([logits, novelty])
            weights[rows] += weight
    return sums / np.where(weights > 0, weights, np.nan)


def verdicts_of(predictor: Predictor, logits: np.ndarray) -> dict[str, Classification]:
    tasks = predictor.config.tasks
    if np.isnan(logits).any():
        return dict.fromkeys(tasks, Classification(UNCERTAIN, 0.0))
    return {
        task: Classification(tasks[task][chances.argmax()], float(chances.max()))
        for task, chances in predictor.probabilities(logits).items()
    }
