"""How soon residents are named, how often wrongly, and whether an opt-out holds.

python -m benchmarks residents naming [KDEF_FOLDER]

Residents are added as `affect residents add` does it. Each frame's sightings go to several
households, as `affect analyze` would give them to one. Strangers are read, which is the weaker
setting: by default, nobody but a resident is shown beside an opt-out.
"""

import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from affect_node import Settings
from affect_node.errors import AffectError
from affect_node.household import Household
from affect_node.offline.recordings import read_frames
from affect_node.offline.residents import StateEditor
from affect_node.residents.distance import SURE, distance
from affect_node.residents.enrolment import check_likeness
from affect_node.residents.gallery import Gallery
from affect_node.residents.model import Embedder
from affect_node.residents.portraits import Portraits
from affect_node.residents.resident import Resident
from affect_node.scene import Scene
from affect_node.scene.view import Reports, View
from affect_node.vision.tracker import random_names
from benchmarks.residents.cohort import fairface
from benchmarks.scenes.staging import DATA

SETTINGS = Settings.from_mapping({"body.source": "none", "residents.strangers": "read"})
_FPS = 30
_NOISE = np.random.default_rng(0)


def dim(image):
    return (image * 0.25 + _NOISE.normal(0, 3, image.shape)).clip(0, 255).astype(np.uint8)


def far(image):
    """Faces of about 50 pixels."""
    return cv2.resize(image, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)


def blurred(image):
    return cv2.GaussianBlur(image, (0, 0), 4)


def masked(image):
    return cv2.rectangle(image.copy(), (100, 165), (270, 270), (200, 170, 120), -1)


class Stage:
    def __init__(self, scratch):
        self._scratch = Path(scratch)
        self._scene = Scene(SETTINGS, 48, random_names(0))
        self._now = 0.0
        self.seconds = Counter()  # of CPU: in the scene, and in the first household

    def templates(self, files_by_name):
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        for name, files in files_by_name.items():
            try:
                StateEditor(SETTINGS, folder).add(name, list(map(str, files)))
            except AffectError as error:
                print(f"{name} was not added: {error}")
        return {one.name: one.template for one in Household(SETTINGS, folder).roster.gallery}

    def household(self, templates, names, excluded=False):
        household = Household(SETTINGS)
        for name in templates.keys() & names:
            resident = Resident(name, templates[name], excluded)
            household.keeper.change(lambda state, one=resident: state.save_resident(one))
        return household

    def play(self, images, households):
        """For each household and frame, the names of those who are published."""
        self._scene.reset()
        self._now += 10
        names = [[] for _ in households]
        for image in images:
            self._now += 1 / _FPS
            view, times = View(image, Reports()), [time.process_time()]
            sightings = self._scene.observe(view, self._now)
            for household, seen in zip(households, names, strict=True):
                times.append(time.process_time())
                tracks = household.follow(
                    sightings, self._scene.ids, view, lambda it: it, self._now
                )
                seen.append([one.seen.name for one in tracks if one.standing.is_read])
            spent = np.diff([*times, time.process_time()])
            self.seconds.update(scene=spent[0], naming=spent[1], frames=1)
        return names

    def table(self, title, templates, probes, groups):
        """`probes` are (row, who, images). Those outside a group are its strangers."""
        everyone = self.household(templates, templates)
        homes = [
            (group, self.household(templates, group), self.household(templates, group, True))
            for group in groups
        ]
        rows = defaultdict(Counter)
        for row, who, images in probes:
            _, _, opted_out = next(home for home in homes if who in home[0])
            _, others, others_out = next(home for home in homes if who not in home[0])
            own, strange, leaked, bystander = self.play(
                images, [everyone, others, opted_out, others_out]
            )
            rows[row].update(
                trials=1,
                named=any(who in frame for frame in own[:_FPS]),
                wrong=any(name not in (who, None) for frame in own + strange for name in frame),
                leaked=any(leaked),
                published=any(bystander[:_FPS]),
            )
        print(f"\n| {title} | trials | named | wrong names | opt-outs shown | others shown |")
        for row, n in rows.items():
            named, published = (f"{n[key] / n['trials']:.0%}" for key in ("named", "published"))
            print(
                f"| {row} | {n['trials']} | {named} | {n['wrong']} | {n['leaked']} | {published} |"
            )


def clip(path):
    """A second and a half, from the end of its fade from black."""
    images = [frame.image for frame in read_frames([str(path)], False, _FPS, print)]
    levels = np.array([image[::16, ::16].mean() for image in images])
    return images[np.argmax(levels > 0.9 * np.median(levels)) :][: _FPS * 3 // 2]


def talking(stage):
    clips = sorted((DATA / "faces/talking").glob("*.mp4"))
    actor = {path: path.name.partition("_")[0] for path in clips}
    first = {actor[path]: [path] for path in clips if "sentence1_neutral" in path.name}
    templates = stage.templates(first)

    def probes():
        for number, path in enumerate(
            path for path in clips if "sentence2" in path.name or "sentence3" in path.name
        ):
            images = clip(path)
            yield "as filmed", actor[path], images
            change = (dim, far, blurred, masked)[(number + number // 6) % 4]
            yield change.__name__, actor[path], map(change, images)

    groups = [templates.keys() - {name} for name in templates]
    stage.table("talking clips; added from one", templates, probes(), groups)
    return templates


def kdef(stage, folder):
    files = sorted(folder.rglob("[AB][FM][01]*.JPG"))
    files = [file for file in files if 9 <= int(file.name[2:4]) <= 17]
    people = sorted({file.name[1:4] for file in files})

    def probes():
        for file in files:
            if file.name[0] == "B" and file.stem[6:] in ("S", "HL"):
                row = "neutral" if file.stem[4:] == "NES" else "other expressions"
                image = cv2.imread(str(file), cv2.IMREAD_REDUCED_COLOR_4)
                yield "half turned" if file.stem[6] == "H" else row, file.name[1:4], [image]

    for title, pattern in ("one neutral picture", "NES"), ("seven pictures", "??S"):
        added = {who: [one for one in files if one.match(f"A{who}{pattern}.*")] for who in people}
        templates = stage.templates(added)
        stage.table(f"KDEF; added from {title}", templates, probes(), [people[::2], people[1::2]])
        refusals(templates, probes())
    return templates


def refusals(templates, probes):
    """Whose faces `remember` and `teach` accept under a name."""
    portraits, accepted = Portraits(SETTINGS, 48), defaultdict(list)
    for _, who, (image,) in probes:
        if (portrait := portraits.of_picture(image, 0.0, True)) and portrait.view is not None:
            for name, template in templates.items():
                resident, is_accepted = Resident(name, template), False
                with suppress(AffectError):
                    check_likeness(Gallery([resident]), resident, portrait.view[None])
                    is_accepted = True
                accepted["their own" if name == who else "another's"].append(is_accepted)
    print({whose: f"{np.mean(marks):.1%} of {len(marks)}" for whose, marks in accepted.items()})


def strangers(stage, templates):
    """FairFace has some people twice, so its pairs give an upper bound."""
    home, portraits = stage.household(templates, templates), Portraits(SETTINGS, 48)
    faces = []
    for row, picture in fairface(1):
        (names,) = stage.play([picture], [home])[0]
        portrait = portraits.of_picture(picture, 0.0, True)
        age = int(row["age"].rstrip("+").partition("-")[0])
        groups = {"all", row["race"], "60 and over" if age >= 60 else "under 60"}
        faces.append((groups, any(names), portrait.view if portrait else None))
    print(f"\n| FairFace | faces | named as one of {len(templates)} | pairs | pairs that match |")
    for group in sorted(set().union(*(groups for groups, _, _ in faces))):
        members = [face for face in faces if group in face[0]]
        views = np.array([view for _, _, view in members if view is not None])
        alike = sum((distance(views[:n], view) <= SURE).sum() for n, view in enumerate(views))
        named, pairs = sum(named for _, named, _ in members), len(views) * (len(views) - 1) // 2
        print(f"| {group} | {len(members)} | {named} | {pairs} | {alike} |")


def cost(stage, templates):
    images = clip(DATA / "faces/talking/actor1_sentence2_neutral.mp4")
    stage.seconds.clear()
    stage.play((images + images[::-1]) * 5, [stage.household(templates, templates)])
    scene, naming = (
        1e3 * stage.seconds[key] / stage.seconds["frames"] for key in ("scene", "naming")
    )
    print(f"\na talking resident, in ms of CPU a frame: naming {naming:.2f}, following {scene:.2f}")


def share_looks():
    """The households of one frame embed the same chip, so once is enough."""
    embed, latest = Embedder.__call__, {}

    def once(embedder, chip):
        if not np.array_equal(chip, latest.get("chip")):
            latest.update(chip=chip, embedding=embed(embedder, chip))
        return latest["embedding"]

    Embedder.__call__ = once


def main():
    cv2.setNumThreads(1)
    share_looks()
    with tempfile.TemporaryDirectory() as scratch:
        stage = Stage(scratch)
        actors = talking(stage)
        cost(stage, actors)
        if sys.argv[1:]:
            strangers(stage, actors | kdef(stage, Path(sys.argv[1])))


if __name__ == "__main__":
    main()
