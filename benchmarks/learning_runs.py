"""Playing streams through the classes behind the node and `affect analyze --learn`."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import torch
from learning_streams import Track
from torch.nn.functional import one_hot

from affect_node import Settings
from affect_node.categories import CATEGORIES
from affect_node.errors import AffectError
from affect_node.face.evaluation import CategoryScores
from affect_node.learning.learner import Learner
from affect_node.learning.live import LiveModel
from affect_node.learning.round import run_round
from affect_node.learning.round.labels import Evidence, Labels
from affect_node.learning.round.method import Method
from affect_node.perceiver import CropPerceiver

SETTINGS = Settings.from_mapping({"learning.period": 1e6})  # the benchmark starts the rounds
_TRUTH: dict[bytes, int] = {}


def _own_labels(evidence: Evidence) -> Labels:
    """The paper's: each frame's own likeliest category, above one threshold."""
    confidence, categories = evidence.reading.probabilities.max(dim=1)
    return Labels.with_lessons(evidence.job, one_hot(categories, 8).float(), confidence > 0.8)


def _true_labels(evidence: Evidence) -> Labels:
    truth = torch.tensor([_TRUTH[face.tobytes()] for face in evidence.job.faces])
    return Labels.with_lessons(evidence.job, one_hot(truth, 8).float(), truth >= 0)


METHODS = {
    "plain": Method(
        _own_labels, aligns_camera=False, tunes_trunk=False, anchors=False, gated=False
    ),
    "ours": Method(),
    "true labels": Method(_true_labels),
    "no alignment": Method(aligns_camera=False),
    "no trunk tuning": Method(tunes_trunk=False),
    "no branch training": Method(trains_branches=False),
    "no track agreement": Method(follows_tracks=False),
    "no anchors": Method(anchors=False),
    "no gate": Method(gated=False),
}


def play(perceiver: CropPerceiver, tracks: list[Track]) -> CategoryScores:
    """Ten frames a second. Scores the smoothed estimate in every frame."""
    probabilities, truth = [], []
    for track in tracks:
        perceiver.reset()
        for view in track.views:
            (person,) = perceiver.process(view, len(truth) / 10).people
            probabilities.append(list(person.probabilities.values()))
            truth.append(max(track.category, 0))
    return CategoryScores.of(np.array(probabilities), np.array(truth))


def score(model: LiveModel, tracks: list[Track]) -> CategoryScores:
    return play(CropPerceiver(model), tracks)


class Student:
    """A learner whose rounds run in this process, by the given method."""

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self._perceiver = CropPerceiver(learner, seed=0)
        self.seconds: list[float] = []
        self.verdicts: list[str] = []

    def watch(self, tracks: list[Track]) -> CategoryScores:
        """See a period, and then run a round. Scores each frame as it was before that round."""
        _TRUTH.update({view.tobytes(): track.category for track in tracks for view in track.views})
        scores = play(self._perceiver, tracks)
        self.learner.end_tracks()
        self.retrain()
        return scores

    def teach(self, track: Track) -> None:
        play(self._perceiver, [track])
        self.learner.teach(self._perceiver.people.focus, CATEGORIES[track.category])

    def retrain(self) -> None:
        start = time.process_time()
        try:
            self.learner.retrain()
        except AffectError:
            self.verdicts.append("no round")
            return
        self.learner.wait()
        self.seconds.append(time.process_time() - start)
        assert self.learner.last_round.verdict != "failed", self.learner.last_round.reason
        self.verdicts.append(self.learner.last_round.verdict)


@contextmanager
def student(method: str, state: Path) -> Iterator[Student]:
    def run(plan, job, cancelled):
        return run_round(plan, job, METHODS[method])

    with closing(Learner(SETTINGS, state, run)) as learner:
        yield Student(learner)
