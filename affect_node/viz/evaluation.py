"""An evaluation as a picture: confusion matrices, and the valence-arousal plane."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from affect_node.categories import CATEGORIES
from affect_node.face.datasets.faces import NO_CATEGORY
from affect_node.face.evaluation import CategoryScores
from affect_node.face.runtime import FacePrediction


def draw_evaluation(
    path: Path, scores: CategoryScores | None, prediction: FacePrediction, truth: np.ndarray
) -> None:
    figure = Figure(figsize=(12, 5.5), layout="constrained")
    left, right = figure.subplots(1, 2)
    if scores:
        _draw_confusion(left, "Faces", CATEGORIES, scores.confusion)
    else:
        left.set_axis_off()
    _draw_plane(right, prediction, truth)
    figure.savefig(path, dpi=90)


def draw_confusions(path: Path, tasks: Mapping[str, tuple[Sequence[str], np.ndarray]]) -> None:
    """Each task's labels and counts, side by side."""
    side = max(5, 2 + 0.45 * max(len(labels) for labels, _ in tasks.values()))
    figure = Figure(figsize=(side * len(tasks), side), layout="constrained")
    for axes, task in zip(figure.subplots(1, len(tasks), squeeze=False)[0], tasks, strict=True):
        _draw_confusion(axes, task, *tasks[task])
    figure.savefig(path, dpi=90)


def _draw_confusion(axes: Axes, title: str, labels: Sequence[str], counts: np.ndarray) -> None:
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(count), ha="center", va="center", color=colour)
    axes.set_xticks(range(len(labels)), labels, rotation=45, ha="right", parse_math=False)
    axes.set_yticks(range(len(labels)), labels, parse_math=False)
    axes.set(xlabel="predicted", ylabel="labelled")
    axes.set_title(f"{title}, shaded by share of the row", parse_math=False)


def _draw_plane(axes: Axes, prediction: FacePrediction, truth: np.ndarray) -> None:
    for index, name in [(NO_CATEGORY, "no category"), *enumerate(CATEGORIES)]:
        own = truth == index
        colour = "lightgrey" if index == NO_CATEGORY else f"C{index}"
        if own.any():
            axes.scatter(prediction.valence[own], prediction.arousal[own], 7, colour, label=name)
    axes.set(xlim=(-1, 1), ylim=(-1, 1), xlabel="valence", ylabel="arousal", aspect="equal")
    axes.set_title("Predictions, coloured by label")
    axes.legend(loc="lower center", ncols=3, markerscale=2)
