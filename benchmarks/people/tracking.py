"""Finding and following people: the figures of docs/people.md.

python -m benchmarks people tracking [groups] [newcomers] [ids] [gaps]
"""

import sys
from itertools import product

import cv2
import numpy as np

from affect_node import Perceiver, Settings
from benchmarks.scenes.mountings import turned_away
from benchmarks.scenes.staging import (
    FULL_HD,
    VGA,
    crossing,
    footage,
    group,
    staged,
    talker,
    who_is_at,
    with_hand_over,
)

FIRST_PERSON = 200  # the finder's thresholds were chosen on those before


def perceiver(bodies=False, **parameters):
    return Perceiver(
        Settings.from_mapping({"body.source": "camera" if bodies else "none"} | parameters)
    )


def groups():
    finder = perceiver()
    for size, face_width in [((1650, 1100), 40), ((1650, 1100), 55), ((4000, 2667), 120)]:
        found = others = 0
        for photograph in range(6):
            people = group(FIRST_PERSON + 29 * photograph, face_width, size)
            finder.reset()
            result = finder.process(staged(people, size), 0)
            hits = {who_is_at(result, x, y) for _, x, y, _ in people} - {None}
            found, others = found + len(hits), others + len(result.people) - len(hits)
        print(f"groups of 29, {size}, {face_width} px faces: {found} of 174, and {others} false")


def newcomers():
    """Someone appears from nowhere, at a random place and moment, beside someone already there."""
    rng, finder = np.random.default_rng(0), perceiver()
    for size, face_width in [(VGA, 40), (VGA, 100), *((FULL_HD, px) for px in (40, 70, 200))]:
        resident, clock, delays = (0, 60, 70, 60), 0, []
        before = staged([resident], size)
        for person in range(FIRST_PERSON, FIRST_PERSON + 20):
            x, y = rng.uniform((140 + face_width, face_width), np.subtract(size, face_width))
            after = staged([resident, (person, x, y, face_width)], size)
            frames = [before] * rng.integers(14, 26) + [after] * 90
            for waited, frame in enumerate(frames, start=90 - len(frames)):
                clock += 1 / 30
                if who_is_at(finder.process(frame, clock), x, y) and waited >= 0:
                    break
            delays.append((waited + 1) / 30)
        print(
            f"newcomers, {size}, {face_width} px: median {np.median(delays):.2f} s, worst "
            f"{max(delays):.2f} s, {sum(np.array(delays) <= 0.5)} of 20 within 0.5 s"
        )


def ids():
    for bodies in (False, True):
        finder, kept = perceiver(bodies), []
        for n, speeds in enumerate([(300, 300), (120, 120), (0, 120), (120, 0), (200, 80)] * 2):
            finder.reset()
            names = []
            for number, (frame, places) in enumerate(
                crossing(FIRST_PERSON + 2 * n, speeds, fps=15)
            ):
                result = finder.process(frame, number / 15)
                names.append([who_is_at(result, *place) for place in places])
            first = next((pair for pair in names if all(pair)), None)
            kept.append(first == names[-1])
        print(f"ids kept through a crossing, bodies {bodies}: {sum(kept)} of {len(kept)}")

        kept = []
        for person in range(FIRST_PERSON, FIRST_PERSON + 10):
            finder.reset()
            clear = staged([(person, 320, 200, 90)])
            frames = [clear] * 3 + [with_hand_over(clear, 320, 200, 90)] * 25 + [clear] * 3
            names = [finder.process(frame, n / 5).focus for n, frame in enumerate(frames)]
            kept.append(names[0] is not None and names[0] == names[-1])
        print(f"ids kept through 5 s of a hidden face, bodies {bodies}: {sum(kept)} of {len(kept)}")

    for name, fps, people in [
        ("crying-then-smiling", 24, 1),
        ("head-pose-female", 12, 1),
        ("head-pose-female-and-male", 12, 2),
        ("walking-and-pause", 12, 3),
        ("walking", 12, 2),
        ("classroom", 15, 4),
    ]:
        finder = perceiver(True, **{"face.min_size": 40 if people == 1 else 14})
        results = [finder.process(frame, n / fps) for n, frame in enumerate(footage(name))]
        seen = [person for result in results for person in result.people]
        print(
            f"{name}: {len({person.id for person in seen})} ids for {people} people; present in "
            f"{len(seen)} of {people * len(results)}, with a face in "
            f"{sum(bool(person.face) for person in seen)}, with a body in "
            f"{sum(bool(person.body) for person in seen)}"
        )


def gaps():
    """Five actors, filmed before one wall. After the gap comes the same one, or another."""

    def after_a_turn(before, after):
        return enumerate(turned_away(before[::3], after[::3], fps=10))

    def after_a_stall(before, after):
        return [*enumerate(before[:30:3]), *enumerate(after[60:75:3], start=200)]

    finder, actors = perceiver(), (1, 3, 5, 7, 9)
    for gap in (after_a_turn, after_a_stall):
        kept = {True: [], False: []}
        for one, other in product(actors, actors):
            for acted in ("neutral", "happy", "sad") if one == other else ("neutral",):
                finder.reset()
                frames = gap(talker(one, acted), talker(other, acted))
                first, *_, last = (finder.process(frame, n / 10).people for n, frame in frames)
                kept[one == other].append(first[0].id in {person.id for person in last})
        print(
            f"{gap.__name__}: {sum(kept[True])} of {len(kept[True])} keep their id, and "
            f"{sum(kept[False])} of {len(kept[False])} others are given it"
        )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    parts = {part.__name__: part for part in (groups, newcomers, ids, gaps)}
    for part in sys.argv[1:] or parts:
        parts[part]()
