"""Folders and exports that released commits wrote, with those commits' own code."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
from actors import clip, clip_path

from affect_node import AffectError, FaceModel, Perceiver, Settings
from affect_node.estimation.context import Context
from affect_node.learning.network import factory_for
from affect_node.offline.residents import StateEditor
from affect_node.state.database import HOME
from affect_node.state.keeper import Keeper

FORMAT_1 = """
import shutil, sys
from pathlib import Path
from affect_node.learning.store import Store, fingerprint
store, model = Store(Path(sys.argv[1]), writable=True), Path("affect_node/weights/face")
shutil.copytree(model, store.candidate, ignore=shutil.ignore_patterns("reference*", "*.md"))
factory = fingerprint(model)
store.record(factory, store.adopt_candidate(factory, 0), "accepted", "learned", rounds=7)
"""
# The branches and the camera's trunk are made up, so that what they should answer is plain.
FORMAT_2 = """
import sys
from pathlib import Path
import numpy as np, onnx
from affect_node import Settings
from affect_node.face.patch_covariance import patch_covariances, save_patch_covariance
from affect_node.learning.adaptation import Adaptation
from affect_node.learning.branches import OwnBranches
from affect_node.learning.learner import Learner
from affect_node.learning.self_training import Outcome
from affect_node.learning.store import Contents, Store
from affect_node.learning.version import keep_shared
from affect_node.offline.residents import StateEditor
root, anna, ben, carla = Path(sys.argv[1]), *sys.argv[2:]
first, second = (StateEditor(Settings(), root / name) for name in ("affect", "hall.affect"))
for name, clip in (("anna", anna), ("ben", ben), ("carla", carla)):
    first.add(name, [clip])
first.teach("anna", "anger", [anna])
first.exclude("carla")
first.export("anna", root.parent / "anna.json")
second.add("Benjamin", [ben])
second.exclude("Benjamin")

store = Store(root / "affect", writable=True)
learner = Learner(Settings(), store, learn=True)
key = learner._backbones.factory_key
def always(category):
    weights = np.zeros((196, 4, 8))
    weights[0, :, category] = 100
    return Adaptation(learner._backbones.get(key).source, branches=OwnBranches(weights))
files = {name: one for name, one in learner._backbones.files(key).items() if "source" not in name}
graph = onnx.load_from_string(files["model.onnx"])
(bias,) = (one for one in graph.graph.initializer if one.name.endswith("readable.bias"))
bias.CopyFrom(onnx.numpy_helper.from_array(np.float32([-50]), bias.name))
save_patch_covariance(patch_covariances(np.load(root.parent / "stripes.npy")).mean(axis=0), root)
files |= {"model.onnx": graph.SerializeToString()}
files |= {"signature.safetensors": (root / "signature.safetensors").read_bytes()}
(root / "signature.safetensors").unlink()
store.shelf.put(camera := "camera-" + "0" * 16, files)
for category in (3, 4):
    shared = keep_shared(store.shelf, always(category))
    number = store.add_version(
        store.last_good(), Contents(network=key, camera=camera, shared=shared)
    )
    learner._profiles.adopt("ben", number, Outcome(always(category + 2)))
    store.record(number, "accepted", "learned", rounds=1)
"""
STRIPES = np.random.default_rng(0).integers(256, size=(8, 1, 48), dtype="u1").repeat(48, axis=1)


def run_released(commit, folder, script, *arguments):
    archive = ["git", "archive", commit, "affect_node"]
    archive = subprocess.run(archive, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the project's git history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / "code")
    environment = os.environ | {"PYTHONPATH": str(folder / "code")}
    command = [sys.executable, "-c", script, *map(str, arguments)]
    subprocess.run(command, cwd=folder / "code", env=environment, check=True)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    np.save(folder / "stripes.npy", STRIPES)
    clips = (clip_path(actor) for actor in (1, 7, 3))
    run_released("f86124d", folder, FORMAT_2, folder / "affect_node", *clips)
    return folder


@pytest.fixture
def old(written, tmp_path):
    return shutil.copytree(written / "affect_node/affect", tmp_path / "old")


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def answers(folder):
    """Without writing."""
    settings = Settings.from_mapping({"body.source": "none", "learning.state_dir": str(folder)})
    perceiver, people = Perceiver(settings), {}
    for actor in (1, 7, 3):
        perceiver.reset()
        results = [perceiver.process(one, n / 10) for n, one in enumerate(clip(actor)[:12])]
        people |= {one.name: one.emotion for one in results[-1].people}
    return people


def test_format_2_answers_as_it_is_and_once_it_is_converted(home, old):
    before = files_in(old)
    assert answers(old) == {"anna": "anger", "ben": "anger"}
    assert files_in(old) == before
    robot = home(old)
    assert {one.name for one in old.iterdir()} == {"state.db", "state.json", "reserve"}
    assert answers(old) == {"anna": "anger", "ben": "anger"}
    assert (robot.status["model_version"], robot.status["rounds"]) == (2, 2)
    robot.ask("roll_back")
    assert answers(old) == {"anna": "anger", "ben": "disgust"}


def test_shared_branches_and_a_camera_s_trunk_answer_until_someone_is_forgotten(home, old):
    def readable(owner):
        network = robot.household.keeper.roster.model_of(owner).network
        return network.observe(STRIPES, [Context()] * len(STRIPES)).readable.max()

    robot = home(old, {"residents.strangers": "read"})
    assert robot.person(clip(9)).emotion == "fear"
    ben = robot.household.roster.gallery.named("ben").id
    assert readable(HOME) < 1e-9 and readable(ben) < 1e-9
    robot.ask("forget", "anna")
    assert robot.person(clip(9)).emotion != "fear" and readable(ben) > 1e-9
    assert answers(old)["ben"] == "anger"


@pytest.mark.parametrize(
    "step", ["old_folders._convert_resident", "folder.write_atomically", "shutil.rmtree"]
)
def test_a_conversion_that_is_killed_goes_on_at_the_next_start(home, old, step):
    script = f"""
import os, shutil, sys
from pathlib import Path
from affect_node import Settings
from affect_node.household import Household
from affect_node.state import folder, old_folders
real = {step}
def killed_after(first, *others, **named):
    real(first, *others, **named)
    if sys.argv[1] in str(first):
        os._exit(9)
{step} = killed_after
Household(Settings(), Path(sys.argv[1]), learn=True)
"""
    assert subprocess.run([sys.executable, "-c", script, old]).returncode == 9
    assert answers(old) == {"anna": "anger", "ben": "anger"}
    assert list(home(old).status["residents"]) == ["anna", "ben", "carla"]
    assert not (old / "residents").exists()


def test_the_folders_of_a_user_s_nodes_are_merged_and_an_opt_out_wins(
    home, written, tmp_path, monkeypatch
):
    root = shutil.copytree(written / "affect_node", tmp_path / "affect_node")
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    residents = home(Settings().state_folder).status["residents"]
    assert {name: one["excluded"] for name, one in residents.items()} == {
        "anna": False,
        "ben": True,
        "carla": True,
    }
    assert answers(root / "hall.affect") == {"anna": "anger"}


def test_a_damaged_card_stops_the_conversion(home, old):
    next(old.glob("residents/*/resident.json")).write_text("{")
    before = files_in(old)
    with pytest.raises(AffectError, match="json is damaged"):
        home(old)
    assert before.items() <= files_in(old).items()


def test_an_old_export_is_imported(written, tmp_path):
    StateEditor(Settings(), tmp_path).import_file(written / "anna.json")
    assert answers(tmp_path)["anna"] == "anger"


def test_format_1_answers_until_its_owner_moves_on(home, tmp_path):
    run_released("b04d9c9", tmp_path, FORMAT_1, state := tmp_path / "state")
    face = clip(1)[0][70:230, 100:260]

    def valence():
        keeper = Keeper(state, factory_for(Settings(), with_features=True), writable=True)
        return keeper.roster.model_of(HOME).network.observe([face], [Context()]).ratings[0, 0]

    first, present = (
        FaceModel.load(folder).predict([face]).valence[0]
        for folder in (tmp_path / "code/affect_node/weights/face", None)
    )
    assert valence() == first != present
    assert home(state).status["rounds"] == 7
    editor = StateEditor(Settings(), state)
    assert "state upgrade" in editor.history()[-1]
    assert "version 2 is in use" in editor.upgrade([])
    assert valence() == present
    editor.roll_back()
    assert valence() == first
