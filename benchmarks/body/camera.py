"""The shipped body model: its recipe on unseen data sets, and how it behaves on a live stream.

python -m benchmarks body camera accuracy
python -m benchmarks body camera abstention
python -m benchmarks body camera camera
python -m benchmarks body camera pace
python -m benchmarks body camera styles
python -m benchmarks body camera speed
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

import cv2
import numpy as np
import typer
from scipy.spatial.transform import Rotation

from affect_node.body.arousal import expected_arousal
from affect_node.body.bones import one_metre
from affect_node.body.clip import RATE, Clip
from affect_node.body.config import MIN_CONFIDENCE
from affect_node.body.formats.reading import read_clips
from affect_node.body.joints import CORE, JOINTS, NECK
from affect_node.body.runtime import BodyEstimate, BodyModel
from affect_node.body.skeleton import Skeleton
from affect_node.body.training.augment import longest_bone
from affect_node.body.training.calibration import (
    Trial,
    held_out_trials,
    reliable_confidence,
    temperature_for,
)
from affect_node.body.training.filming import film, with_camera_labels
from affect_node.body.training.recipe import BodyRecipe
from affect_node.body.vectors import known_mean, length
from affect_node.settings import Settings
from affect_node.vision.blazepose import BlazePose
from affect_node.vision.square import Square
from benchmarks.body.accuracy import SKELETONS
from benchmarks.body.finding import FPS, play
from benchmarks.scenes.staging import footage
from benchmarks.speed.frame import milliseconds

SETS = ("emotional_walks", "bandai1", "bandai2", "utkinect")
RECIPE = BodyRecipe(("action", "affect", "arousal"), for_camera=True)
app = typer.Typer()


def training_clips() -> list[Clip]:
    clips = with_camera_labels(read_clips(SKELETONS / name for name in SETS))
    return [clip for clip in clips if any(clip.labels[task] for task in RECIPE.tasks)]


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def set_of(clip: Clip) -> str:
    return Path(clip.source).name


def percent(values: np.ndarray) -> str:
    return f"{100 * np.mean(values):.0f}" if len(values) else "none"


def report_labels(trials: list[Trial]) -> None:
    row("held out", "task", "right", "at 0.5 or more", "of those, right", "their confidence")
    for trial in trials:
        confidence = trial.chances.max(axis=1)
        sure = confidence >= MIN_CONFIDENCE
        shares = (trial.hits(0), sure, trial.hits(MIN_CONFIDENCE), confidence[sure])
        row(set_of(trial.clips[0]), trial.task, *map(percent, shares))


def joint_speed(view: np.ndarray) -> float:
    """The median over time of the joints' mean speed, in the body's own size."""
    steps = length(np.diff(view[:, 0, CORE], axis=0))
    return float(np.nanmedian(known_mean(steps, axis=1))) / one_metre(view)


def area_under_curve(scores: np.ndarray, clips: list[Clip], weights: np.ndarray) -> float:
    """How often a `high` view scores above a `low` view of the same action. NaN is left out."""
    high = np.array([clip.labels["arousal"] == "high" for clip in clips])
    actions = np.array([clip.labels["recorded_action"] for clip in clips])
    wins = (1 + np.sign(scores[:, None] - scores)) / 2
    pairs = high[:, None] & ~high & (actions[:, None] == actions) & ~np.isnan(wins)
    return float(np.average(wins[pairs], weights=np.outer(weights, weights)[pairs]))


def with_interval(scores: np.ndarray, clips: list[Clip]) -> str:
    """By the bootstrap over clips, since a clip may be filmed several times."""
    names, clip_of_view = np.unique([clip.name for clip in clips], return_inverse=True)
    shares = np.full(len(names), 1 / len(names))
    draws = np.random.default_rng(0).multinomial(len(names), shares, 200)
    areas = [area_under_curve(scores, clips, draw[clip_of_view]) for draw in draws]
    low, high = np.percentile(areas, [2.5, 97.5])
    return f"{area_under_curve(scores, clips, np.ones(len(clips))):.3f} ({low:.2f} to {high:.2f})"


def live_arousal(model: BodyModel, view: np.ndarray) -> float:
    """The mean of what the node would publish, or NaN if that is nothing."""
    values = [it.arousal for it in streamed(model, view) if it.arousal is not None]
    return float(np.mean(values)) if values else np.nan


def report_arousal(trial: Trial, temperature: float) -> None:
    def run(inputs: np.ndarray) -> list[np.ndarray]:
        logits, *others = trial.predictor.run(inputs)
        return [logits / temperature, *others]

    model = BodyModel(replace(trial.predictor, run=run))
    rows = [n for n, clip in enumerate(trial.clips) if clip.labels["arousal"] != "medium"]
    clips, views = ([own[n] for n in rows] for own in (trial.clips, trial.views))
    live = np.array([live_arousal(model, view) for view in views])
    scores = {
        "live": live,
        "live, walks and runs": np.where(
            [clip.labels["action"] in ("walk", "run") for clip in clips], live, np.nan
        ),
        "whole view": expected_arousal(trial.labels, trial.calibrated(temperature).chances[rows]),
        "speed alone": np.array([joint_speed(view) for view in views]),
        "speed about the neck": np.array([joint_speed(it - it[:, :, [NECK]]) for it in views]),
    }
    counts = f"{len({clip.name for clip in clips})} clips, {percent(~np.isnan(live))}% answered"
    for title, own in scores.items():
        row(set_of(clips[0]), counts, title, with_interval(own, clips))


@app.command()
def accuracy() -> None:
    """Each data set is held out in turn."""
    trials, by_task = list(held_out_trials(training_clips(), RECIPE)), {}
    for task in RECIPE.tasks:
        own = [trial for trial in trials if trial.task == task]
        by_task[task] = [trial.calibrated(temperature_for(own)) for trial in own]
        report_labels(by_task[task])
    print(f"affect is reliable from a confidence of: {reliable_confidence(by_task['affect'])}")
    arousals = [trial for trial in trials if trial.task == "arousal"]
    for trial in arousals:
        report_arousal(trial, temperature_for(arousals))


def skeletons(view: np.ndarray) -> list[Skeleton]:
    return [Skeleton(JOINTS, joints * [1, -1], np.ones(len(JOINTS))) for joints in view[:, 0]]


def streamed(model: BodyModel, view: np.ndarray) -> list[BodyEstimate]:
    """The estimates after the first second."""
    stream = model.stream()
    estimates = [stream.update(it, frame / RATE) for frame, it in enumerate(skeletons(view))]
    return estimates[round(RATE) :]


def answered(model: BodyModel, views: list[np.ndarray]) -> tuple[str, str]:
    """The shares of frames with any estimate, and with an arousal."""
    estimates = [it for view in views for it in streamed(model, view)]
    answers = [(it.action_confidence > 0, it.arousal is not None) for it in estimates]
    anything, arousal = np.transpose(answers)
    return percent(anything), percent(arousal)


@app.command()
def abstention() -> None:
    """How many frames after the first second get an answer, on the training clips."""
    rng = np.random.default_rng(0)
    model, clips = BodyModel.load(), training_clips()
    views = []
    for name in SETS:
        motions = [clip.motion() for clip in clips if set_of(clip) == name]
        long = [motion[:45] for motion in motions if len(motion) >= 30]
        views += [film(long[index], rng) for index in rng.permutation(len(long))[:15]]
    changes: dict[str, Callable[[np.ndarray], np.ndarray]] = {
        "as filmed": lambda view: view,
        "still, 1 cm of jitter": lambda view: (
            view[15] + rng.normal(0, 0.02 * longest_bone(view), view.shape)
        ),
        "lying down": lambda view: view[..., ::-1] * [1, -1],
        "upside down": lambda view: -view,
        "joints shuffled": lambda view: view[:, :, [*rng.permutation(15), *range(15, 21)]],
        "random points": lambda view: rng.uniform(0, 1, view.shape),
    }
    for title, change in changes.items():
        row(title, *answered(model, [change(view) for view in views]))


def through_camera(
    pose: np.ndarray, move: dict[str, float], rng: np.random.Generator
) -> np.ndarray:
    """Three seconds of a still pose in metres, from any side and 3 m away, with 1 cm of jitter."""
    time = np.arange(3 * RATE)[:, None] / RATE
    facing = Rotation.from_euler("y", rng.uniform(0, 360), degrees=True).as_matrix()
    points = (pose - known_mean(pose)) @ facing + rng.normal(0, 0.01, (len(time), *pose.shape))
    place = [0, 0, 3] + (time - 1) * [move.get("sideways", 0), 0, -move.get("forward", 0)]
    angles = np.sin(2 * np.pi * time / 1.5) * [move.get(it, 0) for it in ("tilt", "pan", "roll")]
    seen = (points - place[:, None]) @ Rotation.from_euler("xyz", angles, degrees=True).as_matrix()
    return (seen[..., :2] / -seen[..., 2:])[:, None]


def shaken(image: np.ndarray) -> list[np.ndarray]:
    """Four seconds in which a camera pans, tilts, rolls and zooms in on a photograph."""
    (height, width), frames = image.shape[:2], []
    for time in np.arange(4 * FPS) / FPS:
        warp = cv2.getRotationMatrix2D((width / 2, height / 2), 6 * np.sin(3 * time), 1 + time / 8)
        warp[:, 2] += 0.08 * width * np.sin(4 * time), 0.03 * height * np.sin(5 * time)
        frames.append(cv2.warpAffine(image, warp, (width, height), borderMode=cv2.BORDER_REPLICATE))
    return frames


@app.command()
def camera() -> None:
    """People who are still before a moving camera: 20 seated skeletons, and then real images."""
    sitting = [it for it in read_clips([SKELETONS / "utkinect"]) if "sitDown" in it.name]
    poses = [clip.motion()[-1, 0] / one_metre(clip.motion()) for clip in sitting]
    moves = {
        "stands still": {},
        "pans by 20 degrees and tilts by 10": {"pan": 20, "tilt": 10},
        "rolls by 10 degrees": {"roll": 10},
        "comes nearer at 0.5 m/s": {"forward": 0.5},
        "drives past at 0.5 m/s": {"sideways": 0.5},
        "drives past at 1 m/s": {"sideways": 1},
    }
    model = BodyModel.load()
    for title, move in moves.items():
        rng = np.random.default_rng(0)
        row(title, *answered(model, [through_camera(pose, move, rng) for pose in poses]))
    cv2.setNumThreads(1)
    for name in ("walking", "walking-and-pause", "classroom", "head-pose-male"):
        results = play(shaken(footage(name)[14]), FPS)[FPS:]
        bodies = [one.body for result in results for one in result.people if one.body]
        row(name, len(bodies), percent([body.arousal is not None for body in bodies]))


@app.command()
def pace() -> None:
    """The two people of walking.mp4, from pixels, with the video played at several speeds."""
    cv2.setNumThreads(1)
    row("speed", "mean body.arousal, from left to right")
    for factor in (0.6, 0.8, 1, 1.25, 1.5):
        results = play(footage("walking"), FPS * factor)
        means = []
        for person in sorted(results[-1].people, key=lambda person: person.box):
            bodies = [it.body for result in results for it in result.people if it.id == person.id]
            values = [body.arousal for body in bodies if body and body.arousal is not None]
            means.append(f"{np.mean(values):.2f}" if values else "none")
        row(factor, *means)


@app.command()
def styles() -> None:
    """The mean arousal of 30 of bandai2's walks in each style. The model was trained on them."""
    model, rng = BodyModel.load(), np.random.default_rng(0)
    clips = with_camera_labels(read_clips([SKELETONS / "bandai2"]))
    for style in ("active", "normal", "exhausted", "elderly"):
        own = [it for it in clips if (it.labels["action"], it.labels["style"]) == ("walk", style)]
        views = [film(own[n].motion()[:60], rng) for n in rng.permutation(len(own))[:30]]
        row(style, f"{np.nanmean([live_arousal(model, view) for view in views]):.2f}")


@app.command()
def speed() -> None:
    """CPU time of one step of a moving person's stream, and of one BlazePose estimate, in turns."""
    walk = read_clips([SKELETONS / "bandai2"])[-1].motion()
    frames = skeletons(film(walk, np.random.default_rng(0)))
    stream = BodyModel.load().stream()
    pose = BlazePose(Settings().models_folder, threads=1)
    image = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    stamps = count(0, 1 / RATE)

    def steps() -> None:
        for skeleton in frames:
            stream.update(skeleton, next(stamps))

    def one_pose() -> None:
        pose.estimate(image, Square(320, 240, 400), Square(320, 120, 40), [])

    turns = [(milliseconds(steps) / len(frames), milliseconds(one_pose, 8)) for _ in range(21)]
    step, estimate = np.median(turns, axis=0)
    print(f"step {step:.2f} ms, pose {estimate:.1f} ms: 1/{estimate / step:.1f}")


if __name__ == "__main__":
    app()
