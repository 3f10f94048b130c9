"""`affect evaluate recordings`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from affect_node.cli.options import Assignments, ParamsFile
from affect_node.errors import AffectError


def evaluate_recordings(
    labels: Annotated[
        Path, Argument(help="A CSV file: source and emotion, and any of start, end and name.")
    ],
    state: Annotated[
        Path | None, Option(help="Recognise its residents, and also score what it has learned.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Each name's recalls, as a .csv file.")
    ] = None,
    only: Annotated[
        Literal["factory", "learned"] | None, Option(help="Score one model, in half the time.")
    ] = None,
    crops: Annotated[bool, Option("--crops", help="The images are tight face crops.")] = False,
    fps: Annotated[float, Option(min=0.001, max=1000, help="Images a second.")] = 10,
    topic: Annotated[str | None, Option(help="The camera, if a rosbag has several.")] = None,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Score what the node would publish against your own labels, with and without learning."""
    from affect_node.cli.parameter_files import read_settings
    from affect_node.offline.analysis import Analysis
    from affect_node.offline.scoring import Scorer, lines_of, write_scores
    from affect_node.support.files import output_file, refuse_to_overwrite

    analysis = Analysis(read_settings(params, assignments or []), state, crops=crops)
    if only == "learned" and not analysis.state:
        raise AffectError("--only learned needs --state DIR")
    refuse_to_overwrite([labels], [output])
    file = output and output_file(output, (".csv",))
    scorer, scores = Scorer(labels, crops, fps, topic), []
    for model in [only] if only else ["factory", "learned"] if analysis.state else ["factory"]:
        scores += scorer.scores(replace(analysis, adapt=model == "learned"), model)
    print("\n".join(lines_of(scores)))
    if file and scores:
        with file as draft:
            write_scores(draft, scores)
    scorer.conclude(analysis.settings.face_min_size)
    if not scores:
        raise AffectError(f"{labels} labels no frame: fill in its emotion column")
