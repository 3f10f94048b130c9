"""Choosing the clips and tasks that a command works on, with a word for all that is left out."""

from collections.abc import Sequence

import numpy as np

from affect_node.body.arousal import LEVELS, are_levels
from affect_node.body.clip import Clip
from affect_node.body.joints import CORE, JOINTS, L_SHOULDER, R_SHOULDER, find_joints
from affect_node.body.labels import composed, label_key, vocabulary
from affect_node.body.training.filming import with_camera_labels
from affect_node.errors import AffectError
from affect_node.support.progress import note

_USUAL_TASKS = ("action", "affect")
_FEWEST_JOINTS, _SHOULDERS = 6, [L_SHOULDER, R_SHOULDER]


def labelled_clips(
    clips: list[Clip],
    tasks: str | None,
    conditions: Sequence[str] = (),
    for_camera: bool = False,
    among: tuple[str, ...] = (),
) -> tuple[list[Clip], tuple[str, ...]]:
    """The clips to learn from or score, and their tasks. `among` is a trained model's tasks."""
    clips = _where(clips, conditions)
    clips = with_camera_labels(clips) if for_camera else clips
    has_levels = are_levels(vocabulary(clip.labels.get("arousal", "") for clip in clips))
    usual = (*_USUAL_TASKS, "arousal") if for_camera and has_levels else _USUAL_TASKS
    named = _labelled_tasks(clips, tasks, among or usual)
    if for_camera and "arousal" in named and not (has_levels or among):
        note(f"the node reads arousal only if its labels are two or more of {', '.join(LEVELS)}")
    if among and (unknown := set(named) - set(among)):
        raise AffectError(f"the model has no task {min(unknown)}, only {', '.join(among)}")
    check_joints(clips, for_camera)
    return _usable(clips, named), named


def grouping_column(clips: Sequence[Clip], named: str | None) -> str | None:
    """The column to cross-validate by, or None for random folds."""
    if named:
        _check_column(clips, named.lower())
        return named.lower()
    for column in ("fold", "split", "subject"):
        if len(vocabulary(clip.labels.get(column, "") for clip in clips)) > 1:
            return column
    note("no fold, split or subject column: folds are random, so an actor may be on both sides")
    return None


def assignment(text: str) -> tuple[str, str]:
    """Split an option's `column=label`."""
    column, _, label = (part.strip() for part in text.partition("="))
    if not column or not label:
        raise AffectError(f"{text!r} must have the form column=label, like affect=happy")
    return column.lower(), label


def _check_column(clips: Sequence[Clip], column: str) -> None:
    columns = dict.fromkeys(name for clip in clips for name in clip.labels)
    if column not in columns:
        known = f"the columns are {', '.join(columns)}" if columns else "add a labels.csv"
        raise AffectError(f"the clips have no column {column!r}: {known}")


def _where(clips: list[Clip], conditions: Sequence[str]) -> list[Clip]:
    """The clips that meet every condition `column=label` or `column=label,label`."""
    for condition in conditions:
        column, labels = assignment(condition)
        _check_column(clips, column)
        wanted = {label_key(label) for label in labels.split(",")}
        clips = [clip for clip in clips if label_key(clip.labels.get(column, "")) in wanted]
        if not clips:
            raise AffectError(f"no clip has {condition}")
    return clips


def _labelled_tasks(
    clips: Sequence[Clip], named: str | None, usual: tuple[str, ...]
) -> tuple[str, ...]:
    """Of the comma-separated tasks, or else of the usual ones, those that have labels."""
    names = [composed(name).strip().lower() for name in (named or "").split(",") if name.strip()]
    for name in names:
        _check_column(clips, name)
    wanted = dict.fromkeys(names or usual)
    tasks = tuple(task for task in wanted if any(clip.labels.get(task) for clip in clips))
    if not tasks:
        raise AffectError(f"no clip has a label for {' or '.join(wanted)}: see --tasks")
    for name in set(names) - set(tasks):
        note(f"no clip has a label for {name}: that task is left out")
    return tasks


def _usable(clips: Sequence[Clip], tasks: Sequence[str]) -> list[Clip]:
    """The clips that have a body and a label for some task."""
    labelled = [clip for clip in clips if any(clip.labels.get(task) for task in tasks)]
    kept = [clip for clip in labelled if len(clip.performance())]
    if not kept:
        raise AffectError("no labelled clip has a frame with a body in it")
    if len(kept) < len(clips):
        unlabelled, empty = len(clips) - len(labelled), len(labelled) - len(kept)
        note(f"left out: {unlabelled} clips without a label and {empty} without a body")
    return kept


def check_joints(clips: Sequence[Clip], for_camera: bool = False) -> None:
    """Name the joints that a rig lacks. A camera's model places all others by the shoulders."""
    for names, clip in {clip.joint_names: clip for clip in clips}.items():
        found = find_joints(names)[CORE] >= 0
        lacking = [JOINTS[joint] for joint in np.flatnonzero(~found)]
        problem = f"{clip.name} has no joint that is known as {', '.join(lacking)}"
        if found.sum() < _FEWEST_JOINTS or (for_camera and not found[_SHOULDERS].all()):
            raise AffectError(
                f"{problem}: give its joints ({', '.join(names[:3])}, ...) those names"
            )
        if set(lacking) - {"head", "neck", "pelvis"}:  # which lie between others
            note(f"{problem}: those count as hidden")
