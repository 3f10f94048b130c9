"""`affect evaluate face`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from affect_node.cli import train_face as shared
from affect_node.cli.options import Assignments, ParamsFile
from affect_node.errors import AffectError

if TYPE_CHECKING:
    from affect_node.face.datasets.faces import FaceSet


def evaluate_face(
    dataset: shared.DataSet,
    model: Annotated[Path | None, Option(help="A model folder; else `face.model`.")] = None,
    state: Annotated[
        Path | None, Option(help="Read each `person` with what this folder has learned of them.")
    ] = None,
    by: Annotated[
        Literal["person"] | None,
        Option(help="Hold out each person in turn, and fine-tune the model on the others."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The scores as .json, or each face as .csv.")
    ] = None,
    plot: Annotated[
        Path | None, Option(help="Draw the confusion matrix and the valence-arousal plane here.")
    ] = None,
    epochs: shared.Epochs = shared.EPOCHS,
    batch_size: shared.BatchSize = None,
    learning_rate: shared.LearningRate = None,
    keep: shared.Keep = 0,
    seed: shared.Seed = 0,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Score a face model on faces that it was not trained on, with 95% intervals."""
    from affect_node.cli.parameter_files import read_settings
    from affect_node.face import scorecard
    from affect_node.face.datasets import read_samples
    from affect_node.face.datasets.faces import FaceSet
    from affect_node.face.evaluation import Evaluation
    from affect_node.face.runtime import FaceModel
    from affect_node.settings import folder_named
    from affect_node.support.files import output_file

    if by and state:
        raise AffectError("--by fine-tunes a model folder, so it does not go with --state")
    if not by and any((epochs != shared.EPOCHS, batch_size, learning_rate, keep, seed)):
        raise AffectError("nothing is trained without --by person: add it, or drop its options")
    plot_file = plot and output_file(plot, (".png", ".svg", ".pdf"))
    results_file = output and output_file(output, (".json", ".csv"))
    settings = read_settings(params, assignments or [])
    if model:
        settings = settings.model_copy(update={"face_model": str(model)})
    factory = FaceModel.load(folder_named(settings.face_model), settings.threads)
    whole = FaceSet.collect(read_samples(dataset, training=bool(by)), factory.config.size, settings)
    faces = _not_trained_on(whole, factory.folder)
    if state:
        from affect_node.offline.learned_faces import predict_as_learned

        prediction = predict_as_learned(faces, settings, state)
    else:
        prediction = factory.predict(faces.images)
    if by:
        from affect_node.face.training.cross_validation import held_out_by_person
        from affect_node.face.training.loop import FaceRecipe

        before = Evaluation.of(prediction, faces).category
        rate = learning_rate or shared.FINE_TUNING_RATE
        recipe = FaceRecipe(epochs, batch_size, rate, seed, kept_share=keep)
        prediction = held_out_by_person(factory.folder, faces, recipe)

    evaluation = Evaluation.of(prediction, faces, by_person=bool(by))
    print("\n".join(evaluation.lines()))
    if by and before:
        print(f"accuracy without fine-tuning {before.accuracy:.1%}")
    if results_file:
        with results_file as draft:
            if draft.suffix.lower() == ".json":
                scorecard.write_scores(draft, evaluation)
            else:
                scorecard.write_answers(draft, prediction, faces)
    if plot_file:
        from affect_node.viz.evaluation import draw_evaluation

        with plot_file as draft:
            draw_evaluation(draft, evaluation.category, prediction, faces.categories)
    whole.check_whole("the model was scored")


def _not_trained_on(faces: "FaceSet", model: Path) -> "FaceSet":
    import numpy as np

    from affect_node.face.fingerprints import load_fingerprints
    from affect_node.support.progress import note

    trained_on = load_fingerprints(model)
    seen = np.isin(faces.fingerprints, trained_on)
    if seen.all():
        raise AffectError(
            f"{model} was trained on all of these faces: score it on others, or see how "
            "fine-tuning does on new people with --by person and the model that it started from"
        )
    if not len(trained_on):
        note(f"{model} does not record its training faces, so none could be left out")
    if not seen.any():
        return faces
    note(f"left out: {seen.sum()} faces that the model was trained on")
    return faces.only(~seen)
