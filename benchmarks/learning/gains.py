"""What learning gains on real people, through `affect evaluate recordings` on whole frames.

Households of four KDEF sitters learn on one photo session, and are scored on the other. The
talking actors learn on two sentences, and are scored on the other two.
"""

import csv
import io
import json
import shutil
from collections import defaultdict
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import typer

from affect_node import AffectError, Settings
from affect_node.categories import CATEGORIES
from affect_node.cli.main import app as affect_app
from affect_node.face.datasets import read_samples
from affect_node.learning.baseline import Baseline
from affect_node.learning.network import factory_for
from affect_node.state.database import HOME
from affect_node.state.keeper import Keeper
from benchmarks.learning.footage import CAMERAS, CODES, VIEWS, Shot, Studio
from benchmarks.scenes.staging import DATA

app = typer.Typer()
SETTINGS = ("--set=body.source=none", "--set=learning.period=300", "--set=max_rate=10")
EASY, HARD = VIEWS[:2], VIEWS[2:]


def affect(*arguments):
    """In this process, which saves its start-up."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        typer.main.get_command(affect_app)([*map(str, arguments), *SETTINGS], standalone_mode=False)


def learned(state, paths, *options, start=None):
    if start:
        shutil.copytree(start, state)
    affect("analyze", *paths, "--state", state, "--learn", *options)
    return state


def taught(state, start, lessons):
    shutil.copytree(start, state)
    for person, category, path in lessons:
        try:
            affect("residents", "teach", person, category, path, "--state", state)
        except AffectError as error:
            print(f"a lesson was refused: {error}")
    return state


def with_a_constant_bias(state):
    """A home whose usual face leaves room for all of the baseline's sensitivity."""
    keeper = Keeper(state, factory_for(Settings(), with_features=True), writable=True)
    moments = Baseline().moments + np.array([100, -1e4, 1e6])[:, None]
    model = replace(keeper.roster.untrained, baseline=Baseline(moments))
    keeper.change(lambda transaction: transaction.save_model(HOME, model, None))
    return state


def scores(folder, labels, state=None, *options):
    """`labels` are rows of source, start, end, name and emotion."""
    with (folder / "labels.csv").open("w") as file:
        csv.writer(file).writerows([("source", "start", "end", "name", "emotion"), *labels])
    chosen = ("--state", state, "--only=learned") if state else ()
    command = "evaluate", "recordings", folder / "labels.csv", "-o", folder / "scores.csv"
    affect(*command, *chosen, *options)
    return list(csv.DictReader((folder / "scores.csv").open()))


def labels_of(clips):
    early = 0.01  # a frame's time is rounded
    return [
        (clip.path, max(0, start - early), end - early, clip.person, shot.category)
        for clip in clips
        for start, end, shot in clip.shots
    ]


def shares(rows, column="recall"):
    """By category, in percent."""
    seconds, sums = defaultdict(float), defaultdict(float)
    for row in rows:
        seconds[row["category"]] += float(row["seconds"])
        sums[row["category"]] += float(row["seconds"]) * float(row[column])
    return {category: 100 * sums[category] / seconds[category] for category in seconds}


def figures(rows):
    """Mean recall; accuracy at 70% neutral; neutral's recall; neutral faces given an emotion."""
    recall = shares(rows)
    neutral, others = recall["neutral"], [recall[one] for one in recall if one != "neutral"]
    alarms = 100 - neutral - shares(rows, "unanswered")["neutral"]
    return np.mean([neutral, *others]), 0.7 * neutral + 0.3 * np.mean(others), neutral, alarms


def accuracy(rows):
    recalls, seconds = ([float(row[column]) for row in rows] for column in ("recall", "seconds"))
    return 100 * np.average(recalls, weights=seconds)


def print_row(*cells):
    print("|", " | ".join(one if isinstance(one, str) else f"{one:.1f}" for one in cells), "|")


@app.command()
def kdef(folder: Path, first: int = 0, households: int = 4, save: Path | None = None) -> None:
    """The table grows as it runs. `save` keeps every score, to pool the runs of several cores."""
    results = defaultdict(lambda: defaultdict(list))
    with TemporaryDirectory() as scratch:
        studio = Studio(folder, Path(scratch))
        for people, seen, unseen in islice(studio.households(), first, first + households):
            home = Path(scratch) / people[0]
            for person in people:
                portraits = [studio.photograph(person, seen, one) for one in ("neutral", "happy")]
                affect("residents", "add", person, *portraits, "--state", home / "named")
            life = [clip.path for clip in studio.daily_life(people, seen)]
            acts = [(person, category) for person in people for category in CODES]
            photographs = [(*act, studio.photograph(act[0], seen, act[1])) for act in acts]
            films = [
                (who, what, studio.film(who, seen, [Shot(what, view) for view in VIEWS]).path)
                for who, what in acts
            ]
            full = learned(home / "full", life, start=home / "named")
            plain = "--set=learning.method=plain"
            methods = {
                "frozen": (None,),
                "a constant bias": (with_a_constant_bias(home / "bias"),),
                "baseline": (full, "--set=learning.method=baseline"),
                "plain": (learned(home / "plain", life, plain, start=home / "named"),),
                "full": (full,),
                "full, nobody named": (learned(home / "unnamed", life),),
                "a photograph a category": (taught(home / "lessons", home / "named", photographs),),
                "true labels": (taught(home / "true", home / "named", films),),
            }
            for view in VIEWS:
                labels = labels_of(studio.examination(one, unseen, view) for one in people)
                for method, options in methods.items():
                    results[method][view] += scores(home, labels, *options)
            print_kdef(results)
            if save:
                save.write_text(json.dumps(results))


def print_kdef(results):
    print_row("\nmethod", *VIEWS, "easy: mean, at 70% neutral, neutral", "hard: the same, alarms")
    for method, own in results.items():
        easy, hard = (
            figures([row for view in group for row in own[view]]) for group in (EASY, HARD)
        )
        print_row(method, *(figures(own[view])[0] for view in VIEWS), *easy[:3], *hard[:2], hard[3])


@app.command()
def cameras(folder: Path, households: int = 4) -> None:
    """Frames are degraded before detection. Nobody is named. Front and half-turned views."""
    print_row("camera", "frozen", "learned", "neutral: frozen", "learned")
    for name, camera in CAMERAS.items():
        frozen, after = [], []
        with TemporaryDirectory() as scratch:
            studio = Studio(folder, home := Path(scratch), camera)
            for people, seen, unseen in islice(studio.households(), households):
                life = [clip.path for clip in studio.daily_life(people, seen, hard=False)]
                labels = labels_of(studio.examination(p, unseen, v) for p in people for v in EASY)
                frozen += scores(home, labels)
                after += scores(home, labels, learned(home / people[0], life))
        print_row(name, *(figures(rows)[n] for n in (0, 2) for rows in (frozen, after)))


@app.command()
def sad(folder: Path, households: int = 4) -> None:
    """Residents who are sad whenever they are seen, scored on the other session's sad faces."""
    frozen, after = [], []
    with TemporaryDirectory() as scratch:
        studio = Studio(folder, home := Path(scratch))
        for people, seen, unseen in islice(studio.households(), households):
            for person in people:
                portrait = studio.photograph(person, seen, "neutral")
                affect("residents", "add", person, portrait, "--state", home / people[0])
            life = [
                clip.path for clip in studio.daily_life(people, seen, ("sad",) * 12, hard=False)
            ]
            labels = labels_of(
                studio.examination(p, unseen, v, ["sad"]) for p in people for v in EASY
            )
            frozen += scores(home, labels)
            after += scores(home, labels, learned(home / people[0], life))
    print_row("recall of sad: frozen, learned", shares(frozen)["sad"], shares(after)["sad"])


@app.command()
def talking() -> None:
    """Without labels, at 70% neutral; and then taught on the first sentence."""
    clips = [(path, *path.stem.split("_")) for path in sorted(DATA.glob("faces/talking/*.mp4"))]
    first = [(who, what, path) for path, who, sentence, what in clips if sentence == "sentence1"]
    labels = [
        (path, "", "", who, what) for path, who, sentence, what in clips if sentence[-1] > "2"
    ]
    life = [
        path
        for path, _, sentence, what in clips
        if sentence[-1] <= "2"
        for _ in range(6 if what == "neutral" else sentence == "sentence1")
    ]
    np.random.default_rng(0).shuffle(life)
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        for who, what, path in first:
            if what == "neutral":
                affect("residents", "add", who, path, "--state", home / "named")
        full = learned(home / "full", life, "--set=learning.period=100", start=home / "named")
        sad_ones = [one for one in first if one[1] == "sad"]
        methods = {
            "frozen": (None,),
            "baseline": (full, "--set=learning.method=baseline"),
            "full": (full,),
            "one sad lesson": (taught(home / "sad", full, sad_ones),),
            "a lesson a category": (taught(home / "all", full, first),),
            "the same, before any round": (taught(home / "new", home / "named", first),),
        }
        print_row("method", "mean recall", "calm speech neutral", "happy", "sad")
        for method, options in methods.items():
            recall = shares(rows := scores(home, labels, *options))
            print_row(method, figures(rows)[0], recall["neutral"], recall["happy"], recall["sad"])


@app.command()
def lobby(passing: int = 800) -> None:
    """FER+'s validation faces pass by as crops, 0.6 seconds each. As many others are scored."""
    samples = [one for one in read_samples(DATA / "faces/ferplus", False) if one.category >= 0]
    rng = np.random.default_rng(0)
    print_row("camera", "accuracy: frozen", "learned")
    for name, camera in (("good", lambda face, _: face), ("night", CAMERAS["night"])):
        with TemporaryDirectory() as scratch:
            home, labels = Path(scratch), []
            for number, sample in enumerate(samples[: 2 * passing]):
                is_scored = number % 2
                folder = home / ("scored" if is_scored else "passing") / f"{number:04}"
                folder.mkdir(parents=True)
                for frame in range(1 if is_scored else 6):
                    cv2.imwrite(str(file := folder / f"{frame}.png"), camera(sample.image, rng))
                labels += [(file, "", "", "", CATEGORIES[sample.category])] * is_scored
            state = learned(
                home / "state", [home / "passing"], "--crops", "--set=learning.period=60"
            )
            print_row(
                name, *(accuracy(scores(home, labels, one, "--crops")) for one in (None, state))
            )


if __name__ == "__main__":
    app()
