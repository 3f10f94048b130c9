"""Watching for people who are near each other, and asking the model what they do."""

import math
from collections import deque
from collections.abc import Mapping
from itertools import combinations

import numpy as np

from affect_node.body import joints as j
from affect_node.body.bones import one_metre
from affect_node.body.camera import as_camera_sees
from affect_node.body.clip import RATE, frames_at
from affect_node.body.interactions.model import WINDOW_FRAMES, InteractionModel
from affect_node.body.skeleton import Skeleton
from affect_node.record import Interaction, figure

_WINDOW = (np.arange(WINDOW_FRAMES) + 1 - WINDOW_FRAMES) / RATE  # seconds, up to 0
_SHORTEST_HISTORY = 0.8  # seconds
_LONGEST_GAP = 1.3  # someone who is still gets a pose about once a second
_FRESH_SECONDS = 0.2  # whoever has no pose this new is taken to hold their last
_ASKING_SECONDS = 0.3
_FURTHEST_METRES = 2.5
_MOST_UNEQUAL = 1.6  # in size; beyond that, one is far behind the other
_MOST_PAIRS = 8
_LEAST_SHARE_WITH_A_HAND = 0.8


class _Trail:
    """One person's recent poses."""

    def __init__(self) -> None:
        self._poses: deque[tuple[float, np.ndarray]] = deque()
        self._latest: Skeleton | None = None

    @property
    def span(self) -> tuple[float, float]:
        return self._poses[0][0], self._poses[-1][0]

    def add(self, keypoints: Skeleton, now: float) -> None:
        if keypoints is self._latest:
            return
        self._latest = keypoints
        if self._poses and now - self.span[1] > _LONGEST_GAP:
            self._poses.clear()
        joints = j.standard_joints(keypoints.seen_positions(), keypoints.joint_names)
        self._poses.append((now, as_camera_sees(joints * [1, -1])))
        while self.span[0] < now + _WINDOW[0] - _LONGEST_GAP:
            self._poses.popleft()

    def at(self, moments: np.ndarray) -> np.ndarray:
        times, poses = zip(*self._poses, strict=True)
        return frames_at(np.array(poses), np.interp(moments, times, range(len(times))))

    def place(self) -> tuple[np.ndarray, float]:
        """Where the neck is, and how many pixels make a metre there."""
        joints = self._poses[-1][1]
        return joints[j.NECK], one_metre(joints)


class Pairs:
    def __init__(self, model: InteractionModel) -> None:
        self._model = model
        self.reset()

    def reset(self) -> None:
        self._trails: dict[str, _Trail] = {}
        self._asked_at = -math.inf
        self._last_labels: dict[tuple[str, str], str] = {}
        self._interactions: list[Interaction] = []

    def update(self, bodies: Mapping[str, Skeleton], now: float) -> list[Interaction]:
        """`bodies` are upright skeletons in pixels, by person. The same object again is no news."""
        self._trails = {name: self._trails.get(name) or _Trail() for name in bodies}
        for name, keypoints in bodies.items():
            self._trails[name].add(keypoints, now)
        if now - self._asked_at >= _ASKING_SECONDS:
            self._asked_at = now
            self._ask(now)
        return [one for one in self._interactions if all(name in bodies for name in one.ids)]

    def _ask(self, now: float) -> None:
        """Report a label only if it comes twice in a row, since a tracking error can mimic one."""
        motions = {pair: self._motion(pair, now) for pair in self._nearest_pairs()}
        ready = {pair: motion for pair, motion in motions.items() if motion is not None}
        answers = zip(ready, self._model.classify(list(ready.values())), strict=True)
        verdicts = {pair: verdict for pair, verdict in answers if verdict}
        self._interactions = [
            Interaction(pair, verdict.label, figure(verdict.confidence))
            for pair, verdict in verdicts.items()
            if self._last_labels.get(pair) == verdict.label
        ]
        self._last_labels = {pair: verdict.label for pair, verdict in verdicts.items()}

    def _nearest_pairs(self) -> list[tuple[str, str]]:
        places = {name: trail.place() for name, trail in self._trails.items()}
        metres = {}
        for one, other in combinations(sorted(places), 2):
            (neck, scale), (other_neck, other_scale) = places[one], places[other]
            if max(scale, other_scale) < _MOST_UNEQUAL * min(scale, other_scale):
                metres[one, other] = 2 * math.dist(neck, other_neck) / (scale + other_scale)
        near = [pair for pair in metres if metres[pair] < _FURTHEST_METRES]
        return sorted(near, key=metres.__getitem__)[:_MOST_PAIRS]

    def _motion(self, pair: tuple[str, str], now: float) -> np.ndarray | None:
        """Both bodies at the same moments, although their poses were taken in turns."""
        trails = [self._trails[name] for name in pair]
        starts, ends = zip(*(trail.span for trail in trails), strict=True)
        start, end = max(starts), max(min(ends), now - _FRESH_SECONDS)
        is_stale = now - min(ends) > _LONGEST_GAP or now - max(ends) > 2 * _FRESH_SECONDS
        if end - start < _SHORTEST_HISTORY or is_stale:
            return None
        moments = end + _WINDOW[start - end <= _WINDOW]
        motion = np.stack([trail.at(moments) for trail in trails], axis=1)
        # Heads and shoulders alone cannot show what two people do.
        hand_in_sight = ~np.isnan(motion[:, :, [j.L_WRIST, j.R_WRIST]]).all(axis=(1, 2, 3))
        return motion if hand_in_sight.mean() >= _LEAST_SHARE_WITH_A_HAND else None
