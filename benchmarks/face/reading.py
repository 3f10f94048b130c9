"""How the whole pipeline reads people unlike its training: the tables of docs/results.md.

kdef KDEF | poor KDEF | older UTKFACE | talking | down | smile | fairface
"""

import csv
import re
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import typer

from affect_node import FaceModel, Perceiver, Settings
from affect_node.categories import CATEGORIES
from affect_node.face.degrade import to_bytes
from affect_node.vision.finder import FaceFinder
from affect_node.vision.framing import face_crop
from benchmarks.learning.footage import night
from benchmarks.scenes.staging import DATA, clip

KDEF_CATEGORIES = {
    "NE": "neutral",
    "HA": "happy",
    "SA": "sad",
    "SU": "surprise",
    "AF": "fear",
    "DI": "disgust",
    "AN": "anger",
}
KDEF_VIEWS = {"S": "front", "H": "half turned", "F": "profile"}
# The calibration was fitted on people 01 to 08.
_KDEF_NAME = re.compile(r"[AB]([FM](?:09|1[0-7]))([A-Z]{2})([SHF])[LR]?\.JPG")
_NEGATIVE = ("sad", "fear", "disgust", "anger", "contempt")
NOBODY = "nobody"

app = typer.Typer()


def without_bodies():
    return Perceiver(Settings.from_mapping({"body.source": "none"}))


def in_still(perceiver, image):
    perceiver.reset()
    return perceiver.process(image, 0).person_in_focus


def label_of(person):
    return person.emotion if person else NOBODY


def in_clip(perceiver, path):
    """Each frame's time, and who is in focus. The black that some clips start with is left out."""
    perceiver.reset()
    frames = ((time, perceiver.process(image, time), image) for time, image in clip(path))
    return [(time, result.person_in_focus) for time, result, image in frames if image.mean() > 5]


def kdef_pictures(folder):
    """Path, person, category and view."""
    for path in sorted(folder.glob("*/*.JPG")):
        if (name := _KDEF_NAME.fullmatch(path.name)) and name[2] in KDEF_CATEGORIES:
            yield path, name[1], KDEF_CATEGORIES[name[2]], KDEF_VIEWS[name[3]]


def row(title, *shares):
    print(f"| {title} |", " | ".join(f"{100 * np.mean(share):.1f}" for share in shares), "|")


@app.command()
def kdef(folder: Path):
    perceiver, answers, depths = without_bodies(), defaultdict(list), defaultdict(list)
    for path, _, category, view in kdef_pictures(folder):
        person = in_still(perceiver, cv2.imread(str(path)))
        answers[view].append((category, label_of(person)))
        if position := getattr(person, "position", None):
            depths[view].append(position[2])
    print("| view | right | wrong | uncertain | nobody |", " | ".join(KDEF_CATEGORIES.values()))
    for view in KDEF_VIEWS.values():
        truth, said = np.transpose(answers[view])
        unsure, missed = said == "uncertain", said == NOBODY
        recalls = [said[truth == one] == one for one in KDEF_CATEGORIES.values()]
        row(view, said == truth, (said != truth) & ~unsure & ~missed, unsure, missed, *recalls)
    if depths:
        # Everyone sat equally far from the camera, so all spread is error.
        usual = np.median(depths["front"])
        for view in KDEF_VIEWS.values():
            low, median, high = 100 * (np.percentile(depths[view], [5, 50, 95]) / usual - 1)
            print(f"distance, {view}: {median:+.0f}% of the usual ({low:+.0f} to {high:+.0f})")


@app.command()
def talking(actors: str = "13579"):
    """The calibration was fitted on actors 1, 5 and 9."""
    perceiver, labels = without_bodies(), defaultdict(list)
    changes, seconds = defaultdict(int), defaultdict(float)
    for path in sorted((DATA / "faces/talking").glob(f"actor[{actors}]_*.mp4")):
        acted, frames = path.stem.rpartition("_")[2], in_clip(perceiver, path)
        said = [label_of(person) for _, person in frames]
        labels[acted] += said
        found = (label for label in said if label != NOBODY)
        changes[acted] += sum(one != other for one, other in pairwise(found))
        seconds[acted] += frames[-1][0] - frames[0][0]
    print("| acted | read as acted | neutral | surprise | uncertain | label changes a second |")
    for acted, said in labels.items():
        shares = [
            100 * said.count(one) / len(said) for one in (acted, "neutral", "surprise", "uncertain")
        ]
        cells = " | ".join(f"{share:.1f}" for share in shares)
        print(f"| {acted} | {cells} | {changes[acted] / seconds[acted]:.2f} |")
    print(f"all clips: {sum(changes.values()) / sum(seconds.values()):.2f} changes a second")


@app.command()
def poor(folder: Path, model: Path | None = None):
    """Frontal faces at night, at 26 pixels and smeared: the network on the clear picture's box,
    and then, for the night, the whole pipeline."""
    network, finder, rng = (
        FaceModel.load(model),
        FaceFinder.load(Settings().models_folder, 40),
        np.random.default_rng(0),
    )
    perceiver, answers = without_bodies(), defaultdict(list)
    for path, _, category, view in kdef_pictures(folder):
        image = cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_2)
        if view == "profile" or not (found := finder.in_still(image)):
            continue
        face, grey = found[0].face, cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        scale, streak = 26 / face.side, round(face.side / 8)
        small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        pictures = {
            "clear": grey,
            "night": night(grey, rng),
            "26 px": cv2.resize(small, grey.shape[::-1]),
            "smeared": cv2.blur(grey, (streak, 1)),
        }
        chances = network.predict(
            [face_crop(one, face, 48) for one in pictures.values()]
        ).probabilities
        for name, said in zip(pictures, chances.argmax(axis=1), strict=True):
            answers[name].append(CATEGORIES[said] == category)
        if view == "front":
            dark = label_of(
                in_still(perceiver, to_bytes(image / 7 + rng.normal(0, 1, image.shape)))
            )
            answers["a seventh of the light: right"].append(dark == category)
            answers["a seventh of the light: no answer"].append(dark in ("uncertain", NOBODY))
    for name, marks in answers.items():
        row(name, marks)


@app.command()
def down():
    """Calm sitters of Pointing'04 whom the calibration was not fitted on."""
    perceiver, said = without_bodies(), []
    with (DATA / "faces/head_pose/labels.csv").open() as table:
        for face in csv.DictReader(table):
            if int(face["person"]) % 2 == 0 and int(face["pitch"]) <= -30:
                image = cv2.imread(str(DATA / "faces/head_pose" / face["path"]))
                said.append(label_of(in_still(perceiver, image)))
    found = [one for one in said if one != NOBODY]
    row(f"of {len(found)} who look down, negative", np.isin(found, _NEGATIVE))


@app.command()
def older(utkface: Path):
    """Faces of 78, 82 and 86, which were not trained on, against model-labelled expressions."""
    perceiver, said = without_bodies(), defaultdict(list)
    with Path(__file__).with_name("older_faces.csv").open() as table:
        for face in csv.DictReader(table):
            image = cv2.copyMakeBorder(
                cv2.imread(str(utkface / face["file"])), *[50] * 4, cv2.BORDER_REPLICATE
            )
            said[face["looks"]].append(label_of(in_still(perceiver, image)))
    print("| looks, faces | happy | negative |")
    for looks, labels in said.items():
        row(f"{looks} | {len(labels)}", np.array(labels) == "happy", np.isin(labels, _NEGATIVE))


@app.command()
def smile():
    """From the first frame that reads happy as a still, to the published label."""
    path, perceiver = DATA / "faces/videos/neutral-smile-neutral.mp4", without_bodies()
    began = next(t for t, image in clip(path) if label_of(in_still(perceiver, image)) == "happy")
    shown = next(t for t, person in in_clip(perceiver, path) if label_of(person) == "happy")
    print(f"a smile shows after {shown - began:.2f} s")


@app.command()
def fairface():
    folder, perceiver, groups = DATA / "faces/fairface", without_bodies(), defaultdict(list)
    with (folder / "labels.csv").open() as table:
        for face in csv.DictReader(table):
            said = label_of(in_still(perceiver, cv2.imread(str(folder / face["path"]))))
            years = int(re.search(r"\d+", face["age"])[0])
            age = "under 40" if years < 40 else "40 to 59" if years < 60 else "60 and over"
            for group in enumerate(("all", age, face["gender"], face["race"])):
                groups[group].append(said)
    print("| group, faces | found | uncertain, of those | negative, of those |")
    for (_, name), labels in sorted(groups.items()):
        said = np.array(labels)
        found = said[said != NOBODY]
        row(
            f"{name} | {len(said)}", said != NOBODY, found == "uncertain", np.isin(found, _NEGATIVE)
        )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    app()
