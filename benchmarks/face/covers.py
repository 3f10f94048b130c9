"""What covers and glare do to the reading of FairFace's portraits: a table of docs/results.md.

The covers are plain shapes on the photograph itself, drawn by other code than training's, and the
face is then found again.
"""

from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import typer

from affect_node import Perceiver, Settings
from affect_node.categories import UNCERTAIN
from affect_node.vision.finder import FaceFinder
from benchmarks.face.reading import in_still
from benchmarks.scenes.staging import DATA


def pixel(face, x, y):
    return face.to_image(np.array([x, y])).astype(int).tolist()


def oval(image, face, centre, radii, colour):
    axes = np.multiply(radii, face.side).astype(int).tolist()
    turn = np.degrees(face.angle)
    return cv2.ellipse(image.copy(), pixel(face, *centre), axes, turn, 0, 360, colour, -1)


def mask(colour):
    return lambda image, face: oval(image, face, (0.5, 0.76), (0.42, 0.28), colour)


def skin(image, face):
    colour = np.median(face.scaled(0.5).cut(image, 8), axis=(0, 1)).tolist()
    return oval(image, face, (0.5, 0.78), (0.3, 0.22), colour)


def sunglasses(image, face):
    for x in (0.29, 0.71):
        image = oval(image, face, (x, 0.28), (0.19, 0.13), (15, 15, 15))
    return image


COVERS = {
    "black mask": mask((15, 15, 15)),
    "blue mask": mask((230, 200, 150)),
    "skin over the mouth": skin,
    "cut off at the nose": lambda image, face: image[: pixel(face, 0.5, 0.58)[1]],
    "sunglasses": sunglasses,
    "overexposed 2.5 times": lambda image, _: cv2.convertScaleAbs(image, alpha=2.5),
}


def main(model_folder: Path | None = None, portraits: int = 200) -> None:
    cv2.setNumThreads(1)
    settings = Settings.from_mapping({"body.source": "none", "face.model": str(model_folder or "")})
    perceiver, finder = Perceiver(settings), FaceFinder.load(settings.models_folder, 40)

    def read(image):
        person = in_still(perceiver, image)
        return person.emotion if person else UNCERTAIN

    def largest_face(image):
        return max((sight.face for sight in finder.in_still(image)), key=lambda face: face.side)

    images = (cv2.imread(str(path)) for path in sorted(DATA.glob("faces/fairface/*.jpg")))
    readings = ((image, read(image)) for image in images)
    readable = islice((one for one in readings if one[1] != UNCERTAIN), portraits)
    clear = [(image, largest_face(image), label) for image, label in readable]
    before = np.array([label for _, _, label in clear])
    print(
        f"| cover | same | no answer | another category | of {sum(before == 'neutral')} neutral |"
    )
    for name, cover in COVERS.items():
        after = np.array([read(cover(image, face)) for image, face, _ in clear])
        changed = (after != before) & (after != UNCERTAIN)
        shares = after == before, after == UNCERTAIN, changed, changed[before == "neutral"]
        print(f"| {name} |", " | ".join(f"{100 * share.mean():.0f}" for share in shares), "|")


if __name__ == "__main__":
    typer.run(main)
