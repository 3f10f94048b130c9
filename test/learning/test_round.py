"""Real rounds on real faces."""

import cv2
import numpy as np
import torch
from command import rows
from footage import validation_faces

from affect_node import FaceModel
from affect_node.face.config import SHIPPED_MODEL
from affect_node.face.degrade import noisy, to_bytes
from affect_node.face.reference import Reference
from affect_node.learning.job import UNTAUGHT, Job, Plan
from affect_node.learning.round import run_round
from affect_node.learning.round.gate import Trial, objection, trunk_objection
from affect_node.learning.round.labels import Labels
from affect_node.learning.round.shots import Shots
from affect_node.learning.round.version import Camera, Version

NEUTRAL, SAD = 0, 2


def striped(face, rng):
    return to_bytes(face * (1 + 0.35 * np.sin(np.arange(48)[:, None] * 1.3 + rng.uniform(0, 7))))


def grainy(face, rng):
    return noisy(face, 0.1, rng)


def seen(faces, camera):
    rng = np.random.default_rng(0)
    return np.array([camera(face, rng) for face in faces])


def learn(folder, faces, camera, taught=UNTAUGHT, current=SHIPPED_MODEL):
    """Each face is one track of two views."""
    tracks = np.arange(len(faces)).repeat(2)
    lessons = np.broadcast_to(taught, len(faces))[tracks]
    job = Job(seen(faces[tracks], camera), tracks, tracks, lessons)
    return run_round(Plan(factory=SHIPPED_MODEL, current=current, candidate=folder, seed=0), job)


def accuracy(folder, camera):
    faces, categories = validation_faces()
    prediction = FaceModel.load(folder).predict(seen(faces[-500:], camera))
    return (prediction.probabilities.argmax(axis=1) == categories[-500:]).mean()


def test_a_strange_camera_is_learned_and_a_good_one_is_still_read_as_before(tmp_path):
    faces, _ = validation_faces()
    assert learn(tmp_path / "1", faces[:80], striped).verdict == "accepted"
    gained = accuracy(tmp_path / "1", striped)
    assert gained > accuracy(None, striped) + 0.1
    assert accuracy(tmp_path / "1", grainy) > accuracy(None, grainy) - 0.015

    assert (
        learn(tmp_path / "2", faces[80:120], grainy, current=tmp_path / "1").verdict == "accepted"
    )
    assert accuracy(tmp_path / "2", striped) > gained - 0.02


def test_one_person_is_not_mistaken_for_a_camera(tmp_path):
    faces, _ = validation_faces()
    learn(tmp_path / "1", faces[[3] * 40], striped)
    assert not (tmp_path / "1" / "camera").exists()


def test_a_stream_that_is_90_percent_neutral_leaves_the_other_categories_their_recall(tmp_path):
    faces, categories = validation_faces()
    stream = np.r_[np.flatnonzero(categories == NEUTRAL)[:90], np.flatnonzero(categories)[:10]]
    assert learn(tmp_path / "1", faces[stream], grainy).verdict == "accepted"

    others = np.flatnonzero(categories != NEUTRAL)[-600:]
    before, after = (
        FaceModel.load(folder).predict(faces[others]).probabilities.argmax(axis=1)
        == categories[others]
        for folder in (None, tmp_path / "1")
    )
    assert after.mean() > before.mean() - 0.02


def test_one_person_who_is_always_sad_is_still_reported_as_sad(tmp_path):
    faces, categories = validation_faces()
    sad = faces[categories == SAD][:20]
    person = sad[[FaceModel.load().predict(sad).probabilities[:, SAD].argmax()]]
    current = SHIPPED_MODEL
    for folder in (tmp_path / "1", tmp_path / "2", tmp_path / "3"):
        verdict = learn(folder, person.repeat(40, axis=0), grainy, current=current)
        assert verdict.verdict == "accepted", verdict.reason
        current = folder

    assert FaceModel.load(current).predict(person).probabilities.argmax() == SAD


def test_nothing_is_learned_from_noise(tmp_path):
    noise = np.random.default_rng(1).integers(256, size=(60, 48, 48), dtype=np.uint8)
    verdict = learn(tmp_path / "1", noise, grainy)
    assert (verdict.verdict, list(tmp_path.iterdir())) == ("refused", [])


def test_ten_lessons_fix_a_misread_resting_face(tmp_path):
    faces, categories = validation_faces()
    answers = FaceModel.load().predict(faces[:600]).probabilities.argmax(axis=1)
    row = np.flatnonzero((categories[:600] == NEUTRAL) & (answers != NEUTRAL))[0]
    lessons = [NEUTRAL] * 10 + [UNTAUGHT] * 20  # its own wrong labels outnumber them
    assert learn(tmp_path / "1", faces[[row] * 30], grainy, lessons).verdict == "accepted"

    assert FaceModel.load(tmp_path / "1").predict(faces[[row]]).probabilities[0, NEUTRAL] > 0.7
    assert accuracy(tmp_path / "1", grainy) > accuracy(None, grainy) - 0.02


def test_the_gate_refuses_branches_that_forget():
    factory = Version.load(SHIPPED_MODEL)
    unlabelled = Labels(torch.zeros(40, 8), torch.zeros(40), torch.zeros(40, dtype=torch.bool))
    trial = Trial(Shots.of(validation_faces()[0][:40]), unlabelled, Reference.load(SHIPPED_MODEL))
    candidate = factory.copy_with(None)
    assert objection(candidate, factory, factory, trial) == ""

    candidate.network.branches["category"].output.bias.data[SAD::8] += 5
    assert objection(candidate, factory, factory, trial).startswith("it forgets")


def test_the_gate_tells_a_sound_trunk_from_a_scrambled_one_without_labels():
    sound = Version.load(SHIPPED_MODEL)
    network = sound.copy_with(None).network
    network.trunk[1][0].weight.data = network.trunk[1][0].weight.data.roll(1, dims=0)
    scrambled = Version(sound.network, 100 * sound.usual, Camera(network, sound.usual))
    trial = Shots.of(validation_faces()[0][:40].repeat(2, axis=0)), np.arange(80).reshape(-1, 2)

    assert trunk_objection(scrambled, sound, *trial).startswith("its trunk")
    assert trunk_objection(sound, scrambled, *trial) == ""


def test_a_camera_is_learned_from_tracks_of_a_single_view(tmp_path):
    tracks = np.arange(80)
    job = Job(seen(validation_faces()[0][:80], striped), tracks, tracks, np.full(80, UNTAUGHT))
    run_round(Plan(factory=SHIPPED_MODEL, current=SHIPPED_MODEL, candidate=tmp_path, seed=0), job)
    assert accuracy(tmp_path, striped) > accuracy(None, striped) + 0.1


def test_analyze_learns_repeatably_and_stores_no_picture(tmp_path):
    for number, face in enumerate(validation_faces()[0][:30]):
        (tmp_path / f"crops/{number:02}").mkdir(parents=True)
        for view, picture in enumerate(seen([face] * 3, grainy)):
            cv2.imwrite(str(tmp_path / f"crops/{number:02}/{view}.png"), picture)
    command = ("analyze", tmp_path / "crops", "--crops", "--set", "learning.period=6", "--state")

    first, second = (rows(*command, tmp_path / name, "--learn") for name in "ab")
    assert first == second
    assert [row["model_version"] for row in (first[59], first[-1])] == ["0", "1"]
    assert rows(*command, tmp_path / "a")[0]["model_version"] == "1"
    stored = {file.suffix for file in (tmp_path / "a").rglob("*") if file.is_file()}
    assert stored == {".json", ".onnx", ".safetensors"}
