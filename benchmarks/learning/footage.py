"""Households of KDEF's sitters as short videos, in which each picture fades into the next."""

import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.face.degrade import to_bytes

FPS, FADE_FRAMES, SIZE = 6, 4, (320, 288)
CODES = dict(zip(CATEGORIES, ("NE", "HA", "SA", "SU", "AF", "DI", "AN"), strict=False))
VIEWS = ("front", "half turned", "profile", "far", "dark")
MOSTLY_NEUTRAL = ("neutral",) * 13 + tuple(CODES)  # 14 of 20
_POSES = {"front": "S", "half turned": "H", "profile": "F", "far": "S", "dark": "S"}
_NEAR_SCALE, _FAR_SCALE = 0.7, 0.16  # a face of about 120 pixels, and of 28
_NIGHT, _NIGHT_NOISE = 1 / 7, 3


@dataclass(frozen=True)
class Shot:
    category: str
    view: str = "front"
    side: str = "L"
    frames: int = 2  # after the fade


@dataclass(frozen=True)
class Clip:
    person: str
    path: Path
    shots: list[tuple[float, float, Shot]]  # each with its start and end, once it has faded in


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


CAMERAS = {camera.__name__: camera for camera in (flicker, oversharpened, night, column_noise)}


def people_in(kdef, held_out):
    """The method was chosen on people 01 to 08 of each sex, and is reported on 09 to 17."""
    numbers = range(9, 18) if held_out else range(1, 9)
    return [
        f"{sex}{one:02}" for one in numbers for sex in "FM" if (kdef / f"A{sex}{one:02}").is_dir()
    ]


class Studio:
    """`camera` is a function of a grey frame, for a poor one."""

    def __init__(self, kdef, folder, camera=None):
        self.kdef, self.folder, self.camera = kdef, folder, camera
        self.rng, self.made = np.random.default_rng(0), Counter()

    def households(self, held_out=True):
        """Two women and two men each, with the session to learn on and the one to be scored on."""
        people = people_in(self.kdef, held_out)
        for number in range(len(people) // 4):
            yield people[4 * number : 4 * number + 4], *("AB" if number % 2 else "BA")

    def photograph(self, person, session, category, view="front", side="L"):
        pose = _POSES[view] + side * (_POSES[view] != "S")
        return self.kdef / f"{session}{person}" / f"{session}{person}{CODES[category]}{pose}.JPG"

    def daily_life(self, people, session, shown=MOSTLY_NEUTRAL, hard=True):
        """Each person comes twice. With each expression they turn away, and then walk off or dim
        the light."""

        def act(category):
            side, poor = self.rng.choice(["L", "R"]), self.rng.choice(["far", "dark"])
            views = ("front", "half turned", "profile", "half turned", "front", poor, "front")
            frames = (2, 1, 6, 1, 1, 4, 1)
            shots = [Shot(category, view, side, n) for view, n in zip(views, frames, strict=True)]
            return (
                shots if hard else [Shot(category, frames=4), Shot(category, "half turned", side)]
            )

        halves = [np.array_split(self.rng.permutation(shown), 2) for _ in people]
        return [
            self.film(person, session, [shot for one in own[half] for shot in act(str(one))])
            for half in (0, 1)
            for person, own in zip(people, halves, strict=True)
        ]

    def examination(self, person, session, view, categories=tuple(CODES)):
        """They are named from the front, and change expression only once they are in that view."""
        side = self.rng.choice(["L", "R"])
        way = ["front"] + ["half turned"] * (view == "profile") + [view]
        shots = [Shot("neutral", one, side, 3) for one in way]
        shots += [Shot(str(one), view, side, 6) for one in self.rng.permutation(categories)]
        clip = self.film(person, session, shots)
        return Clip(person, clip.path, [one for one in clip.shots if one[2].frames == 6])

    def film(self, person, session, shots):
        self.made[person] += 1
        path, times, count, last = self.folder / f"{person}-{self.made[person]}.mp4", [], 0, None
        video = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"mp4v"), FPS, SIZE)
        for shot in shots:
            photograph = self.photograph(person, session, shot.category, shot.view, shot.side)
            if not photograph.exists():
                continue
            now = (
                cv2.resize(cv2.imread(str(photograph), cv2.IMREAD_REDUCED_COLOR_2), (281, 381))
                * 1.0,
                np.log(_FAR_SCALE if shot.view == "far" else _NEAR_SCALE),
                np.log(_NIGHT if shot.view == "dark" else 1),
            )
            fade = np.arange(1, FADE_FRAMES + 1) / (FADE_FRAMES + 1) if last else []
            for share in [*map(float, fade), *[1] * shot.frames]:
                mixed = (a + share * (b - a) for a, b in zip(last or now, now, strict=True))
                video.write(self._frame(*mixed))
            count, last = count + len(fade) + shot.frames, now
            times.append(((count - shot.frames) / FPS, count / FPS, shot))
        video.release()
        return Clip(person, path, times)

    def _frame(self, picture, log_scale, log_light):
        """The sitter sways a little."""
        scale, light = math.exp(log_scale + self.rng.normal(0, 0.01)), math.exp(log_light)
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        centre = np.array(picture.shape[1::-1]) / 2
        warp = cv2.getRotationMatrix2D(centre, self.rng.normal(0, 1.5), 1)
        warp[:, 2] += np.array(SIZE) / 2 - centre + self.rng.normal(0, 2 * scale, 2)
        frame = light * cv2.warpAffine(picture, warp, SIZE, borderMode=cv2.BORDER_REPLICATE)
        if light < 0.99:
            frame += _NIGHT_NOISE * (1 - light) * self.rng.standard_normal((*SIZE[::-1], 1), "f4")
        if not self.camera:
            return to_bytes(frame)
        grey = self.camera(cv2.cvtColor(to_bytes(frame), cv2.COLOR_BGR2GRAY), self.rng)
        return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
