"""Who one track is, by the looks at its face so far. A wrong name is worse than none."""

import math
from collections import deque

import numpy as np

from affect_node.residents.gallery import ALIKE, UNLIKE, Gallery, distance

_LOOKS_AVERAGED = 3
# How far a named face may be from its template, or from the look that named it.
_UNDISTURBED, _AFTER_A_CUT, _AFTER_A_GAP = 0.97, ALIKE, 0.80
# How far from every opt-out a face must be to be published, and how near to be withheld again.
_CLEAR_IF_PLAIN, _CLEAR_OTHERWISE, _SUSPECT = 0.97, 1.12, ALIKE
_LOOKS_TO_LIFT_AN_OPT_OUT = 3


class Identity:
    def __init__(self, cleared: bool) -> None:
        self.name: str | None = None  # whose track it was when last looked at
        self.cleared = cleared  # known to be nobody who has opted out
        self.is_presumed = False  # to be still the one named: enough to read by, not to publish
        self.distance = math.inf
        self._tolerance = _UNDISTURBED
        self._looks: deque[np.ndarray] = deque(maxlen=_LOOKS_AVERAGED)
        self._anchor: np.ndarray | None = None
        self._unlike_looks = 0

    @property
    def in_doubt(self) -> bool:
        return self._tolerance == _AFTER_A_GAP

    @property
    def sure_name(self) -> str | None:
        return None if self.in_doubt or self.is_presumed else self.name

    @property
    def was_cut(self) -> bool:
        return self._tolerance == _AFTER_A_CUT

    def note_cut(self) -> None:
        """The face changed at a stroke, as when two tracks swap."""
        self._tolerance = min(self._tolerance, _AFTER_A_CUT)

    def note_gap(self) -> None:
        """Anyone may have taken this place meanwhile, so nothing holds until the next look."""
        self._tolerance = _AFTER_A_GAP

    def become(self, name: str | None, anchor: np.ndarray | None = None) -> None:
        self.name, self._anchor, self._tolerance = name, anchor, _UNDISTURBED
        self.distance, self._unlike_looks, self.is_presumed = 0.0, 0, False
        self._looks.clear()

    def consider(self, look: np.ndarray, is_plain: bool, gallery: Gallery) -> None:
        if self.name and self._keeps_name(self.name, look, is_plain, gallery):
            return
        is_continued = self._looks and distance(self._looks[-1], look) <= self._tolerance
        if self.name or not is_continued:
            self.become(None)
            self.cleared = False
        self._tolerance = _UNDISTURBED
        self._looks.append(look)
        mean = np.mean(self._looks, axis=0)
        if name := gallery.match(mean):
            self.become(name, look)
            self.cleared, self.distance = True, gallery.distances(mean)[name]
        else:
            clear = _SUSPECT if self.cleared else _CLEAR_IF_PLAIN if is_plain else _CLEAR_OTHERWISE
            self.cleared = min(map(gallery.from_opt_outs, (look, mean))) > clear

    def _keeps_name(self, name: str, look: np.ndarray, is_plain: bool, gallery: Gallery) -> bool:
        if self._anchor is None and not self.in_doubt:  # named before the face was first seen
            self._anchor = look
        distances = gallery.distances(look)
        own = distances.get(name, math.inf)
        anchored = math.inf if self._anchor is None else float(distance(self._anchor, look))
        self.distance = min(own, anchored)
        if gallery.match(look) not in (name, None):
            return False
        if name in gallery.opt_outs:  # a hand or a grimace must not lift it
            if self.distance <= UNLIKE:
                self._unlike_looks = 0
            elif is_plain:
                self._unlike_looks += 1
            return self._unlike_looks < _LOOKS_TO_LIFT_AN_OPT_OUT
        nearest_opt_out = gallery.from_opt_outs(look)
        if self.distance <= min(self._tolerance, nearest_opt_out):
            self._tolerance, self.is_presumed = _UNDISTURBED, False
            return True
        # A quick turn looks like a cut, and unlike any template. The next plain look settles it.
        may_have_turned = self.was_cut and not is_plain
        self.is_presumed = may_have_turned and self.distance <= min(_UNDISTURBED, nearest_opt_out)
        return self.is_presumed
