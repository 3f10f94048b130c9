"""One body in the image: where to look for it, how often, and when to drop it."""

import math
from dataclasses import replace

import numpy as np

from affect_node.record import Posture
from affect_node.scene.body import TrackedBody
from affect_node.vision.blazepose import Pose, outline_below, region_below, stance
from affect_node.vision.keypoints import as_keypoints, head_of, turned_upright
from affect_node.vision.outline import Change, Outline, Snapshot
from affect_node.vision.square import Square

FURTHEST_HEAD = 0.8  # from the face, in its sides; beyond that, the pose is someone else's
_FASTEST_HEAD, _FURTHEST_UNSEEN = 12.0, 3.0  # sides a second, and sides: where no face says

# Seconds between poses. A body stream restarts after a second, so it does no work on a still body.
_MOVING_PERIOD, _STILL_PERIOD = 1 / 10.5, 1.1
_COMPARE_SECONDS = 0.08
_MOVING_SECONDS = 1.0  # after the last movement
_GRACE_SECONDS = 0.35  # how long a body counts as there after a pose has failed
_PATIENCE_SECONDS = 2.5  # and how long its id waits

# BlazePose can track a coat for ever. So a body without a face times out after a few seconds, and
# each second of movement extends that.
_FIRST_TIMEOUT, _TIMEOUT_GAIN, _LONGEST_TIMEOUT = 5.0, 10.0, 30.0


class FollowedBody:
    def __init__(self, head: Square, now: float, region: Square | None = None) -> None:
        self.body = TrackedBody(head)
        self.outline = outline_below(head)
        self.has_face = False
        self.is_convincing = False  # whether the latest pose is enough for someone without a face
        self.due_at = self._moved_at = self._compared_at = now
        self._region = region  # where the last pose says to look
        self._missed_at = math.inf  # the first of the latest run of failed poses
        self._misses = 0
        self._expires_at = now + _FIRST_TIMEOUT
        self._snapshot: Snapshot | None = None
        self._snapshot_at = self._face_seen_at = -math.inf

    @property
    def region(self) -> Square:
        return self._region or region_below(self.body.head)

    @property
    def is_missed(self) -> bool:
        return math.isfinite(self._missed_at)

    def is_in_sight(self, now: float) -> bool:
        lately = now - self._missed_at <= _GRACE_SECONDS
        return bool(self.body.posture) and lately and now < self._expires_at

    def is_over(self, now: float) -> bool:
        gone_at = min(self._missed_at, self._expires_at) if self.body.posture else -math.inf
        return now - max(gone_at, self._face_seen_at) > _PATIENCE_SECONDS

    def show_face(self, face: Square | None, now: float) -> None:
        self.has_face = bool(face)
        if face:
            self.body.head, self._face_seen_at = face, now
            self._expires_at = now + _LONGEST_TIMEOUT

    def interrupt(self, now: float) -> None:
        """The next frame does not follow on, so it must show the body afresh."""
        self.due_at, self._snapshot = now, None
        self._missed_at = now - 2 * _GRACE_SECONDS
        self._expires_at = max(self._expires_at, now + _FIRST_TIMEOUT)

    def update(self, image: np.ndarray, now: float) -> None:
        """Bring the next pose forward if the pixels have moved."""
        elapsed = now - self._compared_at
        if self._snapshot and elapsed >= _COMPARE_SECONDS and not self._has_just_moved(now):
            self._compared_at, change = now, self._snapshot.change_in(image)
            if change:
                extended = self._expires_at + _TIMEOUT_GAIN * min(elapsed, _MOVING_SECONDS)
                self._expires_at = min(extended, now + _LONGEST_TIMEOUT)
            if change == Change.MOVED:
                self._moved_at, self._snapshot = now, None
                self.due_at = min(self.due_at, now + (self._misses > 1) * _GRACE_SECONDS)

    def take_pose(self, pose: Pose | None, name: str, upright: float, now: float) -> None:
        """Take the result of a pose estimate, and set the time of the next."""
        head = self._head_in(pose, upright, now) if pose else None
        if pose and head:
            keypoints = as_keypoints(pose.skeleton)
            posture = Posture(f"{name}_body", turned_upright(pose.skeleton, upright), keypoints)
            self.body.see(posture, head, now)
            self.outline = Outline(pose.skeleton.positions, head)
            self._region, self._missed_at, self._misses = pose.region, math.inf, 0
        else:
            self._missed_at, self._misses = min(self._missed_at, now), self._misses + 1
            if self.has_face:
                self._region, self.outline = None, outline_below(self.body.head)
        self.due_at = max(self.due_at + self._period(now), now + self._period(now) / 4)
        self.is_convincing = bool(pose and head and pose.is_convincing)

    def take_snapshot(self, image: np.ndarray, now: float) -> None:
        """A snapshot lasts a second, so that slow movement adds up."""
        if not self._snapshot or now - self._snapshot_at >= _MOVING_SECONDS:
            self._snapshot, self._snapshot_at = Snapshot(image, self.outline), now

    def _head_in(self, pose: Pose, upright: float, now: float) -> Square | None:
        last = self.body.head
        head, furthest = replace(last, x=float(pose.head[0]), y=float(pose.head[1])), FURTHEST_HEAD
        if not self.has_face:
            if not (guessed := head_of(as_keypoints(pose.skeleton))):
                return None
            side = last.side + 0.3 * (guessed.side - last.side)
            head = replace(head, side=side, angle=stance(pose.region.angle, upright))
            furthest = min(furthest + _FASTEST_HEAD * (now - self.body.seen_at), _FURTHEST_UNSEEN)
        return head if head.separation(last) < furthest else None

    def _has_just_moved(self, now: float) -> bool:
        return now - self._moved_at < _MOVING_SECONDS / 2

    def _period(self, now: float) -> float:
        if self.is_missed:
            retries = self._misses == 1 or not self.has_face
            return _MOVING_PERIOD if retries else _STILL_PERIOD
        return _MOVING_PERIOD if now - self._moved_at < _MOVING_SECONDS else _STILL_PERIOD
