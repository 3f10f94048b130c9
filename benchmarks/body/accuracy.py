"""The default CRBM on every shared skeleton set, and the paper's ablation.

python -m benchmarks body accuracy targets
python -m benchmarks body accuracy ablation
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import typer

from affect_node.body.clip import Clip
from affect_node.body.evaluation import Score, Split, cross_validate, scores, splits_by
from affect_node.body.formats.reading import read_clips
from affect_node.body.training.recipe import BodyRecipe
from benchmarks.scenes.staging import DATA

SKELETONS = DATA / "skeletons"
app = typer.Typer()


@dataclass(frozen=True)
class Problem:
    name: str
    splits: list[Split]
    task: str
    second_task: str | None  # learned beside it by the multi-task variants

    def score(self, recipe: BodyRecipe, seeds: int) -> Score:
        runs = [cross_validate(self.splits, replace(recipe, seed=seed)) for seed in range(seeds)]
        return scores(runs)[self.task]


def acted_in_every_affect(clips: list[Clip]) -> list[Clip]:
    """bandai1's 44 clips: nine more neutral ones have no other affect."""
    takes = {
        (it.labels["action"], it.labels["take"]) for it in clips if it.labels["affect"] == "sad"
    }
    return [
        clip
        for clip in clips
        if clip.labels["affect"] and (clip.labels["action"], clip.labels["take"]) in takes
    ]


def problems(only: str = "") -> Iterator[Problem]:
    return (problem for problem in _every_problem() if only in problem.name)


def _every_problem() -> Iterator[Problem]:
    walks, bandai1, bandai2, sbu, utkinect = (
        read_clips([SKELETONS / name])
        for name in ("emotional_walks", "bandai1", "bandai2", "sbu", "utkinect")
    )
    three = [clip for clip in walks if clip.labels["affect"] in ("angry", "happy", "sad")]
    for clip in bandai2:
        clip.labels["family"] = clip.labels["action"].split("-")[0]
    yield Problem("walks, five affects", splits_by(walks, "fold"), "affect", "gender")
    yield Problem("walks, three affects", splits_by(three, "fold"), "affect", None)
    yield Problem(
        "bandai1", splits_by(acted_in_every_affect(bandai1), "action"), "affect", "action"
    )
    yield Problem("bandai2", splits_by(bandai2, "family"), "style", "action")
    yield Problem("sbu", splits_by(sbu, "fold"), "action", "subject")
    yield Problem("utkinect", splits_by(utkinect, "split"), "action", "subject")


@app.command()
def targets(seeds: int = 3, only: str = "", multi_task: bool = False) -> None:
    print("| data | clips | accuracy | seeds | CPU seconds a fold |")
    for problem in problems(only):
        start = time.process_time()
        second = [problem.second_task] if multi_task and problem.second_task else []
        score = problem.score(BodyRecipe((problem.task, *second)), seeds)
        seconds = (time.process_time() - start) / seeds / len(problem.splits)
        each = ", ".join(f"{100 * accuracy:.1f}" for accuracy in score.accuracies)
        print(f"| {problem.name} | {score.clips} | {score} | {each} | {seconds:.0f} |", flush=True)


@app.command()
def ablation(seeds: int = 1, only: str = "", paper_only: bool = False) -> None:
    """Every variant of a data set trains for the default's number of steps."""
    print("| data | D-CRBM | MT-CRBM | MTM-CRBM | MTM-CRBM-Deep | as in the paper |")
    for problem in problems(only):
        if problem.second_task is None:
            continue
        training = problem.splits[0][1]
        single = BodyRecipe((problem.task,), modalities="whole")
        steps = single.steps_for(single.config_for(training))
        multi = replace(single, tasks=(problem.task, problem.second_task), steps=steps)
        fused = replace(multi, modalities="people" if training[0].people == 2 else "halves")
        paper = replace(multi, modalities=None, paper=True)
        variants = (single, multi, fused, replace(fused, deep=True), paper)
        cells = (
            f"{100 * problem.score(recipe, seeds).mean:.1f}" for recipe in variants[-paper_only:]
        )
        print(f"| {problem.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    app()
