"""Which face is whose, from place, motion and a thumbnail. Nobody is recognised."""

import math
import random
import string
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from affect_node.support.pairing import pair_up
from affect_node.vision.appearance import AppearanceModel, Thumbnail
from affect_node.vision.square import Square

_PATIENCE_SECONDS = 2.5  # how long an id waits for someone who may have left
_LONGEST_HIDDEN_SECONDS = 10.0  # and for someone who seems hidden, or whom the camera has left
_LONGEST_STALL_SECONDS = 120.0
_COASTING_SECONDS = 0.8  # for which place and motion alone say who someone is
_VELOCITY_SECONDS = 0.2
_CHECK_SECONDS = 0.19  # between looks at whether someone is hidden
_THUMBNAIL_SECONDS = 0.3  # between updates of how someone looks
_SAME_LOOK = 0.84  # likeness, which about 1 in 100 strangers reach
_WORST_MISMATCH = 6.0


@dataclass
class FacePath:
    id: str
    face: Square
    seen_at: float  # the face or, failing that, the body
    face_seen_at: float = -math.inf
    hidden_at: float = -math.inf  # when there was last a reason to think them only hidden
    behind_at: float = -math.inf  # and that reason was another face
    thumbnail_at: float = -math.inf
    checked_at: float = -math.inf
    out_of_view: bool = False  # past the image's edge, or the camera has turned away
    unbroken: bool = True  # they have been seen or hidden all along
    appearance: AppearanceModel | None = None
    velocity: complex = 0  # pixels a second, as x + iy

    def expected(self, now: float) -> Square:
        shift = self.velocity * min(now - self.seen_at, _COASTING_SECONDS)
        return self.face.moved((shift.real, shift.imag))

    def move_to(self, face: Square, now: float) -> None:
        if not self.unbroken:
            self.velocity = 0
        elif elapsed := now - self.seen_at:
            latest = complex(face.x - self.face.x, face.y - self.face.y) / elapsed
            self.velocity += (latest - self.velocity) * (1 - math.exp(-elapsed / _VELOCITY_SECONDS))
        self.face, self.seen_at, self.unbroken, self.out_of_view = face, now, True, False

    def add_thumbnail(self, thumbnail: Thumbnail, now: float) -> None:
        self.appearance = self.appearance or AppearanceModel(thumbnail)
        self.appearance.add(thumbnail)
        self.face_seen_at = self.thumbnail_at = now

    def is_over(self, now: float) -> bool:
        patience_ran_out = now - max(self.seen_at, self.hidden_at) >= _PATIENCE_SECONDS
        gone = patience_ran_out and not self.out_of_view
        return gone or now - self.seen_at >= _LONGEST_HIDDEN_SECONDS

    def mismatch(self, face: Square, thumbnail: Thumbnail, now: float) -> float:
        unseen = min(now - self.seen_at, _COASTING_SECONDS)
        # Someone who went out of sight may have walked on, or stopped there.
        distance = min(self.expected(now).separation(face), self.face.separation(face) + 0.3)
        growth = abs(math.log(face.side / self.face.side))
        if not self.appearance:
            return distance + growth + 1 if distance + growth < 1.5 else math.inf
        change = self.appearance.latest.head_change(thumbnail)
        if self.unbroken and distance + growth < self._reach(thumbnail, now):
            # Where two faces coincide, colours and having just been seen tell which is in front.
            return distance + growth + 2 * change + unseen / 2
        likeness = self.appearance.likeness(thumbnail)
        if likeness < _SAME_LOOK or growth > math.log(2) or self._has_body_elsewhere(now):
            return math.inf
        return 1 + 10 * (1 - likeness) + min(distance, 5) / 10

    def check(
        self, image: np.ndarray, faces: Sequence[Square], view_moved_at: float, now: float
    ) -> None:
        """Look for the reason why the face does not show."""
        if now - self.checked_at < _CHECK_SECONDS or not self.appearance:
            return
        self.checked_at, expected = now, self.expected(now)
        if view_moved_at >= self.seen_at - _CHECK_SECONDS or not expected.lies_in(image, 0.5):
            self.out_of_view = True
        if any(expected.separation(face) < 1.5 for face in faces):
            self.hidden_at = self.behind_at = now
        elif self._stays_put(Thumbnail(image, self.face)):
            self.hidden_at = now
        elif now - max(self.seen_at, self.hidden_at) > _COASTING_SECONDS:
            self.unbroken = False

    def _reach(self, thumbnail: Thumbnail, now: float) -> float:
        """The distance within which a face continues this track, whatever it looks like."""
        unseen = now - self.seen_at
        never_missed = self.checked_at < self.seen_at  # however slow the camera is
        if (unseen <= _COASTING_SECONDS or never_missed) and not self.out_of_view:
            return 1 + 3 * min(unseen, _COASTING_SECONDS)
        if now - self.behind_at <= _COASTING_SECONDS and not self.out_of_view:
            return 1 + 3 * _COASTING_SECONDS
        return 1 if unseen <= _COASTING_SECONDS / 2 or self._stays_put(thumbnail) else 0

    def _stays_put(self, thumbnail: Thumbnail) -> bool:
        """The chest is as it was or, in a close-up, half of the head."""
        if not self.appearance:
            return False
        chest = self.appearance.latest.chest_change(thumbnail)
        return self.appearance.latest.head_change(thumbnail) < 0.5 if chest is None else chest < 0.4

    def _has_body_elsewhere(self, now: float) -> bool:
        """Their body is in sight elsewhere."""
        return self.unbroken and self.face_seen_at < self.seen_at > now - _COASTING_SECONDS


class Tracker:
    def __init__(self, names: Iterator[str]) -> None:
        self.tracks: dict[str, FacePath] = {}
        self._names = names

    def update(
        self,
        image: np.ndarray,
        followed: Mapping[str, Square],
        faces: Sequence[Square],
        view_moved_at: float,
        now: float,
    ) -> dict[Square, str]:
        """Give each of `faces` the id of the track that it continues, or a new one.

        Those `followed` by their pixels have theirs already.
        """
        thumbnails = {face: Thumbnail(image, face) for face in faces}
        others = [track for name, track in self.tracks.items() if name not in followed]
        continued = dict(
            pair_up(
                list(faces),
                others,
                lambda face, track: track.mismatch(face, thumbnails[face], now),
                _WORST_MISMATCH,
            )
        )
        awaited = any(track.out_of_view for track in others)
        turning = now - view_moved_at < _COASTING_SECONDS / 2
        named = {}
        for face, thumbnail in thumbnails.items():
            if face not in continued and awaited and turning and not face.lies_in(image, 0.7):
                continue  # half a face matches nobody, so wait for the camera to show the rest
            track = self.place(continued[face].id if face in continued else self._name(), face, now)
            track.add_thumbnail(thumbnail, now)
            named[face] = track.id
        for name, face in followed.items():
            track = self.place(name, face, now)
            track.face_seen_at = now
            if now - track.thumbnail_at > _THUMBNAIL_SECONDS:
                track.add_thumbnail(Thumbnail(image, face), now)
        for track in others:
            if track.face_seen_at < now:
                track.check(image, [*followed.values(), *faces], view_moved_at, now)
        return named

    def place(self, name: str, head: Square, now: float) -> FacePath:
        track = self.tracks.get(name) or self.tracks.setdefault(name, FacePath(name, head, now))
        track.move_to(head, now)
        return track

    def rename(self, name: str) -> str:
        new = self._name()
        if old := self.tracks.pop(name, None):
            self.tracks[new] = FacePath(new, old.face, old.seen_at, old.face_seen_at)
        return new

    def resume(self, stalled_at: float, now: float) -> None:
        """After a gap in the frames, a face gets its id back only if its thumbnail matches."""
        stall = now - stalled_at
        self.tracks = {
            name: FacePath(
                name,
                track.face,
                track.seen_at + stall,
                out_of_view=track.out_of_view,
                unbroken=False,
                appearance=track.appearance,
            )
            for name, track in self.tracks.items()
            if track.appearance and stall <= _LONGEST_STALL_SECONDS
        }

    def end_stale(self, now: float) -> None:
        self.tracks = {name: one for name, one in self.tracks.items() if not one.is_over(now)}

    def _name(self) -> str:
        return next(name for name in self._names if name not in self.tracks)


def random_names(seed: int | None) -> Iterator[str]:
    """Ids as REP-155 wants them: transient, and starting with a letter."""
    generator = random.Random(seed)
    while True:
        yield "".join(generator.choices(string.ascii_lowercase, k=5))
