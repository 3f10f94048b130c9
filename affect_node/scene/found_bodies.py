"""The bodies in the image: one below each face, and those whose faces cannot be read."""

import math
from collections.abc import Iterator, KeysView, Mapping
from dataclasses import replace

import numpy as np

from affect_node.scene.body import TrackedBody
from affect_node.scene.followed_body import FURTHEST_HEAD, FollowedBody
from affect_node.scene.view import View
from affect_node.vision.blazepose import BlazePose, stance
from affect_node.vision.body_detector import BodyDetection
from affect_node.vision.body_search import BodySearch
from affect_node.vision.outline import Outline
from affect_node.vision.square import Square

MAX_BODIES = 16  # followed at once; a still gives every face its body
_POSES_A_SECOND, _IN_A_HURRY = 25.0, 12.0  # for everyone together: a quarter of a core
_FOCUS_LEAD_SECONDS = 0.05
_SEARCH_SECONDS = 0.05  # of the stream, for each search that one frame may run
_SAME_PERSON = 4.0  # sides of the face, between where someone was lost and found


class FoundBodies:
    def __init__(self, pose: BlazePose, search: BodySearch, names: Iterator[str]) -> None:
        self._pose, self._search, self._names = pose, search, names
        self.reset()

    @property
    def ids(self) -> KeysView[str]:
        """Of those who are followed, or were lost a moment ago."""
        return self._followed.keys()

    def reset(self) -> None:
        self._followed: dict[str, FollowedBody] = {}
        self._pose_budget = self._upright = self._time = 0.0
        self.interrupt()

    def interrupt(self) -> None:
        """The next frame is searched in full, and those who are still there keep their ids."""
        self._search.reset()
        self._follows_on = False

    def drop(self, name: str) -> None:
        self._followed.pop(name, None)

    def update(
        self, view: View, faces: Mapping[str, Square], upright: float, now: float
    ) -> dict[str, TrackedBody]:
        """The bodies in sight, by their person's id. `upright` is an upright person's angle."""
        if view.image is None:
            self.reset()
            return {}
        self._follow(
            {name: replace(it, angle=stance(it.angle, upright)) for name, it in faces.items()}, now
        )
        present, self._upright = self._present(self._time), upright
        elapsed = now - self._time if self._follows_on else math.inf
        for one in present.values():
            if self._follows_on:
                one.update(view.image, now)
            else:
                one.interrupt(now)
        turns = self._due(present, view, elapsed, now) if self._follows_on else present
        self._time, self._follows_on = now, True
        for name in turns:
            self._estimate_pose(view.image, name, present[name], now)
        self._drop_lost(present, now)
        self._find_faceless(view.image, elapsed, now)
        return {name: one.body for name, one in self._followed.items() if one.is_in_sight(now)}

    def _follow(self, faces: Mapping[str, Square], now: float) -> None:
        for name in sorted(faces.keys() - self._followed, key=lambda name: -faces[name].side):
            if not self._follows_on or len(self._followed) < MAX_BODIES:
                self._followed[name] = FollowedBody(faces[name], now)
        for name, one in self._followed.items():
            one.show_face(faces.get(name), now)
        self._faces = faces

    def _present(self, now: float) -> dict[str, FollowedBody]:
        followed = self._followed.items()
        return {name: one for name, one in followed if one.has_face or one.is_in_sight(now)}

    def _due(
        self, present: Mapping[str, FollowedBody], view: View, elapsed: float, now: float
    ) -> list[str]:
        """Poses are slow, so they are spread over the frames, the longest overdue first."""
        due = [name for name, one in present.items() if one.due_at <= now + 1e-6]
        due.sort(key=lambda name: present[name].due_at - _FOCUS_LEAD_SECONDS * (name == view.focus))
        rate = _IN_A_HURRY if view.hurried else _POSES_A_SECOND
        turns, self._pose_budget = divmod(self._pose_budget + rate * elapsed, 1)
        return due[: int(turns)]

    def _estimate_pose(self, image: np.ndarray, name: str, one: FollowedBody, now: float) -> None:
        heads = {other: it.body.head for other, it in self._present(now).items()} | {**self._faces}
        others = [head for other, head in heads.items() if other != name]
        pose = self._pose.estimate(image, one.region, one.body.head, others)
        one.take_pose(pose, name, self._upright, now)
        one.take_snapshot(image, now)

    def _drop_lost(self, present: Mapping[str, FollowedBody], now: float) -> None:
        """Drop the timed out. Of two on one spot, keep the one with a face, or the older."""
        heads = list(self._faces.values())
        for name, one in list(self._followed.items()):
            if one.has_face:
                continue
            is_taken = any(one.body.head.separation(head) < FURTHEST_HEAD for head in heads)
            if one.is_over(now) or (is_taken and one.is_in_sight(now)):
                del self._followed[name]
            elif one.is_in_sight(now):
                heads.append(one.body.head)
            if name in present and one.is_missed:
                self._search.look_again(one.outline)

    def _find_faceless(self, image: np.ndarray, elapsed: float, now: float) -> None:
        self._search.update(image, self._outlines(now), self._upright, now)
        for _ in range(max(int(min(elapsed / _SEARCH_SECONDS, MAX_BODIES)), 1)):
            if not self._search.is_due(now) or len(self._present(now)) >= MAX_BODIES:
                return
            found = self._search.search(image, self._outlines(now), now)
            if not (found and self._confirm(image, found, now)):
                self._search.give_up(now)

    def _outlines(self, now: float) -> list[Outline]:
        return [one.outline for one in self._present(now).values()]

    def _confirm(self, image: np.ndarray, found: BodyDetection, now: float) -> bool:
        """Require a pose twice, since the first, framed by the detector, is often false."""
        present = self._present(now)
        lost = {
            name: one.body.head.separation(found.head)
            for name, one in self._followed.items()
            if name not in present
        }
        nearest = min(lost, key=lost.__getitem__, default=None)
        name = nearest if nearest and lost[nearest] < _SAME_PERSON else next(self._names)
        one = FollowedBody(found.head, now, found.region)
        for _ in range(2):
            self._estimate_pose(image, name, one, now)
            if not one.is_convincing:
                return False
        heads = (*self._faces.values(), *(other.body.head for other in present.values()))
        if any(one.body.head.separation(head) < FURTHEST_HEAD for head in heads):
            return False
        self._followed[name] = one
        return True
