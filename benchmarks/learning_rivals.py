"""What self-retraining is compared with, patched into the same pipeline."""

from contextlib import ExitStack
from unittest.mock import patch

import numpy as np

from affect_node.learning import baseline, self_training
from affect_node.learning.logistic import softmax
from affect_node.learning.pseudo_labels import UNLABELLED


def as_sensitive():
    """The frozen model with all the sensitivity that a baseline may bring, for everyone alike."""

    patches = ExitStack()
    patches.enter_context(
        patch(
            "affect_node.learning.adaptation.Adaptation.logits",
            lambda self, views: views.logits + self.source.sensitivity,
        )
    )
    patches.enter_context(
        patch(
            "affect_node.learning.reader.AdaptedReader._route",
            lambda self, sample, learning: self.backbone_of(None),
        )
    )
    return patches


def plain_pseudo_labelling():
    """The branches learn each view's own confident label: no baseline, track, balance or gate."""

    def own_labels(views, logits, times):
        chances = softmax(logits)
        return np.where(chances.max(axis=1) > 0.8, chances.argmax(axis=1), UNLABELLED)

    patches = ExitStack()
    for owner, name, replacement in (
        (baseline.Baseline, "bias", lambda self, source, whole=False: self.moments[:, 0] * 0),
        (self_training, "pseudo_labels", own_labels),
        (self_training, "soft_targets", lambda views, logits, labels: np.eye(8)[labels]),
        (self_training, "_shares", lambda labels: np.full(len(labels), 8 / len(labels))),
        (self_training, "objection", lambda *answers: ""),
        (self_training, "_forgetting", lambda candidate: ""),
    ):
        patches.enter_context(patch.object(owner, name, replacement))
    return patches
