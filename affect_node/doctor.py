"""What `affect doctor` checks without ROS: the interpreter, the models and the state folder.

It imports libraries only inside its checks, since a missing one is what it must report.
"""

import importlib
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from affect_node.errors import AffectError
from affect_node.settings import Settings, folder_named

if TYPE_CHECKING:
    from affect_node.state.roster import Roster

_LIBRARIES = ("numpy", "scipy", "lap", "cv2", "PIL", "onnxruntime", "ai_edge_litert.interpreter")
_LEAST_FREE_BYTES = 200_000_000


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warning", "problem"]
    subject: str
    text: str  # with the remedy, unless all is well


def checked(subject: str, check: Callable[[], str | Finding]) -> Finding:
    try:
        found = check()
    except (AffectError, OSError) as error:
        return Finding("problem", subject, str(error))
    return found if isinstance(found, Finding) else Finding("ok", subject, found)


def check_installation(settings: Settings) -> Iterator[Finding]:
    yield (interpreter := checked("interpreter", lambda: _interpreter(settings)))
    if interpreter.level == "ok":
        yield checked("detector models", lambda: _detectors(settings))
        yield checked("face model", lambda: _face_model(settings))
        if settings.body_source != "none":
            yield checked("body model", lambda: _body_models(settings))
        folder = settings.state_folder
        yield checked("state folder", lambda: _state(settings, folder))
        yield checked("residents", lambda: _residents(settings, folder))


def _interpreter(settings: Settings) -> str:
    from affect_node.support.inference import check_cores

    check_cores()
    learning = ("onnx",) if settings.learning_enabled else ()
    for library in (*_LIBRARIES, *learning):
        try:
            importlib.import_module(library)
        except ImportError as error:
            raise AffectError(
                f"{sys.executable} cannot import {library} ({error}): "
                "pip install this package with that interpreter, as in docs/robot.md"
            ) from error
    return f"Python {sys.version.split()[0]} at {sys.executable}, with every library"


def _detectors(settings: Settings) -> str:
    from affect_node.vision.assets import ASSETS

    for asset in ASSETS:
        asset.read(settings.models_folder)
    return f"in {settings.models_folder}"


def _face_model(settings: Settings) -> str:
    from affect_node.learning.network import factory_for

    return f"in {factory_for(settings, with_features=True).folder}"


def _body_models(settings: Settings) -> str:
    from affect_node.body.interactions.model import InteractionModel
    from affect_node.body.runtime import BodyModel

    if settings.body_interactions:
        InteractionModel(folder_named(settings.body_interaction_model))
    return f"knows {', '.join(BodyModel.load(folder_named(settings.body_model)).categories)}"


def _state(settings: Settings, folder: Path) -> str | Finding:
    """It only reads, so it is safe beside a running node."""
    from affect_node.household.status import upgrade_advice

    remedy = "or set learning.state_dir to another folder"
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise AffectError(f"{existing} is not a folder: make it one, {remedy}")
    if settings.learning_enabled:
        if not os.access(existing, os.W_OK):
            raise AffectError(f"{existing} cannot be written: allow that, {remedy}")
        if (free := shutil.disk_usage(existing).free) < _LEAST_FREE_BYTES:
            raise AffectError(f"{existing} has only {free // 10**6} MB free: make room, {remedy}")
    if existing != folder:
        return f"{folder} will be made at the first start"
    if advice := upgrade_advice(roster := _roster(settings, folder), folder):
        return Finding("warning", "state folder", f"{folder}: {advice}")
    return f"{folder}, at version {roster.version}"


def _residents(settings: Settings, folder: Path) -> str | Finding:
    """A robot that remembers nobody runs without the recognition model."""
    from affect_node.residents import model

    gallery = _roster(settings, folder).gallery
    if settings.residents_source == "face" and (remedy := model.problem(settings.models_folder)):
        return Finding("problem" if gallery.has_templates else "warning", "residents", remedy)
    return f"{len(gallery)} remembered"


def _roster(settings: Settings, folder: Path) -> "Roster":
    from affect_node.learning.network import factory_for
    from affect_node.state.keeper import Keeper

    return Keeper(folder, factory_for(settings, with_features=True)).roster
