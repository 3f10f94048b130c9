"""Finding people without a readable face, and what following bodies costs.

python -m benchmarks body finding finding
python -m benchmarks body finding cost
"""

from functools import partial
from itertools import cycle
from unittest.mock import patch

import cv2
import numpy as np
import typer

from affect_node import Perceiver, Settings
from affect_node.vision.blazepose import BlazePose
from affect_node.vision.body_detector import BodyDetector
from benchmarks.scenes.staging import (
    FULL_HD,
    VGA,
    eight_talkers,
    footage,
    four_walkers,
    swaying,
    talker,
)

FPS = 12  # of walking.mp4
_WOMAN_HEIGHT = 150  # pixels, in its first frame
app = typer.Typer()


def far_walkers(size, across, down, share=1 / 3):
    """walking.mp4, so small that the woman first fills `share` of the height, set into a wall."""
    scale = share * size[1] / _WOMAN_HEIGHT
    frames = []
    for frame in footage("walking"):
        corridor = cv2.resize(frame[50:, 140:380], None, fx=scale, fy=scale)[: size[1]]
        spare = np.subtract(size, corridor.shape[1::-1])
        (left, top) = before = (spare * (across, down)).astype(int)
        right, bottom = spare - before
        frames.append(cv2.copyMakeBorder(corridor, top, bottom, left, right, cv2.BORDER_REPLICATE))
    return frames


def with_hair_over(frame, result):
    """Each face becomes the back of a head."""
    frame = frame.copy()
    for x, y, width, height in (person.box for person in result.people):
        centre, axes = (x + width // 2, y + height // 2), (width * 6 // 10, height * 7 // 10)
        cv2.ellipse(frame, centre, axes, 0, 0, 360, (45, 45, 55), -1)
    return frame


def play(frames, fps, **parameters):
    perceiver = Perceiver(Settings.from_mapping(parameters))
    return [perceiver.process(frame, n / fps) for n, frame in enumerate(frames)]


@app.command()
def finding() -> None:
    """Both walkers are in plain view from the eighth frame on, where each trial lets them in."""
    print("| image | heads | people | found in 1 s | the slowest of those, s | ids |")
    for size in (VGA, FULL_HD):
        trials = [far_walkers(size, across, 1)[8 : 9 + FPS] for across in np.linspace(0, 1, 9)]
        for heads in ("as filmed", "painted over"):
            runs = [play([np.zeros_like(it[0])] * FPS + it, FPS)[FPS:] for it in trials]
            delays = [_delay(run, count) for run in runs for count in (1, 2)]
            timely = [delay for delay in delays if delay is not None]
            ids = len({one.id for run in runs for result in run for one in result.people})
            cells = f"{len(delays)} | {len(timely)} | {max(timely, default=0):.2f} | {ids}"
            print(f"| {size[0]}x{size[1]} | {heads} | {cells} |", flush=True)
            trials = [list(map(with_hair_over, *it)) for it in zip(trials, runs, strict=True)]


def _delay(results, people):
    return next((n / FPS for n, it in enumerate(results) if len(it.people) >= people), None)


@app.command()
def cost() -> None:
    """Three seconds of each scene once it has settled."""
    scenes = {
        "an empty room": partial(swaying, 0, VGA),
        "one who talks": partial(talker, 1),
        "eight who talk": eight_talkers,
        "four who walk": four_walkers,
    }
    print("| scene | people | poses a second | searches a second |")
    for name, scene in scenes.items():
        frames, perceiver = cycle(scene()), Perceiver()
        for number in range(60):
            perceiver.process(next(frames), number / 30)
        with counted(BlazePose, "estimate") as poses, counted(BodyDetector, "detect") as searches:
            for number in range(60, 150):
                people = len(perceiver.process(next(frames), number / 30).people)
        rates = (f"{calls.call_count / 3:.1f}" for calls in (poses, searches))
        print(f"| {name} | {people} | {' | '.join(rates)} |", flush=True)


def counted(owner, method):
    return patch.object(owner, method, autospec=True, side_effect=getattr(owner, method))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    app()
