"""Arousal as a task of a body model: its labels, and the number that the node publishes."""

from collections.abc import Sequence

import numpy as np

from affect_node.body.clip import Clip
from affect_node.body.labels import label_key

LEVELS = {"low": -1.0, "medium": 0.0, "high": 1.0}

# Fear is left out, because actors show it by creeping. Styles of age say nothing about arousal.
_LEVEL_OF = {
    **dict.fromkeys(("sad", "tired", "exhausted"), "low"),
    **dict.fromkeys(("neutral", "normal"), "medium"),
    **dict.fromkeys(("anger", "happy", "active"), "high"),
}


def arousal_labels(clips: Sequence[Clip]) -> list[str]:
    """Each clip's own label, or else the level that its affect or style stands for, if any.

    A column of the user's that holds other labels than the levels is left as it is.
    """
    own = [clip.labels.get("arousal", "") for clip in clips]
    if any(label and label_key(label) not in LEVELS for label in own):
        return own
    return [label or _implied_level(clip) for label, clip in zip(own, clips, strict=True)]


def _implied_level(clip: Clip) -> str:
    affect, style = (label_key(clip.labels.get(column, "")) for column in ("affect", "style"))
    return _LEVEL_OF.get(affect) or _LEVEL_OF.get(style, "")


def are_levels(labels: Sequence[str]) -> bool:
    """Whether a task's labels are two or three of the levels, so that they make a scale."""
    return len(labels) > 1 and all(label_key(label) in LEVELS for label in labels)


def expected_arousal(labels: Sequence[str], chances: np.ndarray) -> np.ndarray:
    """The chance of `high` less that of `low`. `chances` is (..., labels)."""
    return chances @ [LEVELS[label_key(label)] for label in labels]
