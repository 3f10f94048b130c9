"""Whether an id still shows the same person, by how the picture of their head changes."""

import math
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from affect_node.scene.sighting import Sighting
from affect_node.vision.square import Square

GAP_SECONDS = 0.9  # unseen for longer, anyone may have taken their place
_CELLS, _REACH, _SIDES = 32, 3, 1.5  # of a picture; by which a part may move; of the face in it
# A change is 1 less a correlation. Talking gives up to 0.2, a cut to a look-alike from 0.25, and
# one to a profile from 0.6. Quick movement and noise give more, so the recent changes count too.
_JOLT, _LEAST_JUMP, _JUMP_IN_NEW_LIGHT = 0.1, 0.22, 0.55
_FIRST_USUAL, _USUAL_SECONDS = 0.15, 0.7
_LEAST_DETAIL, _STILL_LEVELS = 0.15, 2.5  # of 255

_Cut = Callable[[Square, int], np.ndarray]


class Continuation(Enum):
    NONE = auto()
    JOLT = auto()  # probably the same person, but worth a look
    HIDDEN = auto()  # something else is where the head was; the next frames will tell
    DOUBT = auto()  # they look different, after a gap or behind someone
    CUT = auto()  # another face is there at a stroke


class _Head(NamedTuple):
    place: Square
    detail: np.ndarray  # high-pass filtered, with a rim of _REACH
    light: float
    chest: np.ndarray
    has_mesh: bool


class Continuity:
    def __init__(self) -> None:
        self._last: _Head | None = None
        self._showed_face = False
        self._time, self._usual = -math.inf, _FIRST_USUAL
        self._step = 0.0  # how far the head last moved, in its own sides

    def watch(
        self, seen: Sighting, everyone: Sequence[Sighting], image: np.ndarray | None, now: float
    ) -> Continuation:
        face, (x, y, width, height) = seen.face, seen.box
        cut = (face and face.cut) or (None if image is None else partial(_cut, image))
        if not (cut and width and height) or now == self._time:
            return Continuation.NONE  # with no pixels, another detector's id is believed
        shows_face, is_gap = bool(face and face.in_sight), now - self._time > GAP_SECONDS
        place = face.place if face and face.place and shows_face else None
        place = place or Square.around(x, y, x + width, y + height)
        picture = _Head(place, *_detail(cut, place), _chest(cut, place), bool(face and face.cues))
        if cv2.meanStdDev(picture.detail)[1].item() < _LEAST_DETAIL:
            return Continuation.HIDDEN if is_gap else Continuation.NONE
        verdict = Continuation.NONE
        if last := self._last:
            change, usual = _change(last, picture, cut), self._usual
            is_new_light = not 0.5 < picture.light / last.light < 2
            # Behind a moving head, the background changes too.
            least = _JUMP_IN_NEW_LIGHT if is_new_light else _LEAST_JUMP + self._step
            if change <= max(least, min(1.7 * usual, usual + 0.25)):
                verdict = (
                    Continuation.JOLT
                    if is_gap or change > max(_JOLT, 2 * usual)
                    else Continuation.NONE
                )
                kept = math.exp(-min(now - self._time, 0.2) / _USUAL_SECONDS)
                self._usual = max(change, kept * usual)
            elif is_gap or shows_face:
                # The tracker knows the look of someone who comes back, or out from behind another.
                is_explained = (
                    is_gap
                    or _is_crowded(seen, everyone)
                    or not self._showed_face
                    or _only_turned(last, picture, cut)
                )
                verdict = Continuation.DOUBT if is_explained else Continuation.CUT
                self._usual = (usual + change) / 2
            else:
                return Continuation.HIDDEN
            step = place.separation(last.place) * (verdict is not Continuation.CUT)
            self._step = min(step, _LEAST_JUMP)
        self._last, self._time = picture, now
        self._showed_face = shows_face or (self._showed_face and bool(face))
        return verdict


def _is_crowded(seen: Sighting, everyone: Sequence[Sighting]) -> bool:
    x, y, side, _ = seen.box
    others = (one.box for one in everyone if one is not seen)
    return any(math.hypot(box[0] - x, box[1] - y) < _SIDES * max(side, box[2]) for box in others)


def _only_turned(last: _Head, picture: _Head, cut: _Cut) -> bool:
    """The face has come or gone, above a chest that is just as it was."""
    moved = cv2.norm(last.chest, _chest(cut, last.place), cv2.NORM_L1) / last.chest.size
    return last.has_mesh != picture.has_mesh and moved < _STILL_LEVELS


def _cut(image: np.ndarray, region: Square, size: int) -> np.ndarray:
    return region.cut(image, size, cv2.BORDER_REPLICATE, fineness=2)


def _chest(cut: _Cut, place: Square) -> np.ndarray:
    return cut(place.lowered(1.4).scaled(1.4), 8)


def _detail(cut: _Cut, place: Square) -> tuple[np.ndarray, float]:
    size = _CELLS + 2 * _REACH
    pixels = cut(place.scaled(_SIDES * size / _CELLS), size)
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY).astype(np.float32)
    return grey - cv2.blur(grey, (7, 7)), cv2.mean(grey)[0] + 1


def _change(last: _Head, picture: _Head, cut: _Cut) -> float:
    old, new = (one.detail[_REACH:-_REACH, _REACH:-_REACH] for one in (last, picture))
    change = 1 - float(np.vdot(old, new)) / (cv2.norm(old) * cv2.norm(new))
    if change > _JOLT:
        change = _change_of_parts(old, picture.detail)
    # The box may have jumped while the picture did not, or lag behind someone who comes nearer.
    others = [last.place] if picture.place.separation(last.place) < 1 else []
    others += [picture.place.scaled(factor) for factor in (0.75, 0.87, 1.15, 1.33)]
    for place in others:
        if change > _LEAST_JUMP:
            change = min(change, _change_of_parts(old, _detail(cut, place)[0]))
    return change


def _change_of_parts(old: np.ndarray, new: np.ndarray) -> float:
    """A hand or a smile changes a part of the picture, and a cut all of it. So each quarter is
    aligned by itself, and the better half of them counts."""
    half, changes = _CELLS // 2, []
    for top, left in ((0, 0), (0, half), (half, 0), (half, half)):
        around = new[top : top + half + 2 * _REACH, left : left + half + 2 * _REACH]
        quarter = old[top : top + half, left : left + half]
        changes.append(1 - float(cv2.matchTemplate(around, quarter, cv2.TM_CCOEFF_NORMED).max()))
    return sorted(changes)[1]
