"""Untuned classifiers on each clip's statistics, on the folds of `body accuracy`.

python -m benchmarks body baselines
"""

import numpy as np
import typer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from affect_node.body.bones import one_metre
from affect_node.body.clip import Clip
from affect_node.body.joints import CORE, L_HIP, PELVIS, R_HIP
from affect_node.body.vectors import known_mean, length, unit
from benchmarks.body.accuracy import problems

CLASSIFIERS = {
    "majority": DummyClassifier,
    "logistic regression": lambda: LogisticRegression(max_iter=2000),
    "random forest": lambda: RandomForestClassifier(random_state=0),
}


def series(clip: Clip) -> np.ndarray:
    """Frame by frame: joints about the hips and facing ahead, travel, turning, and distances."""
    joints = clip.performance() / one_metre(clip.performance())
    pose, root = joints - joints[:, :, [PELVIS]], joints[:, :, PELVIS]
    parts = [length(np.gradient(root, axis=0)), root[..., 1] - known_mean(root[..., 1])]
    if clip.dimensions == 3:
        left = unit((joints[:, :, L_HIP] - joints[:, :, R_HIP]) * [1, 0, 1])
        up = np.broadcast_to([0, 1, 0], left.shape)
        pose = pose @ np.stack([left, up, np.cross(left, up)], axis=-1)
        parts.append(np.cross(left, np.gradient(left, axis=0))[..., 1])
    else:
        pose[..., 0] *= np.sign(known_mean(np.diff(root[..., 0], axis=0)))[:, None]
    if clip.people == 2:
        parts.append(length(joints[:, 0, CORE, None] - joints[:, 1, None, CORE]))
    return np.hstack([part.reshape(len(joints), -1) for part in (pose, *parts)])


def statistics(clip: Clip) -> np.ndarray:
    values = series(clip)
    mean, changes = known_mean(values), np.abs(np.diff(values, axis=0))
    filled = np.where(np.isnan(values), mean, values)
    percentiles = np.percentile(filled, [10, 50, 90], axis=0).ravel()
    return np.r_[
        mean, filled.std(axis=0), percentiles, known_mean(changes), known_mean(changes**2) ** 0.5
    ]


def main(only: str = "") -> None:
    print(f"| data | {' | '.join(CLASSIFIERS)} |")
    for problem in problems(only):
        _, training, test = problem.splits[0]
        described = {id(clip): statistics(clip) for clip in training + test}
        cells = []
        for classifier in CLASSIFIERS.values():
            hits = []
            for _, *sides in problem.splits:
                inputs = [[described[id(clip)] for clip in clips] for clips in sides]
                labels = [[clip.labels[problem.task] for clip in clips] for clips in sides]
                imputer = SimpleImputer(keep_empty_features=True)
                model = make_pipeline(imputer, StandardScaler(), classifier())
                hits += list(model.fit(inputs[0], labels[0]).predict(inputs[1]) == labels[1])
            cells.append(f"{100 * np.mean(hits):.1f}")
        print(f"| {problem.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
