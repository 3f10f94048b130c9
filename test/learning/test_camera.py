"""A trunk for a faulty camera, made by the real worker."""

import logging
import shutil

import numpy as np
from home import plainly

from affect_node import FaceModel
from affect_node.face.config import SHIPPED_MODEL

SHOWN = ("neutral", "happy", "surprise", "sad")


def striped(face, rng):
    return (face + rng.normal(0, 45, (1, 48))).clip(0, 255).astype(np.uint8)


def live_under_stripes(home):
    for row in range(4):
        for category in SHOWN:
            for frame in range(9):
                face = striped(plainly(category)[row], home.rng)
                home.show(face, frames=1, same_track=frame > 0)
    return home.round()


def test_a_trunk_mends_its_camera_and_gives_way_when_that_recovers(home):
    assert live_under_stripes(home.start()) == "accepted"
    assert "camera" in home.learner.last_round.reason
    faces = np.concatenate([plainly(category)[4:24] for category in SHOWN])
    spoiled = [striped(face, home.rng) for face in faces]
    models = FaceModel.load(), home.start(learn=False).learner
    frozen, adapted = (
        (model.predict(spoiled).probabilities.argmax(axis=1) == np.repeat([0, 1, 3, 2], 20)).mean()
        for model in models
    )
    assert adapted > frozen + 0.05
    frozen, adapted = (model.predict(faces).probabilities for model in models)
    assert (abs(frozen - adapted).max(axis=1) < 1e-6).mean() > 0.9


def test_forgetting_someone_takes_the_trunk_too_and_it_is_learned_again(home):
    def has_trunk():
        return any("camera-" in name for name in home.files())

    live_under_stripes(home.start())
    assert has_trunk()
    home.learner.forget("anna")
    assert not has_trunk()
    live_under_stripes(home)
    assert has_trunk()


def test_a_worker_that_raises_is_logged_with_its_traceback(home, tmp_path, caplog):
    folder = shutil.copytree(SHIPPED_MODEL, tmp_path / "model")
    (folder / "model.safetensors").unlink()
    with caplog.at_level(logging.ERROR, "affect_node"):
        assert live_under_stripes(home.start(**{"face.model": str(folder)})) == "failed"
    assert "in load_network" in caplog.text
    assert "model.safetensors is missing" in home.learner.problem
