"""`affect evaluate body`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from affect_node.cli import train_body as shared
from affect_node.cli.options import Assignments, ParamsFile
from affect_node.errors import AffectError


def evaluate_body(
    datasets: shared.DataSets,
    by: Annotated[
        str | None,
        Option(
            metavar="COLUMN", help="Hold out its values in turn: fold, split or subject if unset."
        ),
    ] = None,
    model: Annotated[
        Path | None, Option(help="Score this model on all the clips, and train nothing.")
    ] = None,
    seeds: Annotated[int, Option(min=1, help="Repeat with this many seeds.")] = 1,
    grid: Annotated[
        bool, Option("--grid", help="Choose hidden units and history inside each training fold.")
    ] = False,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", help="The accuracies as .csv, or with confusion matrices as .json."
        ),
    ] = None,
    answers: Annotated[Path | None, Option(help="A CSV file for each clip's answer.")] = None,
    plot: Annotated[
        Path | None, Option(help="Draw each task's confusion matrix: .png, .svg or .pdf.")
    ] = None,
    tasks: shared.Tasks = None,
    where: shared.Where = None,
    features: shared.Features = None,
    modalities: shared.Modalities = None,
    hidden: shared.Hidden = None,
    history: shared.History = None,
    deep: shared.Deep = False,
    paper: shared.Paper = False,
    for_camera: shared.ForCamera = False,
    steps: shared.Steps = None,
    fps: shared.Fps = None,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Cross-validate a CRBM on labelled motion, or score a trained one."""
    from affect_node.body import evaluation
    from affect_node.body.answers import Predictor
    from affect_node.body.results import check_results_file, write_results
    from affect_node.body.training.recipe import BodyRecipe
    from affect_node.body.training.selection import grouping_column, labelled_clips
    from affect_node.offline.outputs import body_scores
    from affect_node.support.files import output_file, refuse_to_overwrite

    choices = (features, modalities, hidden, history, deep, paper, for_camera, steps)
    if model and any((*choices, by, grid, seeds > 1)):
        raise AffectError("--model trains nothing: leave out the options of training")
    clips = shared.read_motion(datasets, fps, params, assignments)
    refuse_to_overwrite([], [output, answers, plot])
    for path in (output, answers, plot):
        check_results_file(path, clips, model)
    plot_file = plot and output_file(plot, (".png", ".svg", ".pdf"))
    json_file = (
        output_file(output, [".json"]) if output and output.suffix.lower() == ".json" else None
    )
    if model:
        predictor = Predictor.load(model)
        config = predictor.config
        clips, named = labelled_clips(
            clips, tasks, where or [], config.for_camera, among=tuple(config.tasks)
        )
        runs, method = [evaluation.hits_of(predictor, clips)], f"by {model}"
    else:
        clips, named = labelled_clips(clips, tasks, where or [], for_camera)
        column = grouping_column(clips, by)
        splits, recipe = evaluation.splits_by(clips, column), BodyRecipe(named, *choices)
        runs = [
            evaluation.cross_validate(splits, replace(recipe, seed=seed), grid)
            for seed in range(seeds)
        ]
        method = f"held out by {column or 'chance'}"
    scores = {task: score for task, score in evaluation.scores(runs).items() if task in named}
    for task, score in scores.items():
        each = ", ".join(f"{100 * accuracy:.1f}" for accuracy in score.accuracies)
        spread = f"; seeds {each}" if seeds > 1 else ""
        print(f"{task}: accuracy {score} on {score.clips} clips, {method}{spread}")
    confusions = {task: body_scores.Confusion.of(runs, task) for task in scores}
    if json_file:
        with json_file as draft:
            draft.write_text(body_scores.scores_as_json(scores, confusions), encoding="utf-8")
    elif output:
        write_results(body_scores.score_rows(scores, method), output)
    if answers:
        write_results(body_scores.answer_rows(runs, list(scores)), answers)
    if plot_file:
        from affect_node.viz.evaluation import draw_confusions

        with plot_file as draft:
            draw_confusions(draft, confusions)
