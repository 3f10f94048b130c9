"""What an owner can ask of the state. The node and the commands share these.

Each runs in one transaction, checks against what is there now, and says what came of it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.errors import AffectError
from affect_node.learning.model import PersonalModel
from affect_node.residents.enrolment import check_consent
from affect_node.residents.gallery import Gallery
from affect_node.residents.resident import Resident
from affect_node.state.database import HOME
from affect_node.state.transaction import Transaction


def remembered(resident: Resident) -> str:
    views = len(resident.template)
    return (
        f"{resident.name} is remembered" + bool(views) * f", from {views} view{'s' * (views > 1)}"
    )


def present(gallery: Gallery, resident: Resident) -> Resident:
    """The resident as stored now, since another process may have changed or removed them."""
    if resident.id not in gallery.by_id:
        raise AffectError(f"{resident.name} has just been forgotten")
    return gallery.by_id[resident.id]


def add_views(state: Transaction, resident_id: str, views: np.ndarray) -> None:
    if resident := state.roster().gallery.by_id.get(resident_id):
        state.save_resident(resident.with_views(views))


def update_model(
    state: Transaction, resident: Resident, change: Callable[[PersonalModel], PersonalModel]
) -> None:
    roster = state.roster()
    check_consent(roster.gallery, present(roster.gallery, resident))
    before = roster.model_of(resident.id)
    if not before.network.source:
        raise AffectError("this face model has no reference.safetensors, which learning needs")
    if (model := change(before)) is not before:
        state.save_model(resident.id, model, before)


def unteach(state: Transaction, name: str, category: int | None) -> str:
    roster = state.roster()
    resident = roster.gallery.named(name)
    lessons = roster.model_of(resident.id).lessons
    kept = tuple(one for one in lessons if category not in (None, one.category))
    if len(kept) == len(lessons):
        of_what = "" if category is None else f" of {CATEGORIES[category]}"
        raise AffectError(f"{resident.name} has no lesson{of_what}")
    update_model(state, resident, lambda model: replace(model, lessons=kept))
    state.void_memory(resident.id)
    undone = len(lessons) - len(kept)
    return f"{undone} lesson{'s' * (undone > 1)} of {resident.name} undone"


def rename(state: Transaction, name: str, new_name: str) -> str:
    gallery = state.roster().gallery
    resident = gallery.named(name)
    if gallery.get(new_name) not in (None, resident):
        raise AffectError(f"there is already a resident named {new_name!r}")
    state.save_resident(replace(resident, name=new_name, generated=False))
    return f"{resident.name} is now {new_name}"


def exclude(state: Transaction, resident: Resident, views: np.ndarray) -> str:
    """Opt a resident out, and keep only what is needed to recognise them. They may be new."""
    gallery = state.roster().gallery
    known = gallery.by_id.get(resident.id)
    if not known and len(views):
        known = gallery.match(views.mean(axis=0))
    if not known and gallery.get(resident.name):
        resident = replace(resident, name=gallery.unused_name())
    resident = replace(known or resident, excluded=True).with_views(views)
    state.save_resident(resident)
    state.drop_what_is_shared()
    return (
        f"{resident.name} is not reported until they are forgotten{also_withheld(state, resident)}"
    )


def also_withheld(state: Transaction, opt_out: Resident) -> str:
    gallery = state.roster().gallery
    behind = {one.name: gallery.opt_out_behind(one) for one in gallery if not one.excluded}
    names = [name for name, one in behind.items() if one and one.id == opt_out.id]
    return bool(names) * f"; nor is {', '.join(names)}, who may be the same person"


def forget(state: Transaction, resident: Resident) -> str:
    state.run("DELETE FROM owners WHERE id = ?", [resident.id])
    state.drop_what_is_shared()
    return "forgotten"


def erase(state: Transaction) -> str:
    """Delete everything but the version counter, so that no version number is used twice."""
    state.run("DELETE FROM owners WHERE id != ?", [HOME])
    state.run("DELETE FROM versions WHERE number > 0")
    state.run("DELETE FROM log")
    state.run("UPDATE household SET rounds = 0")
    state.drop_models(HOME)
    return "erased; the factory model is in use"


def roll_back(state: Transaction) -> str:
    """Go back one version. The memory is emptied too, or the next round would redo the change."""
    if not (version := state.roster().version):
        raise AffectError("the factory model is in use, and there is none before it")
    state.run(
        """UPDATE models SET revision = hex(randomblob(8))
        WHERE id IN (SELECT model FROM parts WHERE version = ?)""",
        [version],
    )
    state.run("DELETE FROM versions WHERE number = ?", [version])
    state.void_memory()
    state.log("rolled_back", f"on request, from version {version}")
    return f"version {state.roster().version} is in use"


def upgrade(state: Transaction, also: Sequence[str]) -> str:
    """Move to the present face model those who have no lessons, and those named in `also`."""
    roster, lines = state.roster(), []
    chosen = [roster.gallery.named(name) for name in also]
    if roster.is_on_earlier_network(HOME):
        state.save_model(HOME, roster.untrained, None, state.new_version())
        state.void_memory(HOME)
        state.log("upgraded", "on request, to the present factory model")
    for resident in (one for one in roster.gallery if roster.is_on_earlier_network(one.id)):
        if (model := roster.model_of(resident.id)).lessons and resident not in chosen:
            lines.append(f"{resident.name} keeps their lessons, and the model that they need")
        else:
            state.drop_models(resident.id)
            fresh = replace(roster.untrained, seconds_seen=model.seconds_seen)
            state.save_model(resident.id, fresh, None)
    version = state.roster().version
    return "\n".join([f"version {version} is in use, on the present face model", *lines])
