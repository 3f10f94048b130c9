"""What `affect evaluate body` writes: confusion matrices, and each clip's answer."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from affect_node.body.evaluation import Answers, Score
from affect_node.body.labels import label_index, vocabulary


class Confusion(NamedTuple):
    labels: tuple[str, ...]
    counts: np.ndarray  # a row for each true label and a column for each answer, over all seeds

    @classmethod
    def of(cls, runs: Sequence[Answers], task: str) -> "Confusion":
        pairs = [(one.truth, one.answer) for run in runs for one in run[task]]
        labels = vocabulary(label for pair in pairs for label in pair)
        counts = np.zeros((len(labels), len(labels)), int)
        for truth, answer in pairs:
            counts[label_index(truth, labels), label_index(answer, labels)] += 1
        return cls(labels, counts)


def score_rows(scores: dict[str, Score], method: str) -> Iterator[Sequence[str]]:
    yield "task", "accuracy", "interval_low", "interval_high", "clips", "seeds", "method"
    for task, score in scores.items():
        shares = (f"{share:.4f}" for share in (score.mean, *score.interval))
        yield task, *shares, str(score.clips), str(len(score.accuracies)), method


def scores_as_json(scores: dict[str, Score], confusions: dict[str, Confusion]) -> str:
    record = {
        task: {
            "clips": score.clips,
            "accuracy": score.mean,
            "interval": list(score.interval),
            "labels": confusions[task].labels,
            "confusion": confusions[task].counts.tolist(),
        }
        for task, score in scores.items()
    }
    return json.dumps(record, indent=2, ensure_ascii=False) + "\n"


def answer_rows(runs: Sequence[Answers], tasks: Sequence[str]) -> Iterator[Sequence[str]]:
    yield "sequence_id", "task", "label", "predicted", "confidence", "right", "seed"
    for seed, run in enumerate(runs):
        for task in tasks:
            for one in run[task]:
                verdict = f"{one.confidence:.4f}", str(one.is_right).lower()
                yield one.clip, task, one.truth, one.answer, *verdict, str(seed)
