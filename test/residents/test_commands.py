"""`affect residents`."""

import json
import os
from contextlib import closing

import cv2
import pytest
from actors import clip, clip_path, side_by_side, traces
from command import output, refusal, rows
from footage import portrait

from affect_node import Settings
from affect_node.errors import AffectError
from affect_node.household import Household
from affect_node.offline.residents import StateEditor
from affect_node.residents.register import Register
from affect_node.residents.transfer import LARGEST_FILE


def photograph(path, image):
    cv2.imwrite(str(path), image)
    return str(path)


def test_a_resident_is_added_taught_moved_and_forgotten(tmp_path):
    first, second = ("--state", tmp_path / "new" / "first"), ("--state", tmp_path / "second")
    output("residents", "add", "Zoë", photograph(tmp_path / "a.jpg", clip(7, 1)[0]), *first)
    output("residents", "teach", "zoë", "Angry", clip_path(7), *first)
    ascii_locale = os.environ | {"PYTHONIOENCODING": "ascii"}
    listing = output("residents", "list", *first, env=ascii_locale)
    assert listing.startswith("Zoë") and "lessons anger 1" in listing
    output("residents", "export", "Zoë", "-o", tmp_path / "zoe.json", *first)
    assert (tmp_path / "zoe.json").stat().st_mode & 0o077 == 0
    output("residents", "import", tmp_path / "zoe.json", *second)

    inputs = clip_path(7), photograph(tmp_path / "b.png", clip(9)[0]), "--set", "body.source=none"
    table = rows("analyze", *inputs, *first)
    assert table == rows("analyze", *inputs, *second)
    last = {row["source"][-3:]: row for row in table}
    assert (last["mp4"]["name"], last["mp4"]["emotion"], last["png"]["name"]) == (
        "Zoë",
        "anger",
        "",
    )
    output("residents", "forget", "Zoë", *second)
    assert not traces(second[1], "Zoë".encode())


def test_while_a_node_has_the_folder_it_can_be_read_and_the_node_asked(state):
    with closing(Household(Settings(), state, learn=True)):
        assert output("residents", "list", "--state", state).startswith("anna: views")
        line = refusal("residents", "forget", "anna", "--state", state)
    assert line.endswith("""/affect/forget std_msgs/msg/String '{"data": "anna"}'""")


@pytest.mark.parametrize(
    ("images", "cause"),
    [
        (lambda: [clip(1)[0] * 0], "no input shows one face"),
        (lambda: side_by_side(1, 7)[:1], "no input shows one face"),
        (lambda: [clip(1)[0], clip(1)[9], portrait()], "2.png seems to show somebody else"),
    ],
)
def test_unfit_photographs_are_refused_and_nothing_is_made(tmp_path, images, cause):
    files = [photograph(tmp_path / f"{n}.png", image) for n, image in enumerate(images())]
    with pytest.raises(AffectError, match=cause):
        StateEditor(Settings(), tmp_path / "state").add("anna", files)
    assert not (tmp_path / "state").exists()


def test_a_lesson_from_somebody_else_s_face_is_refused(state):
    with pytest.raises(AffectError, match="does not look like anna"):
        StateEditor(Settings(), state).teach("anna", "sad", [str(clip_path(7))])


def test_look_alikes_are_both_remembered_and_neither_named(state):
    assert "so like ben" in StateEditor(Settings(), state).add("twin", [str(clip_path(7, 1))])
    assert {row["name"] for row in rows("analyze", clip_path(7), "--state", state)} == {""}


def test_an_opt_out_travels(state, tmp_path):
    editor = StateEditor(Settings(), state)
    editor.exclude("ben")
    editor.export("ben", tmp_path / "ben.json")
    StateEditor(Settings(), tmp_path / "other").import_file(tmp_path / "ben.json")
    assert Register(tmp_path / "other")["ben"].excluded


@pytest.mark.parametrize(
    "spoil",
    [
        lambda export: export["card"].update(name="../../x"),
        lambda export: export["card"].update(name="=cmd()"),
        lambda export: export["card"].update(format=2),
        lambda export: export["card"].update(views=[[float("nan")] * 128]),
        lambda export: export["card"].update(views=[[0.0] * 128] * 1000),
        lambda export: export.update(profile={"../../x": ""}),
        lambda export: export.update(profile={"network.onnx": "AAAA"}),
        dict.clear,
    ],
)
def test_a_bad_file_is_refused_and_nothing_is_made(state, tmp_path, spoil):
    file = tmp_path / "anna.json"
    StateEditor(Settings(), state).export("anna", file)
    spoil(export := json.loads(file.read_bytes()))
    file.write_text(json.dumps(export))
    with pytest.raises(AffectError):
        StateEditor(Settings(), tmp_path / "other").import_file(file)
    assert not (tmp_path / "other").exists()


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(LARGEST_FILE + 1)
    with pytest.raises(AffectError, match="is over"):
        StateEditor(Settings(), tmp_path / "state").import_file(tmp_path / "huge")


def test_an_import_replaces_nobody(state, tmp_path):
    editor = StateEditor(Settings(), state)
    editor.export("anna", tmp_path / "anna.json")
    with pytest.raises(AffectError, match="already"):
        editor.import_file(tmp_path / "anna.json")
    assert "anna" in Register(state)
