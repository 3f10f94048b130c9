"""What an owner can ask of a household while it watches.

A request that cannot work raises AffectError at once. Otherwise it returns a future of what came
of it, in words, which is done once the change is on disk.
"""

import math
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

import numpy as np

from affect_node.categories import CATEGORIES, category_index
from affect_node.errors import AffectError
from affect_node.household import Household
from affect_node.household.consent import Standing, counted, why_withheld
from affect_node.household.track import Track
from affect_node.learning.memory import Episode
from affect_node.learning.model import PersonalModel
from affect_node.learning.observations import Observations
from affect_node.learning.retraining import usual_in
from affect_node.residents.enrolment import check_consent, enrolled, pupil
from affect_node.residents.names import checked_name, folded
from affect_node.residents.resident import Resident
from affect_node.state import changes
from affect_node.state.keeper import Change
from affect_node.state.transaction import Transaction

_LESSON_SECONDS = 2.0


def remember(household: Household, who: str, name: str) -> Future[str]:
    """`who` is an id, or empty for whoever is in front, withheld or not."""
    name, track = checked_name(name), _track(household, who) if who else _in_front(household)
    chips = [chip for chip in track.identity.chips if chip.frontal]
    if household.settings.residents_source == "ros4hri":
        if folded(label := _label(track)) != folded(name):
            raise AffectError(f"the person manager calls them {label}: use that name")
    elif not chips and track.standing is not Standing.OPTED_OUT:
        _require_writable(household)
        raise AffectError(f"{track.id} has not faced the camera from near enough: ask them to")
    known = track.identity.resident or ""

    def change(state: Transaction) -> str:
        gallery = state.roster().gallery
        if chips:
            household.recogniser.load()
        views = household.recogniser.views(chips)
        state.save_resident(resident := enrolled(gallery, name, views, gallery.by_id.get(known)))
        track.claim = resident.id
        return changes.remembered(resident)

    return _submit(household, change)


def teach(
    household: Household, who: str, label: str, start: float = 0, end: float = 0
) -> Future[str]:
    """`who` is an id, a name, or empty for the person in focus. `start` and `end` are in the
    seconds of the images' stamps; both 0 for the last two seconds."""
    category = category_index(label)
    if not household.learner.is_on:
        raise AffectError("learning is off")
    resident, tracks = _person(household, who or _in_focus(household).id)
    episodes = household.learner.episodes_of(tracks, resident.id if resident else None)
    if resident:
        check_consent(household.roster.gallery, resident)
    recent = household.now - _LESSON_SECONDS if household.is_watching else math.inf
    taught, others = _split(episodes, recent, start, end)
    chips = [] if resident else [chip for chip in tracks[0].identity.chips if chip.frontal]
    given_name = (
        None if resident or household.settings.residents_source == "face" else _label(tracks[0])
    )

    def with_lesson(model: PersonalModel) -> PersonalModel:
        if not (parts := [own.seen for one in taught if (own := one.read_by(model.network))]):
            raise AffectError("that was read by another face model: teach the last few minutes")
        known = [one for one in others if one.network.key == model.network.key]
        if calm := usual_in(model, known):
            model = model.with_usual(Observations.joined([one.seen for one in calm]))
        return model.taught_that(category, Observations.joined(parts))

    def change(state: Transaction) -> str:
        own, gallery = resident, state.roster().gallery
        if not own:
            if given_name:
                own = gallery.get(given_name) or Resident(given_name)
            else:
                own = pupil(gallery, household.recogniser.views(chips))
            state.save_resident(own)
            tracks[0].claim = own.id
        changes.update_model(state, own, with_lesson)
        return f"learned how {own.name} looks when {CATEGORIES[category]}"

    return _submit(household, change)


def exclude(household: Household, who: str) -> Future[str]:
    """By id or by name. Someone whose face is unknown is protected by withholding all strangers."""
    resident, tracks = _person(household, who)
    is_unnamed = not (resident or tracks[0].identity.label)
    if not resident:
        label = tracks[0].identity.label
        resident = Resident(label or household.roster.gallery.unused_name(), generated=not label)
    resident = replace(resident, excluded=True)
    chips = [chip for track in tracks for chip in track.identity.chips]
    others = [one for one in household.in_view if one not in tracks and not one.identity.resident]
    for track in tracks:
        track.identity.chips.clear()
        track.claim, track.standing = resident.id, Standing.OPTED_OUT
    may_clear = household.settings.residents_strangers == "read"
    withheld = sum(not (may_clear and one.identity.is_cleared) for one in others)

    def change(state: Transaction) -> str:
        views = household.recogniser.views(chips)
        answer = changes.exclude(state, resident, views)
        if is_unnamed and not any(chip.frontal for chip in chips):
            answer += (
                ". Their face has not been seen from the front: exclude their name too, if any"
            )
        reason = why_withheld(state.roster().gallery, household.settings)
        return f"{answer}. Besides them, {counted(withheld, reason)}"

    return household.keeper.withdraw(resident.id, resident, change)


def forget(household: Household, who: str) -> Future[str]:
    """Remove all that is held of a resident, an opt-out too."""
    resident, _ = _person(household, who)
    if not resident:
        raise AffectError(f"{who} is not a resident, so nothing is stored of them")
    _require_writable(household)
    return household.keeper.withdraw(resident.id, None, partial(changes.forget, resident=resident))


def erase(household: Household) -> Future[str]:
    household.learner.last_round = None
    return _submit(household, changes.erase, deletes=True)


def roll_back(household: Household) -> Future[str]:
    return _submit(household, changes.roll_back, deletes=True)


def retrain(household: Household) -> Future[str]:
    household.catch_up()
    household.learner.start_round(household.tracks.values(), household.roster)
    started: Future[str] = Future()
    started.set_result("a round has started")
    return started


def _submit(household: Household, change: Change[str], deletes: bool = False) -> Future[str]:
    _require_writable(household)
    return household.keeper.submit(partial(household.keeper.change, change, deletes))


def _require_writable(household: Household) -> None:
    if not household.stores:
        raise AffectError("the state folder is read-only: set learning.state_dir to another")


def _person(household: Household, who: str) -> tuple[Resident | None, list[Track]]:
    """The resident, the tracks, or both. An id comes before a name."""
    household.catch_up()
    gallery, tracks = household.roster.gallery, list(household.tracks.values())
    if track := household.tracks.get(who):
        return gallery.by_id.get(track.identity.resident or ""), [track]
    if resident := gallery.get(who):
        return resident, [one for one in tracks if one.identity.resident == resident.id]
    if labelled := [
        one for one in tracks if who and folded(one.identity.label or "") == folded(who)
    ]:
        return None, labelled
    ids = [one.id for one in household.in_view if one.standing.is_read]
    choices = ", ".join([*ids, *(one.name for one in gallery)][:20])
    raise AffectError(
        f"nobody has the id or name {who!r}: "
        + (f"use one of {choices}" if choices else "nobody is in view or remembered")
    )


def _track(household: Household, who: str) -> Track:
    if not (tracks := _person(household, who)[1]):
        raise AffectError(f"{who} is not in view: ask them to face the camera")
    return tracks[0]


def _in_focus(household: Household) -> Track:
    if household.focus not in household.tracks:
        raise AffectError("nobody is in focus: face the camera, or give an id from ~/people")
    return household.tracks[household.focus or ""]


def _in_front(household: Household) -> Track:
    """The person in focus, unless someone withheld faces the camera from nearer."""
    household.catch_up()
    candidates = [
        one
        for one in household.in_view
        if one.id == household.focus
        or (not one.standing.is_read and any(chip.frontal for chip in one.identity.chips))
    ]
    return max(candidates, key=lambda one: one.seen.box[2]) if candidates else _in_focus(household)


def _label(track: Track) -> str:
    if not track.identity.label:
        raise AffectError(f"the person manager has not identified {track.id}")
    return track.identity.label


def _split(
    episodes: Sequence[Episode], recent: float, start: float, end: float
) -> tuple[list[Episode], list[Episode]]:
    """The readings within a lesson's time, and the others."""
    if (start or end) and not start < end:
        raise AffectError("a lesson needs a start before its end, or both 0 for the last moments")
    inside = [
        (one.stamps >= start) & (one.stamps <= end) if end else one.times >= recent
        for one in episodes
    ]
    if not any(map(np.any, inside)):
        if not (end and episodes):
            raise AffectError("no live face of theirs was read in the last two seconds")
        stamps = np.concatenate([one.stamps for one in episodes])
        raise AffectError(
            "their face was not read in that time, or it is no longer held: name a time "
            f"between the stamps {stamps.min():.1f} and {stamps.max():.1f}"
        )
    pairs = list(zip(episodes, inside, strict=True))
    taught = [one.only(rows) for one, rows in pairs if rows.any()]
    return taught, [one.only(~rows) for one, rows in pairs if not rows.all()]
