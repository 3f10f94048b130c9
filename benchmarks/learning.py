"""What learning gains on real people, through `affect analyze` on whole frames.

Households of four KDEF sitters learn on one photo session, and are scored on the other. The
talking actors learn on some sentences, and are scored on the others.
"""

import shutil
from collections import defaultdict
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import typer
from learning_footage import (
    CODES,
    SETTINGS,
    TURNS,
    Clip,
    Studio,
    affect,
    learn,
    percent,
    print_table,
    recalls,
    score,
)
from learning_rivals import as_sensitive, plain_pseudo_labelling
from staging import DATA
from staging import clip as frames_of

app = typer.Typer()
Rivals = Annotated[bool, typer.Option(help="Also the methods that ours is compared with.")]
TALKING = DATA / "faces/talking"


def without_labels(results, folder, enrolled, daily_life, examination, rivals):
    """The rows that KDEF and the talking clips share."""

    def learned(method, start=None):
        state = folder / method
        if start:
            shutil.copytree(start, state)
        learn(daily_life, state)
        results[method] += score(examination, "--state", state)

    results["frozen"] += score(examination)
    if rivals:
        (empty := folder / "empty").mkdir()
        with as_sensitive():
            results["frozen, and as sensitive"] += score(examination, "--state", empty)
        with plain_pseudo_labelling():
            learned("plain pseudo-labelling")
    learned("ours, nobody named")
    learned("ours, residents named", enrolled)


def taught(state, enrolled, lessons):
    shutil.copytree(enrolled, state)
    for person, category, path in lessons:
        affect("residents", "teach", person, category, path, "--state", state, *SETTINGS)
    return state


@app.command()
def kdef(folder: Path, households: int = 8, rivals: Rivals = True, teaching: bool = True) -> None:
    """Accuracy and recalls are over front and half-turned views. The table grows as it runs."""
    results, elsewhere = defaultdict(list), None
    with TemporaryDirectory() as scratch:
        studio = Studio(folder, Path(scratch))
        for people, seen, unseen in islice(studio.households(), households):
            home = Path(scratch) / people[0]
            for person in people:
                portraits = [studio.photograph(person, seen, one) for one in ("neutral", "happy")]
                affect("residents", "add", person, *portraits, "--state", home / "enrolled")
            test = studio.examination(people, unseen)
            life = studio.daily_life(people, seen)
            without_labels(results, home, home / "enrolled", life, test, rivals)
            if not teaching:
                print_table(results)
                continue

            acts = [(person, category) for person in people for category in CODES]
            lessons = {
                "one frontal photograph a category": [
                    (who, what, studio.photograph(who, seen, what)) for who, what in acts
                ],
                "true labels: one turn of the head a category": [
                    (who, what, studio.film(who, seen, [(what, TURNS[0] + TURNS[1])]).path)
                    for who, what in acts
                ],
            }
            for method, own in lessons.items():
                state = taught(home / method, home / "enrolled", own)
                results[method] += score(test, "--state", state)
            if elsewhere:
                results["strangers, frozen"] += results["frozen"][
                    -sum(len(c.truth) for c in test) :
                ]
                results["strangers, after others' lessons"] += score(test, "--state", elsewhere)
            elsewhere = state
            print_table(results)


@app.command()
def sad(folder: Path, households: int = 8) -> None:
    """Residents who are sad whenever they are seen, scored on the other session's sad faces."""
    results = defaultdict(list)
    with TemporaryDirectory() as scratch:
        studio = Studio(folder, Path(scratch))
        for people, seen, unseen in islice(studio.households(), households):
            state = Path(scratch) / people[0]
            for person in people:
                portrait = studio.photograph(person, seen, "neutral")
                affect("residents", "add", person, portrait, "--state", state)
            acts = [("sad", turn) for turn in TURNS * 2]
            test = [studio.film(one, unseen, acts, lambda act, _: act > 1) for one in people]
            learn(studio.daily_life(people, seen, ("sad",) * 16), state)
            results["frozen"] += score(test)
            results["after being sad throughout"] += score(test, "--state", state)
    for method, marks in results.items():
        print(f"| {method} | {percent(recalls(marks)['sad'])} |")


@app.command()
def talking(
    actors: int = 5, rivals: Rivals = True, unlabelled: bool = True, sentences: int = 4
) -> None:
    """Without labels on the first two sentences, 70% neutral; or taught on each of the first
    `sentences` in turn. The other pair of sentences is scored, at ten frames a second, but
    for the black that some clips start with."""
    clips, results = defaultdict(list), defaultdict(list)
    for path in sorted(TALKING.glob("*.mp4")):
        actor, sentence, category = path.stem.split("_")
        lit = [number for number, (_, image) in enumerate(frames_of(path)) if image.mean() > 5]
        truth = {number: (category, "front") for number in lit if number % 3 == 0}
        clips[actor].append((int(sentence[-1]), category, Clip(actor, path, truth)))
    rows = [row for own in islice(clips.values(), actors) for row in own]
    test = [clip for sentence, _, clip in rows if sentence > 2]
    life = [
        clip
        for sentence, category, clip in rows
        if sentence <= 2
        for _ in range(6 if category == "neutral" else sentence == 1)
    ]
    np.random.default_rng(0).shuffle(life)
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        for sentence, category, clip in rows:
            if (sentence, category) == (1, "neutral"):
                affect("residents", "add", clip.person, clip.path, "--state", home / "enrolled")
        if unlabelled:
            without_labels(results, home, home / "enrolled", life, test, rivals)
        for own in range(1, sentences + 1):
            lessons = [(clip.person, what, clip.path) for one, what, clip in rows if one == own]
            state = taught(home / f"taught-{own}", home / "enrolled", lessons)
            others = [clip for sentence, _, clip in rows if (sentence > 2) != (own > 2)]
            results["one clip a category"] += score(others, "--state", state)
    print("| method | calm speech read as neutral | mean recall |")
    for method, marks in results.items():
        right = recalls(marks)
        mean = percent([np.mean(own) for own in right.values()])
        print(f"| {method} | {percent(right['neutral'])} | {mean} |")


if __name__ == "__main__":
    app()
