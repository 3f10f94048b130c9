"""Many rounds with four residents: what they cost, and whether accuracy lasts.

The residents put on glasses after a third of the rounds, and the light changes after two thirds.
Their faces are found once, and each round sees new framings of those crops.
"""

import re
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import typer

from affect_node import Settings
from affect_node.estimation.context import Context
from affect_node.face import degrade
from affect_node.face.preprocess import grey_square
from affect_node.learning.memory import KEPT_SECONDS, Episode, Memory
from affect_node.learning.network import factory_for
from affect_node.residents.resident import Resident
from affect_node.scene import Scene
from affect_node.scene.view import Reports, View
from affect_node.state.keeper import Keeper
from affect_node.state.rounds import run_round
from affect_node.vision.tracker import random_names
from benchmarks.learning.footage import VIEWS, Studio
from benchmarks.scenes.staging import clip

SETTINGS = Settings.from_mapping({"body.source": "none"})
SECONDS_A_ROUND, ROUNDS_A_DAY = 20, 288  # for which each resident is seen; at the default period


def faces_in(scene, path):
    """Times, crops and contexts."""
    scene.reset()
    found = [
        (time, grey_square(seen.face.crop, 48), Context.of(seen.face, seen.face.crop))
        for time, image in clip(path)
        for seen in scene.observe(View(image, Reports()), time)[:1]
        if seen.face.in_sight
    ]
    return [np.array(column) for column in zip(*found, strict=True)]


def as_of(stage, crop, rng):
    crop = np.roll(crop, rng.integers(-1, 2, 2), axis=(0, 1))
    if stage >= 1:
        for x in (15, 33):
            cv2.ellipse(crop, (x, 19), (7, 5), 0, 0, 360, int(crop.min()), 1, cv2.LINE_AA)
    return degrade.side_lit(crop, 0.5, rng) if stage >= 2 else crop


def recall(keeper, tests, stage):
    """Of single readings, with every category and view equally common."""
    rng, marks = np.random.default_rng(0), []
    for person, film, (times, crops, contexts) in tests:
        model = keeper.roster.model_of(person)
        read = model.read(
            model.network.observe([as_of(stage, one, rng) for one in crops], contexts)
        )
        said = np.array([affect.emotion for affect, _ in read])
        for start, end, shot in film.shots:
            marks.append(
                (said[(times >= start) & (times < end)] == shot.category).sum() / shot.frames
            )
    return f"{100 * np.mean(marks):.1f}"


def written():
    return int(re.search(r"wchar: (\d+)", Path("/proc/self/io").read_text())[1])


def main(kdef: Path, rounds: int = 200) -> None:
    scene, rng, memory = Scene(SETTINGS, 48, random_names(0)), np.random.default_rng(0), Memory()
    with TemporaryDirectory() as scratch:
        studio = Studio(kdef, Path(scratch))
        people, seen, unseen = next(studio.households())
        lives = {
            one: [faces_in(scene, it.path) for it in studio.daily_life([one], seen)]
            for one in people
        }
        films = [studio.examination(one, unseen, view) for one in people for view in VIEWS]
        tests = [(film.person, film, faces_in(scene, film.path)) for film in films]
        keeper = Keeper(Path(scratch, "state"), factory_for(SETTINGS, True), writable=True)
        for person in people:
            keeper.change(lambda state, who=person: state.save_resident(Resident(who, id=who)))
        network, before, costs = keeper.roster.untrained.network, written(), []
        for number in range(rounds + 1):
            if number in (0, 5, rounds):
                stages = (recall(keeper, tests, stage) for stage in (0, 2))
                print(f"after {number} rounds, as at first and as at last:", *stages, flush=True)
            now = number * SETTINGS.learning_period
            memory.drop(lambda one, now=now: one.times[-1] < now - KEPT_SECONDS)
            for person, life in lives.items():
                times, crops, contexts = life[rng.integers(len(life))]
                start = rng.uniform(0, times[-1] - SECONDS_A_ROUND)
                rows = (times >= start) & (times < start + SECONDS_A_ROUND)
                shown = np.array([as_of(3 * number // rounds, one, rng) for one in crops[rows]])
                sides = [
                    None if Context(*one).profile else rng.random() < 0.5 for one in contexts[rows]
                ]
                readings, clock = network.observe(shown, contexts[rows], sides), now + times[rows]
                memory.add(Episode(None, person, network, clock, clock, readings, shown))
            start = time.process_time()
            verdict = run_round(keeper, keeper.roster, memory.take_for_round(), "full")
            assert verdict.verdict != "failed", verdict
            costs.append(time.process_time() - start)
        print(f"{keeper.roster.version} versions")
        print(
            f"written, scaled to a day: {(written() - before) / 1e6 * ROUNDS_A_DAY / rounds:.1f} MB"
        )
        print(f"a round: {np.median(costs):.2f} s of one core, and at most {max(costs):.2f} s")


if __name__ == "__main__":
    typer.run(main)
