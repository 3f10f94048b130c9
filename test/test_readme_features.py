"""The README's features, on the two faces that come with our dependencies.

These need no data beside the checkout. Other files test the same features on many more people.
"""

from functools import cache

import cv2
import numpy as np
import pandas as pd
import pytest
from command import output, rows
from figures import STANDING
from films import write_video
from footage import portrait, room

from affect_node import FaceModel, Perceiver, Settings
from affect_node.body.skeleton import Skeleton
from affect_node.face.datasets import read_samples
from affect_node.offline.recordings import read_frames
from affect_node.ros.demo import sample_clip
from affect_node.scene.view import Reports


@cache
def man():
    """Four seconds of a man who talks in a car, at ten frames a second."""
    frames = read_frames([str(sample_clip())], crops=False, fps=10, skip=print)
    return [room((cv2.resize(one.image, (352, 288)), 280, 60)) for one in frames][::3]


def woman(count=10):
    return [room((portrait(), 10, 60))] * count


def both():
    return [room((portrait(), 10, 60), (frame[60:348, 280:632], 280, 60)) for frame in man()]


def there_and_back(times):
    return (man() + man()[::-1]) * times


def remembered(home, folder):
    here = home(folder)
    here.ask("remember", here.person(man()[:20]).id, "carl")
    return here


def test_a_resident_is_named_after_a_restart_and_a_stranger_is_not(home, tmp_path):
    remembered(home, tmp_path).close()
    later = home(tmp_path)
    assert later.show(both()[20:])[-1] == [None, "carl"]
    later.ask("forget", "carl")
    assert later.names(both()[20:]) == {None}


def test_someone_who_opts_out_is_left_out_and_another_resident_is_still_read(home, tmp_path):
    here = remembered(home, tmp_path)
    here.ask("remember", here.person(woman(20), after=20).id, "grace")
    assert home(tmp_path).show(both()[:10])[-1] == ["grace", "carl"]
    here.ask("exclude", "carl")
    assert home(tmp_path).names(both()[:10]) == {"grace"}


def test_a_lesson_changes_how_that_resident_alone_is_read(home, tmp_path):
    def disgust():
        people = sorted(home(tmp_path).results(both())[-1].people, key=lambda one: one.box)
        return [person.probabilities["disgust"] for person in people]

    here = remembered(home, tmp_path)
    here.results(man()[20:])
    her, him = disgust()
    here.ask("teach", "carl", "disgust")
    her_after, him_after = disgust()
    assert him_after > him + 0.2
    assert her_after == pytest.approx(her, abs=0.01)


def test_a_round_learns_a_residents_usual_face_and_erase_undoes_it(home, tmp_path):
    def seconds_learned():
        return sum(one.baseline.seconds for one in home(tmp_path).household.roster.models.values())

    here = remembered(home, tmp_path)
    here.ask("teach", "carl", "neutral")  # whatever the factory model makes of his face
    here.results(there_and_back(3))
    before = seconds_learned()
    assert here.round().verdict != "failed"
    assert seconds_learned() > before + 5
    here.ask("erase")
    assert seconds_learned() == 0


def test_a_resident_moves_to_another_robot_and_is_scored_there(tmp_path):
    film, file = write_video(tmp_path / "carl.mp4", man()), tmp_path / "carl.resident"
    old, new = (("--state", tmp_path / name) for name in ("old", "new"))
    output("residents", "add", "carl", film, *old)
    output("residents", "teach", "carl", "disgust", film, *old)
    output("residents", "export", "carl", "-o", file, *old)
    output("residents", "import", file, *new)
    last = rows("analyze", film, *new)[-1]
    assert (last["name"], last["emotion"]) == ("carl", "disgust")

    (labels := tmp_path / "labels.csv").write_text("source,emotion\ncarl.mp4,disgust\n")
    scores = output("evaluate", "recordings", labels, *new)
    assert "factory" in scores and "learned" in scores and "disgust" in scores


def test_events_say_who_came_attended_and_left(home):
    here = home(None)
    assert here.person(woman(20)).attention > 0.6
    here.results([room()] * 110)
    events = [one.event for one in here.events if one.event not in ("emotion", "mood")]
    assert events[:2] == ["arrived", "attending"] and events[-1] == "left"


def test_a_talker_speaks_and_takes_the_focus_from_a_photograph(home):
    results = home(None).results(both() + both()[::-1])
    photograph, talker = sorted(results[-1].people, key=lambda one: one.box)
    assert (photograph.is_picture, talker.is_picture) == (True, False)
    assert {one.id for result in results for one in result.people if one.speaking} == {talker.id}
    assert results[-1].focus == talker.id


def test_an_id_follows_a_moving_face_and_ends_at_a_cut(home):
    here = home(None)
    ids = {one.focus for one in here.results([room((portrait(), x, 60)) for x in range(0, 200, 8)])}
    assert len(ids) == 1 and None not in ids
    x, y, side, _ = here.last.person_in_focus.box
    left, top, own_side, _ = home(None).person(man()[:1]).box
    scale = side / own_side
    into_her_place = np.array([[scale, 0, x - scale * left], [0, scale, y - scale * top]])
    (person,) = here.results([cv2.warpAffine(man()[0], into_her_place, (640, 480))])[0].people
    assert person.id not in ids


@pytest.mark.parametrize(("quarters", "roll"), [(1, -90), (-1, 90)])
def test_a_camera_on_its_side_gives_the_same_crop(quarters, roll):
    (level,) = Perceiver().process(portrait(), 0).people
    (turned,) = Perceiver().process(np.rot90(portrait(), quarters), 0).people
    assert turned.head.roll - level.head.roll == pytest.approx(roll, abs=4)
    assert np.corrcoef(turned.crop().ravel(), level.crop().ravel())[0, 1] > 0.85


def test_two_who_walk_up_to_each_other_interact():
    def walker(x, facing, moment):
        """In profile, three metres from a Kinect."""
        joints = np.array([(x, y - 0.6, 3 + across * facing) for across, y in STANDING.values()])
        swing = facing * np.sin(2 * np.pi * moment)
        for number, name in enumerate(STANDING):
            side, _, part = name.partition("_")
            reach = {"knee": 0.12, "ankle": 0.25, "elbow": -0.06, "wrist": -0.14}.get(part, 0)
            joints[number, 0] += reach * swing * (1 if side == "left" else -1)
        return Skeleton(tuple(STANDING), joints, np.ones(len(joints)))

    def labels(speed):
        settings = Settings.from_mapping({"body.source": "markers", "body.interactions": True})
        perceiver, said = Perceiver(settings), set()
        for moment in np.arange(0, 2.6, 1 / 15):
            gap, step = 2.4 - speed * moment, moment * bool(speed)
            skeletons = {"a": walker(-1.2, 1, 0), "b": walker(gap - 1.2, -1, step)}
            result = perceiver.process(None, moment, reports=Reports(skeletons=skeletons))
            said.update(one.label for one in result.interactions)
        return said

    assert (labels(speed=0.7), labels(speed=0)) == ({"approaching"}, set())


def test_faces_saved_from_a_video_train_a_model_that_gives_their_labels(tmp_path):
    faces, model = tmp_path / "faces", tmp_path / "model"
    output("analyze", write_video(tmp_path / "two.mp4", both()), "--save-faces", faces)
    listing = pd.read_csv(faces / "labels.csv")
    people = listing["person"].unique()
    listing["label"] = listing["person"].map(dict(zip(people, ("fear", "disgust"), strict=True)))
    listing.to_csv(faces / "labels.csv", index=False)
    recipe = ("--epochs", 8, "--batch-size", 8, "--learning-rate", 0.003)
    output("train", "face", faces, "-o", model, "--fine-tune", "shipped", *recipe)

    samples = list(read_samples(faces, training=True))
    crops, labels = (
        [cv2.imread(str(one.image)) for one in samples],
        [one.category for one in samples],
    )

    def accuracy(folder):
        return np.mean(FaceModel.load(folder).predict(crops).probabilities.argmax(axis=1) == labels)

    assert accuracy(None) < 0.5 < accuracy(model)
