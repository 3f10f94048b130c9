"""Keeps a track for each person in view, applies opt-outs, and picks each person's face model."""

import math
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from affect_node.errors import AffectError
from affect_node.estimation.mood import MoodMeter
from affect_node.household.consent import Standing, standing_of, why_withheld
from affect_node.household.learner import Learner
from affect_node.household.track import Track
from affect_node.learning.network import factory_for
from affect_node.record import Event
from affect_node.residents.names import name_or_none
from affect_node.residents.recogniser import Recogniser
from affect_node.scene.continuity import GAP_SECONDS, Continuation
from affect_node.scene.sighting import Sighting
from affect_node.scene.view import View
from affect_node.settings import Settings
from affect_node.state import changes
from affect_node.state.database import HOME, UnwritableState
from affect_node.state.folder import require_state_folder
from affect_node.state.keeper import Keeper

Split = Callable[[Sighting], Sighting]  # gives a sighting a new id


class Household:
    """Use it from one thread at a time. requests.py has what an owner can ask of it."""

    def __init__(
        self,
        settings: Settings,
        folder: Path | None = None,
        learn: bool = False,
        live: bool = False,
        adapt: bool = True,
    ) -> None:
        """Without a folder, the factory model answers. Without `learn`, nothing is stored. Without
        `adapt`, names and opt-outs are used, but nothing that was learned.

        When `live`, frames wait neither for recognition nor for the disk, so results do not repeat.
        """
        self.settings, self._live = settings, live
        self.factory = factory_for(settings, with_features=bool(folder))
        if folder and not learn:
            require_state_folder(folder)
        try:
            self.keeper = Keeper(folder, self.factory, learn, live)
        except UnwritableState:
            if settings.learning_enabled:
                raise
            self.keeper = Keeper(folder, self.factory, False, live)
        self.stores = bool(folder) and self.keeper.writable
        self.roster = self.keeper.roster
        self.recogniser = Recogniser(settings.models_folder, self.factory.model)
        if self._recognises:
            self.recogniser.load()
        self.learner = Learner(self.keeper, settings, self.stores, adapt)
        self.tracks: dict[str, Track] = {}
        self.moods: dict[str, MoodMeter] = {}  # of residents, by id
        self._events: list[Event] = []  # of tracks that have ended
        self.focus: str | None = None
        self.now = -math.inf  # of the latest frame
        self.is_watching = False  # False while the camera is silent

    @property
    def in_view(self) -> list[Track]:
        return [
            track
            for track in self.tracks.values()
            if self.is_watching and track.seen_at == self.now
        ]

    @property
    def why_withheld(self) -> str:
        return self.keeper.failure or why_withheld(self.roster.gallery, self.settings)

    def follow(
        self,
        sightings: Sequence[Sighting],
        ids: Container[str],
        view: View,
        split: Split,
        now: float,
    ) -> list[Track]:
        """Update the tracks from one frame, and decide who may be read. Tracks not in `ids` end."""
        waits = not self._live or now - self.now > GAP_SECONDS  # the next frame may be as late
        self.now, self.is_watching = now, True
        self.catch_up()
        self.end([track for track in self.tracks.values() if track.id not in ids])
        tracks = [self._follow(seen, sightings, view, split, waits) for seen in sightings]
        # Nobody is in two places: the living come before a portrait, and then the more alike.
        named: set[str] = set()
        for track in sorted(tracks, key=_claim_to_name):
            self._admit(track, named)
        return tracks

    def catch_up(self) -> None:
        """Take in what requests, rounds and other processes have changed."""
        self.keeper.poll()
        before, self.roster = self.roster, self.keeper.roster
        gallery = self.roster.gallery
        if self.roster is not before:
            void = {*before.generations.items()} - {*self.roster.generations.items()}
            self._drop_what_was_seen({owner for owner, _ in void})
            self.moods = {key: one for key, one in self.moods.items() if key in gallery.by_id}
        for track in list(self.tracks.values()):
            if (claim := track.claim) in gallery.by_id and claim:
                track.claim = None
                track.identity.become(claim)
            if track.identity.resident not in (None, *gallery.by_id):
                track.announcer.drop_name()
                self.tracks[track.id] = track.successor(self.now)
            elif self.roster is not before:
                track.identity.reconsider(gallery)

    def end(self, tracks: Sequence[Track]) -> None:
        for track in tracks:
            self.learner.close_episode(self.tracks.pop(track.id))
            if track.standing is not Standing.OPTED_OUT:
                self._events += track.announcer.missed(self.now, for_good=True)

    def take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def tick(self, clock: float) -> None:
        """Start a round of learning if one is due. `clock` runs even while the camera is silent."""
        self.catch_up()
        if self.learner.is_due(clock, self.now):
            self.learn_from_what_is_new()

    def learn_from_what_is_new(self) -> None:
        with suppress(AffectError):  # there is nothing
            self.learner.start_round(self.tracks.values(), self.roster)

    def apply(self, settings: Settings) -> None:
        """Take the settings that can change while running."""
        self.settings = self.learner.settings = settings
        if not self.learner.is_on:
            self.forget_faces()

    def forget_faces(self) -> None:
        """Drop every reading and picture that learning holds in memory."""
        self._drop_what_was_seen(self.roster.generations)

    def close(self) -> None:
        self.recogniser.close()
        self.learner.close()
        self.keeper.close()

    @property
    def _recognises(self) -> bool:
        return self.settings.residents_source == "face" and self.roster.gallery.has_templates

    def _follow(
        self, seen: Sighting, everyone: Sequence[Sighting], view: View, split: Split, waits: bool
    ) -> Track:
        track = self.tracks.get(seen.id) or self.tracks.setdefault(seen.id, Track(seen, self.now))
        change = track.continuity.watch(seen, everyone, view.image, self.now)
        if change is not Continuation.CUT:
            track = self._continue(track, seen, change)
            # After a jolt, this very frame could show a wrong name, or someone who has opted out.
            is_urgent = change is Continuation.JOLT and (track.owner != HOME or self.why_withheld)
            self._identify(track, view, waits or bool(is_urgent))
            if not track.identity.is_someone_else:
                return track
        self.end([track])
        newcomer = Track(split(seen), self.now)
        newcomer.continuity = track.continuity  # which already has the new face
        self.tracks[newcomer.id] = newcomer
        self._identify(newcomer, view, waits)
        return newcomer

    def _continue(self, track: Track, seen: Sighting, change: Continuation) -> Track:
        track.seen, track.seen_at = seen, self.now
        track.is_hidden = change is Continuation.HIDDEN
        if change is Continuation.JOLT:
            track.identity.doubt()
        # Someone who has opted out stays out, though it may be another by now.
        elif change is Continuation.DOUBT and track.standing is not Standing.OPTED_OUT:
            self.learner.close_episode(track)
            self.tracks[seen.id] = track.successor(self.now)
        return self.tracks[seen.id]

    def _identify(self, track: Track, view: View, waits: bool) -> None:
        identity, gallery = track.identity, self.roster.gallery
        if not (face := track.seen.face):
            return
        if self.settings.residents_source == "ros4hri":
            identity.take_label(name_or_none(view.reports.names.get(track.id, "")), gallery)
            return
        looks = self._recognises or (identity.looks_to_enrol and self.recogniser.is_available)
        keeps_chips = self.stores and track.standing is not Standing.OPTED_OUT
        enrolled = [identity.weigh_look(gallery, wait=False)]
        identity.see(face, self.now, self.recogniser if looks else None, keeps_chips)
        enrolled.append(identity.weigh_look(gallery, waits))
        for look in filter(None, enrolled if self.stores else ()):
            resident = gallery.by_id[identity.resident or ""]
            if (look.chip.frontal or resident.excluded) and resident.is_new_view(look.embedding):
                add = partial(
                    changes.add_views, resident_id=resident.id, views=look.embedding[None]
                )
                self.keeper.submit(partial(self.keeper.change, add))

    def _admit(self, track: Track, named: set[str]) -> None:
        gallery, identity = self.roster.gallery, track.identity
        standing = standing_of(identity, gallery, self.settings)
        is_unsure = identity.resident in named or (track.is_hidden and self.why_withheld)
        if is_unsure and standing.is_read:
            standing = standing_of(None, gallery, self.settings)
        track.standing = Standing.UNRECOGNISED if self.keeper.failure else standing
        owner = identity.resident if standing is Standing.RESIDENT and identity.resident else HOME
        if owner != HOME:
            named.add(owner)
            self._name(track, owner)
        elif standing is Standing.OPTED_OUT:
            track.readings = []
            self.learner.memory.drop(lambda episode: episode.track is track.token)
        elif standing.is_read and track.owner != HOME:
            self.learner.close_episode(track)
            track.owner, track.estimator.mood = HOME, MoodMeter(self.now)
        name = gallery.by_id[owner].name if owner != HOME else identity.label
        if name != track.seen.name:
            track.seen = replace(track.seen, name=name)

    def _name(self, track: Track, owner: str) -> None:
        """Give the track's earlier readings to this resident, and continue the resident's mood."""
        if track.owner != owner:
            track.owner = owner
            self.learner.memory.give(track.token, owner)
            track.estimator.mood = self.moods.setdefault(owner, track.estimator.mood)

    def _drop_what_was_seen(self, owners: Container[str]) -> None:
        self.learner.memory.drop(lambda episode: episode.owner in owners)
        for track in self.tracks.values():
            if track.owner in owners:
                track.readings = []


def _claim_to_name(track: Track) -> tuple[bool, bool, float]:
    face = track.seen.face
    return bool(face and face.is_picture), not (face and face.in_sight), track.identity.distance
