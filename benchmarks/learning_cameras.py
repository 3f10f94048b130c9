"""What a camera's trunk gains in a household of four. Frames are degraded before detection."""

from collections import defaultdict
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import cv2
import numpy as np
import typer
from learning_footage import Studio, learn, print_table, score

from affect_node.face.degrade import to_bytes


def column_noise(frame, rng):
    """A sensor whose columns each have their own offset, anew in each frame."""
    offsets = rng.normal(0, 22, (1, frame.shape[1] // 2)).repeat(2, axis=1)
    return to_bytes(frame + offsets)


def flicker(frame, rng):
    """Bands of light from an LED lamp, under a rolling shutter."""
    rows = np.arange(len(frame))[:, None]
    return to_bytes(frame * (1 + 0.3 * np.sin(rows * 0.15 + rng.uniform(0, 2 * np.pi))))


def oversharpened(frame, rng):
    grainy = frame + rng.normal(0, 6, frame.shape)
    return to_bytes(6 * grainy - 5 * cv2.GaussianBlur(grainy, (0, 0), 3))


def night(frame, rng):
    """Dark, with the coarse grain that noise reduction leaves."""
    return to_bytes(
        0.25 * frame + cv2.GaussianBlur(rng.normal(0, 16, frame.shape), (0, 0), 1.5) + 12
    )


DAYS = 2  # a trunk is all that its round brings, and the branches must follow
CAMERAS = {camera.__name__: camera for camera in (column_noise, flicker, oversharpened, night)}


def main(kdef: Path, households: int = 8, cameras: str = ",".join(CAMERAS)) -> None:
    for name in cameras.split(","):
        results, trunks = defaultdict(list), 0
        with TemporaryDirectory() as scratch:
            studio = Studio(kdef, Path(scratch), CAMERAS[name])
            for people, seen, unseen in islice(studio.households(), households):
                life = [clip for _ in range(DAYS) for clip in studio.daily_life(people, seen)]
                test = studio.examination(people, unseen)
                without, whole = (Path(scratch, people[0], one) for one in ("without", "whole"))
                with patch("affect_node.learning.rounds.CameraTrainer.train", return_value=None):
                    learn(life, without)
                learn(life, whole)
                trunks += any(whole.glob("kept/camera-*"))
                results["frozen"] += score(test)
                results["shared branches alone"] += score(test, "--state", without)
                results["with the camera's trunk"] += score(test, "--state", whole)
        print(f"\n{name}: {trunks} households got a trunk", end="")
        print_table(results)


if __name__ == "__main__":
    typer.run(main)
