"""Staged scenes with known answers: real faces from LFW on a real pair of shoulders."""

import math
import subprocess
import sys
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from affect_node.offline.recordings import read_frames

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
VGA, FULL_HD = (640, 480), (1920, 1080)

# The man in the first frame of head-pose-male.mp4: the centre and width of his face.
_FACE_X, _FACE_Y, _FACE_WIDTH = 248, 98, 81
_LFW_WIDTH = 94  # what an LFW picture spans on him


def clip(path):
    """Each frame's time and picture."""
    return (
        (frame.seconds, frame.image) for frame in read_frames([str(path)], False, 10, skip=print)
    )


@cache
def footage(name):
    return [image for _, image in clip(DATA / f"faces/videos/{name}.mp4")]


@cache
def _faces():
    """One picture of each of 561 people."""
    with np.load(DATA / "faces/lfw_people/images.npz") as lfw:
        return lfw["images"][np.unique(lfw["person"], return_index=True)[1]]


@cache
def bust(person, face_width):
    """A grey picture of someone from the chest up, its opacity, and the centre of the face."""
    picture = cv2.cvtColor(footage("head-pose-male")[0], cv2.COLOR_BGR2GRAY).astype(np.float32)
    picture = cv2.resize(picture, None, fx=2, fy=2)
    x, y, half = 2 * _FACE_X, 2 * _FACE_Y, _LFW_WIDTH
    face = cv2.resize(_faces()[person], (2 * half, 2 * half))
    oval = cv2.ellipse(np.zeros(face.shape), (half, half), (half - 18, half - 6), 0, 0, 360, 1, -1)
    head = picture[y - half : y + half, x - half : x + half]
    head += cv2.blur(oval, (9, 9)) * (face - head)

    opacity = cv2.ellipse(np.zeros_like(picture), (x, y - 20), (74, 108), 0, 0, 360, 1, -1)
    cv2.ellipse(opacity, (x, y + 330), (185, 250), 0, 0, 360, 1, -1)
    layers = np.dstack([picture, opacity])[y - 130 :, x - 190 : x + 190]
    scale = face_width / (2 * _FACE_WIDTH)
    layers = cv2.resize(layers, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return layers[..., :1], layers[..., 1:], (190 * scale, 130 * scale)


@cache
def backdrop(size):
    """The ceiling, windows and wall of a classroom."""
    return cv2.resize(footage("classroom")[0][:80], size)


def staged(people, size=VGA):
    """Each (person, x, y, face width) stands in front of those before, with their face at x, y."""
    image = backdrop(size).copy()
    for person, x, y, face_width in people:
        picture, opacity, (face_x, face_y) = bust(person, face_width)
        left, top = round(x - face_x), round(y - face_y)
        place = image[max(top, 0) : top + len(picture), max(left, 0) : left + picture.shape[1]]
        rows, columns = max(-top, 0), max(-left, 0)
        seen = np.s_[rows : rows + place.shape[0], columns : columns + place.shape[1]]
        place[:] = place + opacity[seen] * (picture[seen] - place)
    return image


def group(first_person, face_width, size=(1650, 1100)):
    """29 people in three rows, shoulder to shoulder."""
    rows = zip((11, 9, 9), (0.3, 0.42, 0.56), strict=True)
    places = [((n + 0.7) / (count + 0.4), y) for count, y in rows for n in range(count)]
    return [
        (first_person + n, x * size[0], y * size[1] + 7 * (n % 3), face_width)
        for n, (x, y) in enumerate(places)
    ]


def swaying(count, size, first_person=400):
    """A second at 30 Hz that loops: up to 16 people who sway, through a noisy sensor."""
    rng, across = np.random.default_rng(0), max(1, math.ceil(count**0.5))
    face_width = round((100, 100, 70, 50, 44)[across] * size[1] / VGA[1])
    frames = []
    for phase in np.linspace(0, 2 * np.pi, 30, endpoint=False):
        people = [
            (
                first_person + n,
                (n % across + 0.5) / across * size[0] + 0.15 * face_width * np.sin(phase + n),
                (n // across + 0.4) / across * size[1],
                face_width,
            )
            for n in range(count)
        ]
        frames.append(
            cv2.add(staged(people, size), rng.integers(7, size=(*size[::-1], 3), dtype="u1"))
        )
    return frames


def who_is_at(result, x, y):
    """The id of the person whose visible face covers a point, or None."""
    for person in result.people:
        left, top, width, height = person.box
        if person.face and left <= x < left + width and top <= y < top + height:
            return person.id
    return None


def crossing(first_person, speeds, widths=(64, 60), fps=30):
    """Frames of two people who pass each other, the first in front, and where their faces are.

    `speeds` are in pixels a second. They start and end four face widths apart.
    """
    half = 4 * max(widths) / sum(speeds)
    for time in np.arange(-half, half, 1 / fps):
        front = (first_person, 320 + speeds[0] * time, 200, widths[0])
        back = (first_person + 1, 320 - speeds[1] * time, 195, widths[1])
        yield staged([back, front]), (front[1:3], back[1:3])


def with_hand_over(image, x, y, face_width):
    """A blank oval of skin colour hides the whole face."""
    axes = round(0.55 * face_width), round(0.65 * face_width)
    return cv2.ellipse(
        image.copy(), (x, y + face_width // 10), axes, 0, 0, 360, (130, 150, 190), -1
    )


def padded(image, size=VGA):
    below, beside = size[1] - image.shape[0], size[0] - image.shape[1]
    return cv2.copyMakeBorder(image, below, 0, 0, beside, cv2.BORDER_REPLICATE)


def with_sensor_noise(frames):
    rng = np.random.default_rng(0)
    return [cv2.add(frame, rng.integers(7, size=frame.shape, dtype="u1")) for frame in frames]


@cache
def talker(actor, acted="neutral"):
    """A sentence at 30 Hz, there and back, without the black that some start with."""
    path = DATA / f"faces/talking/actor{actor}_sentence1_{acted}.mp4"
    frames = [image for _, image in clip(path) if image.mean() > 30][:75]
    return frames + frames[::-1]


def remember(folder, *actors):
    """Each from another sentence than the scenes show."""
    for actor in actors:
        clip = DATA / f"faces/talking/actor{actor}_sentence4_neutral.mp4"
        command = "-m", "affect_node.cli", "residents", "add", f"actor{actor}", clip
        subprocess.run(
            [sys.executable, *command, "--state", folder], check=True, capture_output=True
        )


def one_talker(size=VGA, actor=1, acted="neutral"):
    fitted = size[1] * 4 // 3, size[1]
    return with_sensor_noise(padded(cv2.resize(one, fitted), size) for one in talker(actor, acted))


def eight_talkers():
    """Two rows of four, 1280x480."""
    clips = [talker(actor) for actor in (1, 3, 5, 7, 9)]
    clips += [talker(actor, "happy") for actor in (1, 3, 5)]
    frames = []
    for number in range(150):
        tiles = [cv2.resize(one[number % len(one)], (320, 240)) for one in clips]
        frames.append(np.vstack([np.hstack(tiles[:4]), np.hstack(tiles[4:])]))
    return with_sensor_noise(frames)


def four_walkers():
    """walking.mp4 beside its mirror image, there and back, at 30 Hz and 1280x480."""
    halves = [padded(cv2.resize(frame, (640, 360))) for frame in footage("walking")]
    frames = [np.hstack([half, half[:, ::-1]]) for half in halves + halves[::-1]]
    return with_sensor_noise(frames[n * 12 // 30] for n in range(len(frames) * 30 // 12))


def filmed(name, size):
    """300 frames of a video, there and back, as large as fits the size."""
    scale = min(np.divide(size, footage(name)[0].shape[1::-1]))
    frames = [
        padded(cv2.resize(one, None, fx=scale, fy=scale), size) for one in footage(name)[:150]
    ]
    return ((frames + frames[::-1]) * 2)[:300]
