"""`affect residents`."""

import json
import os

import cv2
import pytest
from actors import clip, clip_path, side_by_side, traces
from command import affect, cap_memory, output, refusal, rows
from footage import portrait, video_path

from affect_node import Settings
from affect_node.errors import AffectError
from affect_node.offline.residents import StateEditor
from affect_node.residents.names import checked_name
from affect_node.state.transfer import LARGEST_FILE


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


def test_the_commands_default_to_the_node_s_folder(tmp_path):
    environment = os.environ | {"ROS_HOME": str(tmp_path)}
    output("residents", "add", "grace", photograph(tmp_path / "a.png", portrait()), env=environment)
    output("residents", "teach", "grace", "sad", tmp_path / "a.png", env=environment)
    output("residents", "rename", "grace", "Admiral Hopper", env=environment)
    assert "undone" in output("residents", "unteach", "admiral hopper", "sad", env=environment)
    listing = output("residents", "list", "--state", tmp_path / "affect_node/affect")
    assert listing.startswith("Admiral Hopper") and "lessons none" in listing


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


def test_an_opt_out_travels(state, tmp_path):
    editor = StateEditor(Settings(), state)
    editor.exclude("ben")
    editor.export("ben", tmp_path / "ben.json")
    StateEditor(Settings(), tmp_path / "other").import_file(tmp_path / "ben.json")
    assert StateEditor(Settings(), tmp_path / "other").listing()[0].startswith("ben: excluded")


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
        lambda export: export["card"]["views"][0].reverse(),
        lambda export: export.update(excluded=True),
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
    editor.teach("anna", "sad", [str(clip_path(1, 2, "sad"))])
    editor.import_file(tmp_path / "anna.json", replacing=True)
    assert "lessons none" in editor.listing()[0]


def test_an_import_does_not_lift_an_opt_out(state, tmp_path):
    editor = StateEditor(Settings(), state)
    editor.export("anna", tmp_path / "anna.json")
    editor.rename("anna", "Mrs A")
    editor.exclude("mrs a")
    with pytest.raises(AffectError, match="Mrs A has opted out"):
        editor.import_file(tmp_path / "anna.json", replacing=True)


def test_a_file_of_very_many_values_is_refused_in_little_memory(tmp_path):
    (tmp_path / "many").write_text('{"card": {"views": [' + "[0]," * 30_000_000 + "[0]]}}")
    command = "residents", "import", tmp_path / "many", "--state", tmp_path / "state"
    assert "damaged" in refusal(*command, preexec_fn=cap_memory)


def test_crops_are_refused_beside_an_opt_out(state, tmp_path):
    StateEditor(Settings(), state).exclude("ben")
    crop = photograph(tmp_path / "crop.png", clip(7)[0][60:220, 100:260])
    assert "opted out" in refusal("analyze", crop, "--crops", "--state", state)


def test_analyze_says_how_many_were_withheld_and_why(state):
    StateEditor(Settings(), state).exclude("ben")
    said = affect("analyze", clip_path(9), "--state", state, "--set", "body.source=none").stderr
    assert "1 person is withheld" in said and "opted out" in said and "min_size" not in said


def test_a_long_clip_can_be_remembered(tmp_path):
    answer = StateEditor(Settings(), tmp_path).add("anna", [str(video_path("crying-then-smiling"))])
    assert answer.startswith("anna is remembered")


@pytest.mark.parametrize(
    "name",
    [
        "Zoë",
        "O\u2019Brien",
        "Mrs. Li (room 4)",
        "山田 花子",
        "अनन्या",
        "007",
        "Kumar s/o Raman",
        "\u05d2\u05f3\u05d5\u05e8\u05d2\u05f3",
        "\u05d1\u05df\u05be\u05d3\u05d5\u05d3",
        "བསྟན་འཛིན",
    ],
)
def test_names_from_anywhere_are_kept(name):
    assert checked_name(f" {name}\n") == name


@pytest.mark.parametrize(
    "text",
    [
        *("", " ", "x" * 65, "../a", "a/b", "a\\b", "=1+1", "+1", "-a", "@a", "a:b", "<b>", "a\0"),
        *("\uff1d1", "a\u202eb", "a\udc80"),
    ],
)
def test_no_name_is_a_path_a_formula_or_markup(text):
    with pytest.raises(AffectError, match="name"):
        checked_name(text)
