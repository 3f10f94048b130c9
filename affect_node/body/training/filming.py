"""A simulated camera and pose estimator, and labels that hold from any viewpoint."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from affect_node.body import joints as j
from affect_node.body.arousal import arousal_labels
from affect_node.body.bones import TYPICAL_LENGTHS, bones_of, one_metre, with_bones_moved
from affect_node.body.camera import as_camera_sees
from affect_node.body.clip import RATE, Clip
from affect_node.body.training.augment import HIPS_AND_LEGS, LEGS, longest_bone
from affect_node.body.vectors import unit
from affect_node.categories import category_named

_SAME_ACTION = {
    **{"dash": "run", "carry": "walk", "bye": "wave", "byebye": "wave"},
    **{"raise": "raise_hand", "sit": "sit_down", "stand": "stand_up", "pick": "pick_up"},
}
_FEWEST_CLIPS = 5
_OUT_OF_VIEW = ([j.L_ANKLE, j.R_ANKLE], LEGS, HIPS_AND_LEGS)


def with_camera_labels(clips: Sequence[Clip]) -> list[Clip]:
    """Keep the affects that are emotion categories, name actions by family, and add arousal.

    Left, right and turning mean nothing from an unknown viewpoint. A `normal` style is neutral,
    and an action with a handful of clips cannot be learned, so it is left unlabelled.
    """
    actions = [_family(clip.labels.get("action", "")) for clip in clips]
    counts = Counter(actions)
    relabelled = []
    for clip, action, level in zip(clips, actions, arousal_labels(clips), strict=True):
        implied = "neutral" if clip.labels.get("style") == "normal" else ""
        labels = {
            "affect": category_named(clip.labels.get("affect") or implied) or "",
            "action": action if counts[action] >= _FEWEST_CLIPS else "",
            "arousal": level,
            "recorded_action": clip.labels.get("action", ""),
        }
        relabelled.append(replace(clip, labels=clip.labels | labels))
    return relabelled


def _family(action: str) -> str:
    first_word = re.split(r"[-_ ]|(?<=[a-z])(?=[A-Z])", action)[0].lower()
    return _SAME_ACTION.get(first_word, first_word)


def film(motion: np.ndarray, rng: np.random.Generator, noisy: bool = True) -> np.ndarray:
    """A motion (frames, people, 21, 2 or 3) at RATE as a robot might see it, in 2-D."""
    motion = _project(_in_metres(motion, rng), rng) if motion.shape[-1] == 3 else motion.copy()
    if rng.random() < 0.1:  # estimators confuse the sides of someone who has turned away
        motion = motion[..., j.MIRRORED, :]
    metre = longest_bone(motion) / TYPICAL_LENGTHS.max()
    # An estimator's error lingers over frames, and the robot may be turning its head.
    jitter = lfilter([1], [1, -rng.uniform(0, 0.8)], rng.normal(size=motion.shape), axis=0)
    motion += noisy * jitter * rng.uniform(0.002, 0.015) * metre
    if rng.random() < 0.2:
        motion[..., 0] += np.arange(len(motion))[:, None, None] * rng.normal(0, 0.5) * metre / RATE
    if rng.random() < 0.45:  # behind a table, or leaving the image as they come near
        since = rng.integers(len(motion)) if rng.random() < 0.3 else 0
        motion[since:, :, _OUT_OF_VIEW[rng.integers(len(_OUT_OF_VIEW))]] = np.nan
    return as_camera_sees(motion)


def _in_metres(motion: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give the rig a person's proportions: animation rigs have narrow shoulders and low heads."""
    motion = motion.copy()
    j.centre(motion, j.NECK)
    j.centre(motion, j.PELVIS)
    motion /= one_metre(motion) or 1
    bones = bones_of(motion)
    wanted = TYPICAL_LENGTHS * np.exp(rng.normal(0, 0.07, len(TYPICAL_LENGTHS)))
    return with_bones_moved(motion, unit(bones) * wanted[:, None] - bones)


def _project(motion: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Perspective from any side, from table height to a little above the head."""
    points = motion[~np.isnan(motion[..., 0])]
    if not len(points):
        return motion[..., :2]
    angles = [rng.uniform(-180, 180), rng.uniform(-10, 20), rng.normal(0, 2)]
    turn = Rotation.from_euler("yxz", angles, degrees=True).as_matrix()
    viewed = (motion - points.mean(axis=0)) @ turn.T
    distance = np.nanmax(viewed[..., 2]) + rng.uniform(1.2, 4)
    return viewed[..., :2] / (distance - viewed[..., 2:])
