"""`FaceModel` and `Perceiver`, in CPU time on one thread."""

import time
from contextlib import closing, contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from affect_node import FaceModel, Perceiver, Settings
from affect_node.household import Household
from affect_node.support.threads import limit_threads
from benchmarks.scenes.staging import (
    DATA,
    FULL_HD,
    VGA,
    backdrop,
    clip,
    eight_talkers,
    four_walkers,
    one_talker,
    remember,
    swaying,
    with_sensor_noise,
)
from benchmarks.speed.peers import peers

CROP = np.random.default_rng(0).integers(256, size=(160, 160, 3), dtype=np.uint8)
NO_BODIES = {"body.source": "none"}
_SECONDS = 20
_SHORT_CLIPS = {1: "fear", 3: "happy", 5: "neutral", 7: "sad", 9: "anger"}  # by actor


def milliseconds(work, repeats=1):
    start = time.process_time()
    for _ in range(repeats):
        work()
    return 1000 * (time.process_time() - start) / repeats


def one_face(contenders):
    """They take turns, each with its own preprocessing."""
    model = FaceModel.load()
    runs = {name: partial(run, CROP) for name, run in contenders.items()}
    runs["FaceModel"] = lambda: model.predict([CROP]).probabilities
    turns = np.median([[milliseconds(run, 15) for run in runs.values()] for _ in range(7)], axis=0)
    for name, cost in zip(runs, turns, strict=True):
        print(f"| {name} | {cost:.2f} ms | {cost / turns[-1]:.1f}x |")


@contextmanager
def perceiving(parameters, with_resident=False):
    settings = Settings.from_mapping(parameters)
    if not with_resident:
        yield Perceiver(settings)
        return
    with TemporaryDirectory() as folder:
        remember(state := Path(folder, "state"), *_SHORT_CLIPS)
        with closing(Household(settings, state, learn=True)) as household:
            yield Perceiver(settings, household)


def turning_camera(size):
    return [np.roll(backdrop(size), n * size[0] // 128, axis=1) for n in range(128)]


def short_clips():
    """Whole sentences of three to five seconds, which no other scene here shows."""
    for actor, acted in _SHORT_CLIPS.items():
        frames = clip(DATA / f"faces/talking/actor{actor}_sentence3_{acted}.mp4")
        yield with_sensor_noise(cv2.resize(image, VGA) for _, image in frames)


def scenes():
    """Title, the clips, and how they are perceived."""
    default, faces = partial(perceiving, {}), partial(perceiving, NO_BODIES)
    yield "one talking person, short clips, bodies off", short_clips(), faces
    yield "the same as a resident", short_clips(), partial(default, with_resident=True)
    yield "eight seated, talking people, 1280x480", looped(eight_talkers()), default
    yield "four people who walk, 1280x480", looped(four_walkers()), default
    yield "one person who stays and talks, bodies off", looped(one_talker()), faces
    yield "the same at 1080p", looped(one_talker(FULL_HD)), faces
    yield "an empty room", looped(swaying(0, VGA)), default
    yield "an empty room, from a turning camera", looped(turning_camera(VGA)), default


def looped(frames):
    return [islice(cycle(frames), 30 * _SECONDS)]


def a_frame(perceiver, clips, yardstick):
    """Mean milliseconds, the full search of each clip's first frame included; those of the
    yardstick, which takes a turn every second; and the mean number of people."""
    ours, theirs, people = [], [], []
    for frames in clips:
        perceiver.reset()
        for frame in frames:
            number, start = len(ours), time.process_time()
            people.append(len(perceiver.process(frame, number / 30).people))
            ours.append(1000 * (time.process_time() - start))
            if number % 30 == 0:
                yardstick()  # back into the cache
                theirs.append(milliseconds(yardstick))
    return np.mean(ours), np.mean(theirs), np.mean(people)


def main():
    limit_threads(1)
    contenders = peers()
    one_face(contenders)
    yardstick = partial(contenders["EfficientNet-B0"], CROP)
    print("| scene | people | ms | of B0 |")
    for title, clips, opened in scenes():
        with opened() as perceiver:
            ours, theirs, people = a_frame(perceiver, clips, yardstick)
        print(f"| {title} | {people:.1f} | {ours:.1f} | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main()
