"""Adding a resident from elsewhere, who may be known here already. An opt-out always wins."""

from dataclasses import replace

from affect_node.errors import AffectError
from affect_node.learning.model import PersonalModel
from affect_node.residents.distance import ALIKE
from affect_node.residents.enrolment import check_consent
from affect_node.residents.gallery import Gallery
from affect_node.residents.names import LONGEST_NAME
from affect_node.residents.resident import Resident
from affect_node.state import changes
from affect_node.state.transaction import Transaction


def take_in(
    state: Transaction, resident: Resident, model: PersonalModel | None, replacing: bool
) -> str:
    """Import an exported resident. One with the same name is replaced only if `replacing`."""
    gallery = state.roster().gallery
    if resident.generated and (gallery.get(resident.name) and not replacing):
        resident = replace(resident, name=gallery.unused_name())
    namesake, double = gallery.get(resident.name), _double(gallery, resident)
    if resident.excluded and (double or not namesake):
        return changes.exclude(state, double or resident, resident.template)
    if not resident.excluded:
        for one in filter(None, (namesake, double, resident)):
            check_consent(gallery, one)
    if double and double is not namesake:
        raise AffectError(f"that is {double.name}: forget them, or use `affect residents rename`")
    if namesake and not replacing:
        raise AffectError(f"there is already a resident named {namesake.name}: add --replace")
    if namesake:
        check_consent(gallery, namesake)
        changes.forget(state, namesake)
    if resident.excluded:
        return changes.exclude(state, resident, resident.template)
    state.save_resident(resident)
    if model:
        state.save_model(resident.id, model, None)
    return changes.remembered(resident)


def merge(state: Transaction, resident: Resident, model: PersonalModel | None) -> None:
    """Merge a resident from another node's folder. Two different people of one name both stay."""
    roster = state.roster()
    if not (known := _double(roster.gallery, resident)):
        if roster.gallery.get(resident.name):
            stem = "resident-" if resident.generated else f"{resident.name[: LONGEST_NAME - 5]}-"
            resident = replace(resident, name=roster.gallery.unused_name(stem))
        known = resident
    elif known.generated and not (resident.generated or roster.gallery.get(resident.name)):
        known = replace(known, name=resident.name, generated=False)
    if resident.excluded or known.excluded:
        changes.exclude(state, known, resident.template)
        return
    state.save_resident(known.with_views(resident.template))
    if model and (own := roster.models.get(known.id)):
        # Lessons cannot be learned again, and cannot move to another network.
        first, second = sorted((own, model), key=lambda one: (-len(one.lessons), -one.seconds_seen))
        model = first
        for lesson in second.lessons * (first.network.key == second.network.key):
            model = model.with_lesson(lesson)
        state.drop_models(known.id)
    if model:
        state.save_model(known.id, model, None)


def _double(gallery: Gallery, resident: Resident) -> Resident | None:
    """The resident here who is the same person, by their face or by a name that the owner gave."""
    namesake = None if resident.generated else gallery.get(resident.name)
    if not len(resident.template):
        return namesake
    face = resident.template.mean(axis=0)
    if namesake and (not len(namesake.template) or namesake.distance_to(face) <= ALIKE):
        return namesake
    return gallery.match(face)
