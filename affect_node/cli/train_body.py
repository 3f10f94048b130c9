"""`affect train body`, and the options that the other motion commands share with it."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from affect_node.cli.options import Assignments, ParamsFile

if TYPE_CHECKING:
    from affect_node.body.clip import Clip

DataSets = Annotated[
    list[Path],
    Argument(help="Data sets, labels.csv files, motion files or videos: see docs/body-files.md."),
]
Tasks = Annotated[
    str | None,
    Option(help="Columns, comma-separated. By default action, affect and, for a camera, arousal."),
]
Where = Annotated[
    list[str] | None, Option(metavar="COLUMN=LABEL,...", help="Use only these clips. Repeatable.")
]
Features = Annotated[
    Literal["rich", "body", "upper"] | None,
    Option(help="rich by default; body and upper are the paper's 42 and 84 values."),
]
Modalities = Annotated[
    Literal["whole", "halves", "people"] | None,
    Option(help="By default people for two people, halves for a camera, and otherwise whole."),
]
Hidden = Annotated[int | None, Option(min=1, max=2000, help="Hidden units a modality.")]
History = Annotated[int | None, Option(min=1, max=60, help="Frames of history, at 15 a second.")]
Deep = Annotated[bool, Option("--deep", help="Add a layer for each task.")]
Paper = Annotated[bool, Option("--paper", help="The paper's features, training and inference.")]
ForCamera = Annotated[
    bool, Option("--for-camera", help="Learn from 2-D views, as the node's model must.")
]
Steps = Annotated[int | None, Option(min=1, help="Training steps.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1)]
Fps = Annotated[float | None, Option(min=1, help="The frame rate of OpenPose files; 30 if unset.")]


def read_motion(
    paths: list[Path], fps: float | None, params: Path | None, assignments: list[str] | None
) -> "list[Clip]":
    """The node's parameters say how the poses in a video are estimated."""
    from affect_node.body.formats.reading import read_clips
    from affect_node.cli.parameter_files import read_settings
    from affect_node.offline.motion import motion_in_video
    from affect_node.offline.recordings import VIDEO_SUFFIXES

    read_video = partial(motion_in_video, settings=read_settings(params, assignments or []))
    return read_clips(paths, fps, dict.fromkeys(VIDEO_SUFFIXES, read_video))


def train_body(
    datasets: DataSets,
    output: Annotated[Path, Option("--output", "-o", help="The new model's folder.")],
    tasks: Tasks = None,
    where: Where = None,
    features: Features = None,
    modalities: Modalities = None,
    hidden: Hidden = None,
    history: History = None,
    deep: Deep = False,
    paper: Paper = False,
    for_camera: ForCamera = False,
    steps: Steps = None,
    seed: Seed = 0,
    fps: Fps = None,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Train a CRBM to classify and morph motion."""
    from affect_node.body.config import MODEL_FILES
    from affect_node.body.formats.data_set import check_free
    from affect_node.body.training.model import train_model
    from affect_node.body.training.recipe import BodyRecipe
    from affect_node.body.training.selection import labelled_clips

    check_free(output, MODEL_FILES)
    clips = read_motion(datasets, fps, params, assignments)
    clips, named = labelled_clips(clips, tasks, where or [], for_camera)
    recipe = BodyRecipe(
        named, features, modalities, hidden, history, deep, paper, for_camera, steps, seed
    )
    config = train_model(clips, recipe, output)
    learned = ", ".join(f"{task} ({len(labels)} labels)" for task, labels in config.tasks.items())
    print(f"saved {output}: {config.variant} for {learned}, from {len(clips)} clips")
    if "affect" in config.tasks and config.min_affect_confidence is None:
        print("affect will be `uncertain`: it was not shown to be reliable on held-out clips")
