"""Head pose, speech, any way up, and pictures: figures of docs/people.md.

python -m benchmarks people cues [pose] [speech] [covered] [ways_up] [pictures] [focus]
"""

import csv
import sys
from collections import Counter
from itertools import cycle, islice

import cv2
import numpy as np

from affect_node import Settings
from affect_node.scene.faces import face_source
from affect_node.scene.view import Reports, View
from affect_node.vision.finder import FaceFinder
from affect_node.vision.square import QUARTER_TURN
from affect_node.vision.tracker import random_names
from benchmarks.face.reading import without_bodies
from benchmarks.scenes.mountings import beside, drifting, mounted
from benchmarks.scenes.staging import DATA, clip, footage, talker

VIDEOS = {
    "crying-then-smiling": 24,
    "neutral-smile-neutral": 30,
    "head-pose-female": 12,
    "head-pose-male": 12,
    "head-pose-female-and-male": 12,
    "walking-and-pause": 12,
}


def found_faces(min_size=40):
    return face_source(Settings.from_mapping({"face.min_size": min_size}), 48, random_names(0))


def followed(source, frames, fps):
    """The faces in sight in each frame."""
    source.reset()
    for number, frame in enumerate(frames):
        faces = source.update(View(frame, Reports()), number / fps)
        yield [face for face in faces.values() if face.in_sight]


def pointing(most_yaw, most_pitch):
    with (DATA / "faces/head_pose/labels.csv").open() as table:
        for row in csv.DictReader(table):
            angles = int(row["yaw"]), int(row["pitch"])
            if abs(angles[0]) <= most_yaw and abs(angles[1]) <= most_pitch:
                yield cv2.imread(str(DATA / "faces/head_pose" / row["path"])), angles


def fairface(count):
    paths = sorted((DATA / "faces/fairface").glob("*.jpg"))
    return [cv2.imread(str(path)) for path in paths[:count]]


def pose():
    finder, errors, total = FaceFinder.load(Settings().models_folder, 40), [], 0
    for image, angles in pointing(60, 30):
        total += 1
        heads = [one.mesh.head for one in finder.in_still(image) if one.mesh.fits]
        errors += [np.subtract((head.yaw, head.pitch), angles) for head in heads[:1]]
    yaw, pitch = np.abs(errors).mean(axis=0)
    print(f"Pointing'04: a pose for {len(errors)} of {total}; yaw {yaw:.1f}, pitch {pitch:.1f}")


def speech():
    def shares(source, frames, fps):
        cues = [face.cues for faces in followed(source, frames, fps) for face in faces if face.cues]
        return np.mean([(one.speaking, one.eyes_closed) for one in cues[fps // 2 :]], axis=0)

    source = found_faces()
    paths = sorted((DATA / "faces/talking").glob("*sentence3*"))
    talking = [shares(source, (image for _, image in clip(path)), 30) for path in paths]
    rows = {f"{len(paths)} talking clips": np.mean(talking, axis=0)}
    rows |= {name: shares(source, footage(name), fps) for name, fps in VIDEOS.items()}
    for name, (speaking, closed) in rows.items():
        print(f"{name}: speaking {speaking:.0%}, eyes closed {closed:.0%}, after half a second")


def covered():
    finder, found = FaceFinder.load(Settings().models_folder, 40), Counter()
    for image in fairface(100):
        for sight in finder.in_still(image)[:1]:
            outline = sight.mesh.points[[234, 197, 454, 397, 152, 172], :2].astype(np.int32)
            versions = {
                "plain": image,
                "overexposed 2.5 times": cv2.convertScaleAbs(image, alpha=2.5),
                "a black mask": cv2.fillPoly(image.copy(), [outline], (20, 20, 20)),
                "a blue mask": cv2.fillPoly(image.copy(), [outline], (230, 200, 150)),
            }
            found.update(name for name, one in versions.items() if finder.in_still(one))
    print("of 100 FairFace faces, found:", dict(found))


def ways_up():
    def is_right(face, degrees):
        return abs(face.turned(-np.radians(degrees)).angle) < 0.9 * QUARTER_TURN

    source, portraits, sitter = found_faces(20), fairface(60), talker(1)[0]
    finder = FaceFinder.load(Settings().models_folder, 40)
    for degrees in (0, 90, 180, 270):
        counts = np.zeros(2, int)
        for name, fps in VIDEOS.items():
            for faces in followed(source, mounted(footage(name)[: 3 * fps], degrees), fps):
                right = sum(is_right(face.place, degrees) for face in faces)
                counts += right, len(faces) - right
        stills = mounted(portraits, degrees)
        alone, together = (
            sum(
                any(is_right(one.face, degrees) and one.face.x < 260 for one in finder.in_still(it))
                for it in images
            )
            for images in (stills, [beside(one, sitter) for one in stills])
        )
        print(
            f"{degrees} degrees: {counts[0]} faces right and {counts[1]} wrong in 3 s of each "
            f"video; of 60 stills, {alone} right, and {together} beside someone upright"
        )


def hung(portrait, side, shape, left):
    wall = np.full((*shape, 3), 150, np.uint8)
    wall[40 : 40 + side, left : left + side] = cv2.resize(portrait, (side, side))
    return wall


def pictures():
    source, fps = found_faces(), 10
    for drift in (0, 1):
        delays, relapses = [], 0
        for seed, portrait in enumerate(fairface(100)):
            wall = hung(portrait, (70, 110, 180)[seed % 3], (270, 360), left=90)
            seen = list(followed(source, drifting([wall] * 8 * fps, fps, drift, seed=seed), fps))
            if seen[0] and seen[0][0].cues:
                flags = [all(face.is_picture for face in faces) for faces in seen]
                delays.append(flags.index(True) / fps if any(flags) else np.inf)
                relapses += any(flags) and not all(flags[flags.index(True) :])
        in_time = sum(np.array(delays) <= 4.5)
        print(f"drift {drift}: {in_time} of {len(delays)} within 4.5 s; {relapses} relapse")
    source = found_faces(20)
    for name, rate in VIDEOS.items():
        frames = footage(name) + footage(name)[::-1]
        seen = followed(source, islice(frames * 3, 10 * rate), rate)
        flags = [face.is_picture for faces in seen for face in faces]
        print(f"{name}: taken for a picture in {sum(flags)} of {len(flags)}")


def focus():
    """A portrait beside a smaller face that talks. The thresholds were not chosen on these."""
    perceiver, fps = without_bodies(), 10
    for drift in (0, 1):
        given_up = []
        for seed, portrait in enumerate(fairface(200)[140:]):
            wall = hung(portrait, (130, 180, 240)[seed % 3], (320, 320), left=40)
            talk = [
                np.pad(cv2.resize(frame, (240, 180)), ((70, 70), (0, 0), (0, 0)), "edge")
                for frame in talker(1 + 2 * (seed % 5), "happy")[::3]
            ]
            frames = [np.hstack([wall, one]) for one in islice(cycle(talk + talk[::-1]), 7 * fps)]
            perceiver.reset()
            heeded = [
                perceiver.process(frame, number / fps).person_in_focus
                for number, frame in enumerate(drifting(frames, fps, drift, seed=seed))
            ]
            on_wall = [bool(one and one.box[0] < 280) for one in heeded]
            if any(on_wall):
                given_up.append(not any(on_wall[5 * fps :]))
        print(f"drift {drift}: {sum(given_up)} of {len(given_up)} lose the focus within 5 s")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    parts = {part.__name__: part for part in (pose, speech, covered, ways_up, pictures, focus)}
    for part in sys.argv[1:] or parts:
        parts[part]()
