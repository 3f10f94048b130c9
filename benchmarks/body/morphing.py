"""How well morphs take on a style, judged by classifiers that know nothing of the CRBM.

python -m benchmarks body morphing
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from affect_node.body.classification import clip_logits
from affect_node.body.clip import Clip
from affect_node.body.formats.reading import read_clips
from affect_node.body.joints import L_HIP, PELVIS, R_HIP
from affect_node.body.morphing.morpher import Morpher
from affect_node.body.training.model import train_model
from affect_node.body.training.recipe import BodyRecipe
from affect_node.body.vectors import length, unit
from benchmarks.body.accuracy import SKELETONS
from benchmarks.body.footing import lift, sliding
from benchmarks.scenes.staging import DATA

STYLES = ("elderly", "exhausted", "active")
AFFECTS = ("happy", "sad", "angry")


def body_centred(clip: Clip) -> tuple[np.ndarray, np.ndarray]:
    """Every joint about the hips and facing ahead, (frames, 3J), and the hips' speed."""
    joints = clip.joints()[:, 0]
    left = unit((joints[:, L_HIP] - joints[:, R_HIP]) * [1, 0, 1])
    axes = np.stack([left, np.broadcast_to([0, 1, 0], left.shape), np.cross(left, [0, 1, 0])], -1)
    pose = (clip.positions[:, 0] - joints[:, [PELVIS]]) @ axes
    return pose.reshape(len(pose), -1), length(np.diff(joints[:, PELVIS], axis=0))


def movement(clip: Clip) -> np.ndarray:
    pose, speed = body_centred(clip)
    return np.r_[pose.std(0), np.abs(np.diff(pose, axis=0)).mean(0), speed.mean(), speed.std()]


def statistics(clip: Clip) -> np.ndarray:
    pose, _ = body_centred(clip)
    return np.r_[pose.mean(0), np.percentile(pose, [10, 90], axis=0).ravel(), movement(clip)]


class Judge:
    """Logistic regression on a description of each clip."""

    def __init__(self, clips: list[Clip], task: str, describe: Callable[[Clip], np.ndarray]):
        self.describe = describe
        self.model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000))
        self.model.fit([describe(clip) for clip in clips], [clip.labels[task] for clip in clips])

    def chance(self, clips: list[Clip], label: str) -> float:
        chances = self.model.predict_proba([self.describe(clip) for clip in clips])
        return 100 * chances[:, list(self.model.classes_).index(label)].mean()

    def accuracy(self, clips: list[Clip], task: str) -> float:
        labels = [clip.labels[task] for clip in clips]
        return 100 * self.model.score([self.describe(clip) for clip in clips], labels)


def bone_lengths(clip: Clip) -> np.ndarray:
    return length(clip.positions - clip.positions[:, :, clip.parents])[..., 1:]


def jitter(clips: list[Clip]) -> float:
    """Mean jerk of the joints."""
    return np.mean([length(np.diff(clip.positions, 3, axis=0)).mean() for clip in clips])


def trained(clips: list[Clip], recipe: BodyRecipe) -> Morpher:
    with TemporaryDirectory() as folder:
        train_model(clips, recipe, Path(folder))
        return Morpher.load(Path(folder))


def judged_independently(every: int) -> None:
    clips = read_clips([SKELETONS / "bandai2"])
    training = [clip for clip in clips if clip.labels["split"] == "train"]
    normal = [it for it in clips if (it.labels["split"], it.labels["style"]) == ("test", "normal")]
    normal = normal[::every]
    morpher = trained(training, BodyRecipe(("action", "style")))
    judges = [Judge(training, "style", describe) for describe in (statistics, movement)]
    actions = Judge(training, "action", statistics)
    unlabelled = [replace(clip, labels={}) for clip in normal]

    print(f"{len(normal)} clips; action recognised in {actions.accuracy(normal, 'action'):.1f}%\n")
    for style in STYLES:
        real = [clip for clip in clips if clip.labels["style"] == style]
        print(f"jitter ratio of real {style} clips: {jitter(real) / jitter(normal):.2f}")
    print(f"sliding of the originals: {np.nanmean([sliding(it, it) for it in normal]):.1f} cm/s")
    print("| sweep | style | gain | by movement | action | bone change | jitter | sliding |")
    for plain in (False, True):
        for style in STYLES:
            morphs = morpher.morph(unlabelled, {"style": style}, plain=plain)
            pairs = list(zip(normal, morphs, strict=True))
            gains = [judge.chance(morphs, style) - judge.chance(normal, style) for judge in judges]
            kept = actions.accuracy(
                [replace(new, labels=old.labels) for old, new in pairs], "action"
            )
            bones = max(
                np.abs(bone_lengths(new) / bone_lengths(old) - 1).max() for old, new in pairs
            )
            print(
                f"| {'paper' if plain else 'default'} | {style} | {gains[0]:.1f} | {gains[1]:.1f} "
                f"| {kept:.1f} | {bones:.2%} | {jitter(morphs) / jitter(normal):.2f} "
                f"| {np.nanmean([sliding(*pair) for pair in pairs]):.1f} |"
            )


def papers_table() -> None:
    """Table 3: the model's own probability of the target, before and after, on its own clips."""
    clips = [clip for clip in read_clips([SKELETONS / "bandai1"]) if clip.labels["affect"]]
    neutral = [clip for clip in clips if clip.labels["affect"] == "neutral"]
    actions = sorted({clip.labels["action"] for clip in clips if clip.labels["affect"] == "sad"})
    for paper in (False, True):
        morpher = trained(clips, BodyRecipe(("action", "affect"), paper=paper))
        if not paper:
            feet_of_a_stranger(morpher)
        print(f"\n| action{' (--paper)' * paper} | {' | '.join(AFFECTS)} |")
        for action in actions:
            before = [clip for clip in neutral if clip.labels["action"] == action]
            cells = []
            for affect in AFFECTS:
                after = morpher.morph(before, {"affect": affect}, plain=paper)
                cells.append(" → ".join(_own_chance(morpher, it, affect) for it in (before, after)))
            print(f"| {action} | {' | '.join(cells)} |")


def feet_of_a_stranger(morpher: Morpher) -> None:
    [walk] = read_clips([DATA / "formats/bvh/cmu_12_01_walk.bvh"])
    print(
        f"\n| CMU walk, which slides {sliding(walk, walk):.1f} cm/s | strength | lift | sliding |"
    )
    for affect, strength in product(AFFECTS, (1, 3)):
        [morph] = morpher.morph([walk], {"affect": affect}, strength)
        print(f"| {affect} | {strength} | {lift(walk, morph):.1%} | {sliding(walk, morph):.1f} |")


def _own_chance(morpher: Morpher, clips: list[Clip], affect: str) -> str:
    predictor = morpher.predictor
    index = predictor.config.tasks["affect"].index(affect)
    logits = clip_logits(predictor, [clip.motion() for clip in clips])
    return f"{100 * np.mean([predictor.probabilities(row)['affect'][index] for row in logits]):.0f}"


def main(every: int = typer.Option(1, help="Morph only every nth clip of bandai2.")) -> None:
    judged_independently(every)
    papers_table()


if __name__ == "__main__":
    typer.run(main)
