"""Fit the calibration of affect_node/estimation/calibration.py, by maximum likelihood.

Only some of the people are used. The benchmarks report on the others.
"""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
import typer

from affect_node import Settings
from affect_node.categories import CATEGORIES
from affect_node.estimation.calibration import CALIBRATION_FILE
from affect_node.estimation.context import Context
from affect_node.face import degrade
from affect_node.face.preprocess import grey_square
from affect_node.face.runtime import trust_in
from affect_node.learning.network import FaceNetwork, factory_for
from affect_node.offline.recordings import read_frames
from affect_node.scene import Scene
from affect_node.scene.view import Reports, View
from affect_node.vision.tracker import random_names

KDEF_NAME = re.compile(r"[AB][FM]0[1-8](NE|HA|SA|SU|AF|DI|AN)(?:S|H[LR])\.JPG")
KDEF_CODES = ("NE", "HA", "SA", "SU", "AF", "DI", "AN")
ACTORS, SITTERS = ("actor1", "actor5", "actor9"), ("01", "03", "05", "07")
# Which logits each term of the context may shift, and which terms may lower the quality.
SHIFTS = {
    "camera": CATEGORIES[2:7],
    "turned": ("neutral", "sad", "fear", "disgust", "anger"),
    "lowered": ("sad",),
    "speech": ("sad", "surprise", "fear"),
    "lips": ("surprise", "fear"),
    "small": ("neutral",),
    "faint": ("neutral",),
}
DOUBTS = ("averted", "small", "faint", "burnt")
# These overrule the fit. The factory model misreads most profiles, no picture tells a yawn from a
# scream, and glare misleads far more on everyday portraits than on KDEF's.
SET_DOUBTS = {"profile": 3.0, "gape": 1.0, "burnt": 3.0}
# People at home are mostly calm, so a calm face that is misread costs more than another.
NEUTRAL_WEIGHTS = {"posed": 2.5, "poor": 2.5, "talking": 10.0, "sitting": 1.0}
SET_WEIGHTS = {"posed": 1.0, "poor": 0.5, "talking": 0.5, "sitting": 0.35}
PENALTY = 0.0005
SIZE = 48


class Face(NamedTuple):
    set: str
    category: int
    crop: np.ndarray
    context: Context


def faces_in(scene: Scene, path: Path, step: int = 1) -> Iterator[tuple[np.ndarray, Context]]:
    scene.reset()
    for frame in list(read_frames([str(path)], False, 10, skip=print))[::step]:
        for seen in scene.observe(View(frame.image, Reports()), frame.seconds)[:1]:
            if seen.face and (crop := seen.face.crop) is not None:
                yield grey_square(crop, SIZE), Context.of(seen.face, crop, seen.may_be_still)


def gather(data: Path, kdef: Path) -> Iterator[Face]:
    scene = Scene(Settings.from_mapping({"body.source": "none"}), SIZE, random_names(0))
    rng = np.random.default_rng(0)
    for path in sorted(kdef.glob("*/*.JPG")):
        if name := KDEF_NAME.fullmatch(path.name):
            for crop, context in faces_in(scene, path):
                if not context.profile:
                    yield Face("posed", category := KDEF_CODES.index(name[1]), crop, context)
                    yield Face("poor", category, *in_a_poor_picture(crop, context, rng))
    for path in sorted((data / "talking").glob("*.mp4")):
        actor, _, acted = path.stem.split("_")
        if actor in ACTORS and acted in ("neutral", "happy", "sad"):  # the others hardly show
            faces = faces_in(scene, path, step=3)
            yield from (Face("talking", CATEGORIES.index(acted), *one) for one in faces)
    with (data / "head_pose/labels.csv").open() as table:
        for row in csv.DictReader(table):
            if row["person"] in SITTERS:
                faces = faces_in(scene, data / "head_pose" / row["path"])
                yield from (Face("sitting", 0, *one) for one in faces if not one[1].profile)


def in_a_poor_picture(
    crop: np.ndarray, context: Context, rng: np.random.Generator
) -> tuple[np.ndarray, Context]:
    """Far, dark or overexposed, down to where nothing can be read."""
    side, fault = 2.0 * SIZE, rng.integers(3)
    if fault == 0:
        side = rng.uniform(12, 40)
        crop = degrade.shrunk(degrade.noisy(crop, 0.2, rng), round(0.8 * side))
    elif fault == 1:
        crop = degrade.noisy(crop / rng.uniform(3, 25), rng.uniform(0.02, 0.1), rng)
    else:
        crop = cv2.convertScaleAbs(crop, alpha=rng.uniform(200, 330) / np.median(crop))
    return crop, context.in_picture(crop, side)


def fit(faces: list[Face], settings: Settings) -> dict[str, dict]:
    sets, categories, crops, contexts = map(np.array, zip(*faces, strict=True))
    seen = FaceNetwork("", factory_for(settings).model, None).observe(crops, contexts)
    weights = trust_in(seen.readable)
    for name, weight in SET_WEIGHTS.items():
        weights[(sets == name) & (categories == 0)] *= NEUTRAL_WEIGHTS[name]
        weights[sets == name] *= weight / weights[sets == name].sum()
    is_shifted = [[one in SHIFTS.get(term, ()) for one in CATEGORIES] for term in Context._fields]
    is_doubted = [term in DOUBTS for term in Context._fields]
    arrays = seen.logits, seen.contexts, weights, is_shifted, is_doubted, categories
    logits, terms, shares, shift_mask, doubt_mask, truth = map(torch.tensor, arrays)
    # In units of each term's usual size, so that one penalty suits them all.
    sizes = (terms.sum(0) + 1) / ((terms > 0.01).sum(0) + 1)
    raw_shifts = torch.zeros(shift_mask.shape, dtype=torch.double, requires_grad=True)
    raw_doubts = torch.full(doubt_mask.shape, -1.0, dtype=torch.double, requires_grad=True)
    optimizer = torch.optim.Adam([raw_shifts, raw_doubts], 0.08)
    for _ in range(250):
        shifts, doubts = raw_shifts * shift_mask / sizes[:, None], raw_doubts.exp() * doubt_mask
        quality = (-terms @ doubts).exp()[:, None, None]
        chances = (quality * (logits + (terms @ shifts)[:, None])).softmax(-1).mean(1)
        loss = -shares @ chances[torch.arange(len(truth)), truth].log()
        optimizer.zero_grad()
        (loss + PENALTY * raw_shifts.square().sum()).backward()
        optimizer.step()
    row = Context._fields.index
    return {
        "shifts": {
            term: {one: round(shifts[row(term), CATEGORIES.index(one)].item(), 2) for one in own}
            for term, own in SHIFTS.items()
        },
        "doubts": {term: round(doubts[row(term)].item(), 2) for term in DOUBTS} | SET_DOUBTS,
    }


def main(data: Path, kdef: Path) -> None:
    """DATA holds talking/ and head_pose/. It rewrites the shipped calibration."""
    fitted = fit(list(gather(data, kdef)), Settings())
    CALIBRATION_FILE.write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    typer.run(main)
