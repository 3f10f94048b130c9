"""Recognises one track from repeated checks ("looks") of its face. If unsure, it gives no name."""

import math
from collections import deque
from concurrent.futures import Future

import numpy as np

from affect_node.residents.chip import Chip
from affect_node.residents.distance import ALIKE, UNLIKE, distance
from affect_node.residents.gallery import Gallery
from affect_node.residents.recogniser import Look, Recogniser
from affect_node.scene.faces import TrackedFace
from affect_node.vision.cues import Cues

_LOOKS_AVERAGED, _LOOKS_TO_ENROL = 3, 10
_STILL_THE_SAME = 0.97  # how far a look may be from the track's earlier ones, or its template
_LOOKS_TO_DISOWN, _LOOKS_TO_LIFT_AN_OPT_OUT = 2, 3
_SOONEST_SECONDS, _LATEST_SECONDS = 0.1, 2.0  # between looks, which doubles while nothing happens
_CHIP_SECONDS, _CHIPS_KEPT = 0.5, 4
_CLEAR_IF_PLAIN, _CLEAR_OTHERWISE = 0.97, 1.12  # how far from every opt-out a stranger must be


class Identity:
    def __init__(self) -> None:
        self.resident: str | None = None  # their id
        self.label: str | None = None  # what a person manager calls them
        self.distance = 0.0  # from the template, when they were recognised
        self.is_cleared = False  # clear looks have matched no opt-out
        self.is_someone_else = False  # the track has passed to another person, and must end
        self.looks_to_enrol = 0  # how many more frontal ones may go into the template
        self.chips: deque[Chip] = deque(maxlen=_CHIPS_KEPT)  # in case they are to be remembered
        self._looks: deque[Look] = deque(maxlen=_LOOKS_AVERAGED)
        self._pending: Future[Look] | None = None
        self._cues: Cues | None = None
        self._looked_at = self._kept_at = -math.inf
        self._interval, self._unlike_looks, self._is_doubted = 0.0, 0, False

    def become(self, resident: str) -> None:
        """Take this resident as the track's identity, because the owner said so."""
        self.resident, self.distance = resident, 0.0
        self.looks_to_enrol, self._interval = _LOOKS_TO_ENROL, 0.0

    def doubt(self) -> None:
        """The picture changed suddenly, so check the face at once, with a stricter threshold."""
        self._pending, self._interval, self._is_doubted = None, 0.0, True

    def take_label(self, label: str | None, gallery: Gallery) -> None:
        """Take a person manager's name for this face. An opt-out holds even if that changes."""
        known = gallery.by_id.get(self.resident or "")
        if not (known and known.excluded):
            self.is_someone_else = bool(self.label and label and label != self.label)
            resident = gallery.get(label or "")
            self.label, self.resident = label, resident.id if resident else None

    def see(
        self, face: TrackedFace, now: float, recogniser: Recogniser | None, keeps_chips: bool
    ) -> None:
        """Keep a chip, and start a look, if either is due. Only a new mesh is worth one."""
        if face.cues is self._cues:
            return
        self._cues = face.cues
        looks = recogniser and not self._pending and now - self._looked_at >= self._interval
        keeps = keeps_chips and now - self._kept_at >= _CHIP_SECONDS
        if not ((looks or keeps) and (chip := Chip.of(face))):
            return
        if keeps and (chip.frontal or not any(one.frontal for one in self.chips)):
            self.chips.append(chip)
            self._kept_at = now
        if looks and recogniser:
            self._pending, self._looked_at = recogniser.start(chip), now

    def weigh_look(self, gallery: Gallery, wait: bool) -> Look | None:
        """Take in the look that has finished, if any. Returns it if it is to be enrolled."""
        if not (self._pending and (wait or self._pending.done())):
            return None
        look, self._pending = self._pending.result(), None
        is_unlike = self._check_continuity(look, gallery)
        # A face that gave nothing to go on may turn to the camera at any moment.
        is_settled = (self.resident or look.chip.is_plain) and not self.looks_to_enrol
        latest = 0 if is_unlike else _LATEST_SECONDS if is_settled else _CHIP_SECONDS
        self._interval = min(max(2 * self._interval, _SOONEST_SECONDS), latest)
        if is_unlike:
            self.is_cleared = False
            return None
        self._looks.append(look)
        if not self.resident:
            self._judge(gallery)
        elif self.looks_to_enrol and not self.is_someone_else:
            self.looks_to_enrol -= look.chip.frontal
            return look
        return None

    def reconsider(self, gallery: Gallery) -> None:
        """Match an unnamed track again, after the list of residents has changed."""
        if not self.resident:
            self.is_cleared, self._interval = False, 0.0
            if self._looks:
                self._judge(gallery)

    def _judge(self, gallery: Gallery) -> None:
        look, mean = self._looks[-1], np.mean([one.embedding for one in self._looks], axis=0)
        if resident := gallery.match(mean):
            self.resident, self.distance = resident.id, resident.distance_to(mean)
            self._interval = _LATEST_SECONDS / 2
            return
        away = min(map(gallery.from_opt_outs, (look.embedding, mean)))
        if self.is_cleared:
            self.is_cleared = away > ALIKE
        elif look.is_clear:
            self.is_cleared = away > (_CLEAR_IF_PLAIN if look.chip.is_plain else _CLEAR_OTHERWISE)

    def _check_continuity(self, look: Look, gallery: Gallery) -> bool:
        """Whether the look is evidence that somebody else has taken this track over."""
        resident = gallery.by_id.get(self.resident or "")
        earlier = [float(distance(one.embedding, look.embedding)) for one in self._looks]
        own = min([resident.distance_to(look.embedding) if resident else math.inf, *earlier])
        if own == math.inf:
            return False
        if resident and resident.excluded:  # a hand or a grimace must not lift an opt-out
            limit, needed = UNLIKE, _LOOKS_TO_LIFT_AN_OPT_OUT
        else:
            limit, needed = (ALIKE, 1) if self._is_doubted else (_STILL_THE_SAME, _LOOKS_TO_DISOWN)
            rival = gallery.nearest(look.embedding, min(own, ALIKE))
            if resident and rival and rival is not resident:
                self.is_someone_else = rival.excluded or rival is gallery.match(look.embedding)
        # A turned or small face is unlike any other, so it says nothing either way.
        if not (look.is_clear and look.chip.is_plain):
            return False
        self._unlike_looks = self._unlike_looks + 1 if own > limit else 0
        self.is_someone_else |= self._unlike_looks >= needed
        self._is_doubted = False
        return own > limit
