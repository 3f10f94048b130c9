"""`affect train face`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from affect_node.errors import AffectError

if TYPE_CHECKING:
    from affect_node.face.datasets.faces import FaceSet

EPOCHS, FINE_TUNING_RATE = 15, 3e-4

DataSet = Annotated[Path, Argument(help="Labelled faces; docs/training.md has the layouts.")]
Epochs = Annotated[int, Option(min=1)]
BatchSize = Annotated[int | None, Option(min=2, help="By default 16 to 192, by the set's size.")]
LearningRate = Annotated[
    float | None, Option(min=0, help="By default 0.003; paper 0.001; fine-tuning 0.0003.")
]
Keep = Annotated[
    float, Option(min=0, max=1, help="Average this share of the starting model back in.")
]
Seed = Annotated[int, Option(min=0)]


def train_face(
    dataset: DataSet,
    output: Annotated[Path, Option("--output", "-o", help="The new model's folder.")],
    preset: Annotated[
        Literal["robot", "paper"], Option(help="`paper` is its network and its training.")
    ] = "robot",
    branches: Annotated[
        int | None, Option(min=1, max=32, help="In each task's ensemble; 4 by default.")
    ] = None,
    validation: Annotated[
        Path | None, Option(metavar="DATASET", help="Score these faces after each epoch.")
    ] = None,
    tasks: Annotated[str, Option(help="Fewer, for single-task training.")] = (
        "category,valence,arousal"
    ),
    fine_tune: Annotated[
        str | None,
        Option(metavar="MODEL", help="Start from this folder, or `shipped`, not from a preset."),
    ] = None,
    keep: Keep = 0,
    epochs: Epochs = EPOCHS,
    batch_size: BatchSize = None,
    learning_rate: LearningRate = None,
    seed: Seed = 0,
) -> None:
    """Train the face ensemble. The same command resumes a run that was interrupted."""
    import torch

    from affect_node.face.config import PRESETS, SHIPPED_MODEL, TASKS
    from affect_node.face.datasets import read_samples
    from affect_node.face.datasets.faces import FaceSet
    from affect_node.face.export import load_network
    from affect_node.face.network import FaceEnsemble
    from affect_node.face.training.checkpoint import check_free
    from affect_node.face.training.loop import FaceRecipe, train
    from affect_node.face.training.losses import LossLog
    from affect_node.face.training.workers import join_workers

    check_free(output)
    if keep and not fine_tune:
        raise AffectError("--keep needs a model to keep: name one with --fine-tune")
    start = base = None
    if fine_tune:
        start = SHIPPED_MODEL if fine_tune == "shipped" else Path(fine_tune)
        base = load_network(start)
    config = base.config if base else PRESETS[preset]
    if base and branches not in (None, config.branches):
        raise AffectError(f"{fine_tune} has {config.branches} branches: leave out --branches")
    config = config.model_copy(update={"branches": branches or config.branches})
    named = {name.strip().lower() for name in tasks.split(",")}
    if unknown := named - set(config.tasks):
        raise AffectError(f"no task is named {min(unknown)!r}: use {', '.join(config.tasks)}")

    torch.manual_seed(seed)
    network = FaceEnsemble(config.only([task for task in TASKS if task in named]))
    if base:
        network.load_state_dict(base.state_dict(), strict=False)
    usual_rate = FINE_TUNING_RATE if base else {"robot": 3e-3, "paper": 1e-3}[preset]
    recipe = FaceRecipe(epochs, batch_size, learning_rate or usual_rate, seed, kept_share=keep)
    faces = FaceSet.collect(read_samples(dataset, training=True), config.size)
    held_out = _validation_set(validation, faces, start) if validation else None
    with join_workers() as workers:
        train(network, faces, recipe, output, workers, start, LossLog(output, held_out))
        if workers.leads:
            print(f"saved {output}")
    faces.check_whole("the model was trained")
    if held_out:
        held_out.check_whole("the model was validated")


def _validation_set(path: Path, training: "FaceSet", start: Path | None) -> "FaceSet":
    import numpy as np

    from affect_node.face.datasets import read_samples
    from affect_node.face.datasets.faces import FaceSet
    from affect_node.face.fingerprints import load_fingerprints
    from affect_node.support.progress import note

    faces = FaceSet.collect(read_samples(path, training=False), training.images.shape[1])
    inherited = [load_fingerprints(start)] if start else []
    seen = np.isin(faces.fingerprints, np.concatenate([training.fingerprints, *inherited]))
    if seen.all():
        raise AffectError(f"all the faces of {path} are training faces: validate on others")
    if not seen.any():
        return faces
    note(f"left out of the validation: {seen.sum()} faces that are training faces too")
    return faces.only(~seen)
