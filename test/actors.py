"""People who can be seen again: the actors of the talking clips."""

from functools import cache
from itertools import pairwise

import cv2
import numpy as np
from shared_data import shared

from affect_node import Settings
from affect_node.offline.recordings import read_frames
from affect_node.offline.residents import StateEditor


def clip_path(actor, sentence=2, category="neutral"):
    return shared(f"faces/talking/actor{actor}_sentence{sentence}_{category}.mp4")


@cache
def clip(actor, sentence=2, category="neutral"):
    """At 10 frames a second, without the fades from and to black."""
    frames = read_frames([str(clip_path(actor, sentence, category))], False, 10, print)
    images = [frame.image for frame in frames][::3]
    usual = np.median([image.mean() for image in images])
    return [image for image in images if image.mean() > 0.9 * usual]


def side_by_side(*actors):
    return [np.hstack(frames) for frames in zip(*map(clip, actors), strict=False)]


def enrolled(folder, **actors):
    for name, actor in actors.items():
        StateEditor(Settings(), folder).add(name, [str(clip_path(actor, 1))])
    return folder


def traces(folder, *secrets):
    """The files whose path or content has one of these in it."""
    return [
        file
        for file in folder.rglob("*")
        for secret in secrets
        if secret
        in bytes(file.relative_to(folder)) + (file.read_bytes() if file.is_file() else b"")
    ]


def faded(*pictures, hold=3):
    """Each picture is held, and then fades into the next over four frames."""
    frames = [pictures[0]] * hold
    for one, other in pairwise(pictures):
        frames += [cv2.addWeighted(one, 1 - n / 5, other, n / 5, 0) for n in range(1, 5)]
        frames += [other] * hold
    return frames


@cache
def sitter(person, yaw=0):
    """One of Pointing'04, as large as an actor's frame."""
    picture = cv2.imread(str(shared(f"faces/head_pose/{person:02}_yaw{yaw:+}_pitch+0.jpg")))
    return cv2.resize(picture, (360, 270))


def turning_away(person):
    return faded(*(sitter(person, yaw) for yaw in (0, 30, 60, 90)))


def add_sitters(folder, **people):
    for name, person in people.items():
        cv2.imwrite(str(file := folder.parent / f"{name}.png"), sitter(person))
        StateEditor(Settings(), folder).add(name, [str(file)])
    return folder
