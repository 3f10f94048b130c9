"""Following each face: by the mesh a few times a second, and by template matching in between."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from affect_node.vision.detector import same_face
from affect_node.vision.examiner import REORIENT_SECONDS, SMALLEST_FOR_MESH, MeshedFace
from affect_node.vision.eyelids import Eyelids
from affect_node.vision.finder import FaceFinder
from affect_node.vision.history import FaceHistory
from affect_node.vision.patch import Patch
from affect_node.vision.square import Square
from affect_node.vision.tracker import FacePath, Tracker

GRACE_SECONDS = 0.4  # how long a face counts as there after it was last seen
# Between meshes of one face.
_FOCUS_SECONDS, _OTHERS_SECONDS, _UNREADABLE_SECONDS, _LOW_PRIORITY_SECONDS = (
    0.095,
    0.15,
    0.19,
    0.32,
)
_RETRY_SECONDS = 0.09  # between looks for a face that has just gone
_AWAITED_SECONDS = 0.33  # and for one that may show again, or on a body
_WORTH_EXAMINING = 0.7  # a glance's score
_SMALLEST_HEAD = 0.8  # of `min_size`


@dataclass
class _Followed:
    history: FaceHistory
    patch: Patch | None = None
    looked_at: float = -math.inf
    reoriented_at: float = -math.inf


class FaceFollower:
    def __init__(self, finder: FaceFinder, eyelids: Eyelids, names: Iterator[str]) -> None:
        self.finder, self.tracker, self._eyelids = finder, Tracker(names), eyelids
        self.reset()

    def reset(self) -> None:
        self.finder.restart()
        self.finder.upright.reset()
        self.tracker.tracks.clear()
        self._followed: dict[str, _Followed] = {}
        self._time, self._stalled = -math.inf, False

    def interrupt(self) -> None:
        self.finder.restart()
        self._stalled = True

    def history(self, name: str) -> FaceHistory:
        return self._followed[name].history

    def start_anew(self, name: str) -> str:
        """Follow whoever has this id now under a new one, with nothing known of them."""
        self._followed.pop(name, None)
        return self.tracker.rename(name)

    def update(
        self, image: np.ndarray | None, now: float, focus: str | None = None, hurried: bool = False
    ) -> None:
        """Afterwards, a track whose face shows has `face_seen_at` equal to `now`."""
        if self._stalled:
            self._resume(now)
        self.tracker.end_stale(now)
        self._followed = {
            name: self._followed.get(name) or _Followed(FaceHistory(self._eyelids, now))
            for name in self.tracker.tracks
        }
        if image is not None:
            self._track(image, self._due(now, focus, hurried), now, hurried)
        self._time = now

    def _resume(self, now: float) -> None:
        self.tracker.resume(self._time, now)
        self._stalled = False
        for one in self._followed.values():
            one.patch, one.looked_at = None, now  # the whole frame is about to be searched

    def _due(self, now: float, focus: str | None, hurried: bool) -> list[str]:
        """Who gets a mesh in this frame: the most overdue, spread evenly over the frames."""
        overdue, share = {}, 0.0
        for name, one in self._followed.items():
            interval = _OTHERS_SECONDS
            if name == focus or len(self._followed) == 1:
                interval = _FOCUS_SECONDS
            if not one.history.cues:
                interval = _UNREADABLE_SECONDS
            if one.history.is_picture or (hurried and name != focus):
                interval = _LOW_PRIORITY_SECONDS
            share += (now - self._time) / interval
            if one.patch and now - one.looked_at > interval:
                overdue[name] = math.inf if name == focus else (now - one.looked_at) / interval
        turns = math.ceil(min(share, len(overdue)))
        return sorted(overdue, key=overdue.__getitem__, reverse=True)[:turns]

    def _track(self, image: np.ndarray, due: list[str], now: float, hurried: bool) -> None:
        tracks = self.tracker.tracks
        places = {
            name: face
            for name, one in self._followed.items()
            if one.patch and (face := one.patch.find(image, tracks[name].expected(now)))
        }
        # Where two faces coincide, pixels cannot say which is which.
        certain = {
            name
            for name, face in places.items()
            if face.lies_in(image) and sum(same_face(face, one) for one in places.values()) == 1
        }
        followed = {name: places[name] for name in places if name in certain and name not in due}
        known, unnamed = list(followed.values()), []
        for name in [name for name in tracks if name not in followed]:
            meshed = self._look_for(image, tracks[name], places.get(name), known, now)
            if not meshed or not self.finder.admits(image, meshed.face, known, name not in places):
                continue
            known.append(meshed.face)
            if name in certain and same_face(meshed.face, places[name]):
                followed[name] = meshed.face
                self._record(image, name, meshed, now)
            else:
                unnamed.append(meshed)
        unnamed += self.finder.newcomers(image, known, now, hurried)
        faces = [meshed.face for meshed in unnamed]
        names = self.tracker.update(image, followed, faces, self.finder.view_moved_at, now)
        for meshed in unnamed:
            if meshed.face in names:
                self._record(image, names[meshed.face], meshed, now)
        if due or unnamed:
            self.finder.upright.update(self._meshed_faces(now), now)

    def _look_for(
        self,
        image: np.ndarray,
        track: FacePath,
        place: Square | None,
        known: list[Square],
        now: float,
    ) -> MeshedFace | None:
        one, examiner = self._followed[track.id], self.finder.examiner
        guess, waited = place or track.expected(now), now - one.looked_at
        was_followed, one.patch = one.patch is not None, None
        if was_followed or (now - track.face_seen_at <= GRACE_SECONDS and waited > _RETRY_SECONDS):
            one.looked_at = now
            meshed = examiner.refit(image, guess, by_mesh=was_followed and bool(one.history.cues))
            if (
                meshed
                and guess.side >= SMALLEST_FOR_MESH
                and now - one.reoriented_at > REORIENT_SECONDS
            ):
                meshed, one.reoriented_at = (
                    examiner.reoriented(image, meshed.face, meshed) or meshed,
                    now,
                )
            return meshed
        readable = guess.side >= _SMALLEST_HEAD * self.finder.min_size
        if waited > _AWAITED_SECONDS and readable and self.finder.admits(image, guess, known):
            one.looked_at = now
            candidate = examiner.detector.glance(image, guess)
            if candidate.score >= _WORTH_EXAMINING:
                return examiner.newcomer(image, candidate, known)
        return None

    def _record(self, image: np.ndarray, name: str, meshed: MeshedFace, now: float) -> None:
        one = self._followed.get(name) or _Followed(FaceHistory(self._eyelids, now))
        one.history.read(image, meshed, self.finder.upright.angle, now)
        one.patch, one.looked_at = Patch(image, meshed.face), now
        self._followed[name] = one

    def _meshed_faces(self, now: float) -> Iterator[Square]:
        """Only a mesh that fits shows which way up a face is."""
        for name, track in self.tracker.tracks.items():
            if now - track.face_seen_at <= GRACE_SECONDS and self.history(name).cues:
                yield track.face
