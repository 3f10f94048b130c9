import csv
import json
import resource
import stat
import subprocess
import sys
from functools import partial
from importlib.metadata import version
from unittest.mock import Mock

import cv2
import numpy as np
import pytest
from bags import camera_info, message, write_bag
from command import affect, output, refusal, rows
from films import write_video
from footage import portrait, room, video, video_path
from typer.testing import CliRunner

from affect_node import Settings
from affect_node.body.formats.reading import read_clips
from affect_node.cli.main import app
from affect_node.face.datasets import read_samples
from affect_node.offline.samples import Sampler
from affect_node.record import Person, Result, Withheld

FACES_ONLY = "--set=body.source=none"


@pytest.fixture
def photo(tmp_path):
    cv2.imwrite(str(tmp_path / "photo.png"), portrait())
    return tmp_path / "photo.png"


def test_a_video_gives_a_row_a_person_a_frame():
    table = rows("analyze", video_path("head-pose-female-and-male"))
    assert len(table) == 2 * 56
    assert len({row["id"] for row in table}) == 2
    assert (table[-1]["frame"], float(table[-1]["time"])) == ("55", pytest.approx(55 / 12))


def test_loose_images_are_unrelated_stills(photo, tmp_path):
    (tmp_path / "=été.png").write_bytes(photo.read_bytes())
    first, second = rows("analyze", ".", cwd=tmp_path)
    assert (first["source"], second["source"]) == ("'=été.png", "photo.png")
    assert first["id"] != second["id"]
    assert first["p_happy"] == second["p_happy"]


def test_each_sub_folder_of_crops_is_one_track_on_a_running_clock(tmp_path):
    for name in ("a/1.png", "a/2.png", "b/1.png", "loose.png"):
        (tmp_path / "crops" / name).parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(tmp_path / "crops" / name), portrait()[50:170, 75:190])
    output("analyze", tmp_path / "crops", "--crops", "--fps", 4, "-o", tmp_path / "out.jsonl")

    records = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    ids = [record["focus"] for record in records]
    assert ids[0] == ids[1] and len(set(ids)) == 3
    assert records[3]["stamp"] == {"sec": 0, "nanosec": 750_000_000}
    assert records[3]["source"].endswith("loose.png")


def test_an_unreadable_file_is_named_and_the_rest_is_kept(photo, tmp_path):
    (tmp_path / "broken.jpg").write_text("not a picture")
    run = affect("analyze", tmp_path)
    assert run.returncode == 1
    assert "broken.jpg" in run.stderr and "photo.png" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.mp4"], "missing.mp4 does not exist"),
        (["notes.txt"], "cannot be opened as a video"),
        (["kept.csv"], "already an input"),
        (["photo.png", "--learn"], "--state"),
        (["photo.png", "--state", "nowhere"], "no state folder"),
        (["photo.png", "--set", "threds=2"], "did you mean threads"),
        (["photo.png", "--set", "models_dir=empty"], "affect models fetch"),
        (["photo.png", "--set", "body.model=empty"], "empty"),
        (["photo.png", "--fps", "fast"], "--fps"),
        (["photo.png", "--scheduler", "htp://127.0.0.1:1"], "tcp://HOST:PORT"),
        (["photo.png", "--save-faces", "."], "new or empty folder"),
        (["photo.png", "--save-skeletons", "new", FACES_ONLY], "needs bodies"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_the_output_alone(photo, tmp_path, arguments, cause):
    (tmp_path / "kept.csv").write_text("earlier results")
    (tmp_path / "notes.txt").write_text("no video")
    assert cause in refusal("analyze", *arguments, "-o", "kept.csv", cwd=tmp_path)
    assert (tmp_path / "kept.csv").read_text() == "earlier results"


def test_the_csv_can_hold_the_unsmoothed_reading_and_frames_with_nobody(tmp_path):
    clip = write_video(tmp_path / "a.mp4", [room()] + [room((portrait(), 99, 50))] * 14)
    first, *_, last = table = rows("analyze", clip, FACES_ONLY, "--unsmoothed", "--empty-frames")
    assert [row["frame"] for row in table] == list(map(str, range(15)))
    assert [column for column in first if first[column]] == [
        "source",
        "frame",
        "time",
        "model_version",
    ]
    assert ",".join(last).endswith(
        "model_version,name,yaw,pitch,roll,speaking,eyes_closed,is_picture,distance,attention,"
        "face_emotion,face_confidence,face_valence,face_arousal,face_disagreement,"
        "body_arousal,mood_valence"
    )
    assert last["eyes_closed"] == "false" and abs(float(last["yaw"])) < 20
    output("analyze", clip, FACES_ONLY, "-o", tmp_path / "a.jsonl")
    (person,) = json.loads((tmp_path / "a.jsonl").read_text().splitlines()[-1])["people"]
    for part in ("face", "mood"):
        assert float(last[f"{part}_valence"]) == person[part]["valence"] != person["valence"]


def test_a_bag_s_camera_info_sets_the_distance(tmp_path):
    for name, focal_length in (("a", 400), ("b", 800)):
        lens = [camera_info(portrait(), focal_length)]
        write_bag(tmp_path / name, {"/image": [message(portrait(), 1)], "/camera_info": lens})
    near, far = (float(row["distance"]) for row in rows("analyze", tmp_path, FACES_ONLY))
    assert far / near == pytest.approx(2, abs=0.1)


def test_finding_nobody_is_said_with_the_likely_remedy(tmp_path):
    cv2.imwrite(str(tmp_path / "crop.png"), cv2.resize(portrait()[50:170, 75:190], (20, 20)))
    run = affect("analyze", "crop.png", FACES_ONLY, cwd=tmp_path)
    assert run.returncode == 0 and run.stdout.startswith("source,frame")
    assert "nobody was found in crop.png" in run.stderr and "--crops" in run.stderr


def test_a_sliver_of_an_image_is_answered_within_seconds_of_cpu(tmp_path):
    cv2.imwrite(str(tmp_path / "sliver.png"), np.zeros((1, 900_000), np.uint8))
    limit = partial(resource.setrlimit, resource.RLIMIT_CPU, (15, 15))
    assert rows("analyze", "sliver.png", "--overlay=o.jpg", cwd=tmp_path, preexec_fn=limit) == []


@pytest.mark.parametrize("name", ["out.mp4", "out.avi", "out.png", "out.jsonl"])
def test_a_full_disk_is_an_error_and_the_old_file_is_kept(tmp_path, name):
    write_video(tmp_path / "a.mp4", [portrait()] * 12)
    (tmp_path / name).write_text("earlier results")
    option = "-o" if name.endswith(".jsonl") else "--overlay"
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (3000, 3000))
    line = refusal("analyze", "a.mp4", option, name, FACES_ONLY, cwd=tmp_path, preexec_fn=limit)
    assert f"{name} cannot be written" in line
    assert (tmp_path / name).read_text() == "earlier results"
    assert {file.name for file in tmp_path.iterdir()} == {"a.mp4", name}


def test_an_output_keeps_its_link_and_stays_private(photo, tmp_path):
    (tmp_path / "private.csv").touch(0o600)
    (tmp_path / "link.csv").symlink_to("private.csv")
    output("analyze", photo, "--crops", "-o", tmp_path / "link.csv")
    assert "photo.png" in (tmp_path / "private.csv").read_text()
    assert stat.S_IMODE((tmp_path / "private.csv").stat().st_mode) == 0o600


def test_ctrl_c_is_the_normal_end_of_a_camera(tmp_path, monkeypatch):
    camera = Mock(**{"read.side_effect": [(True, portrait())] * 3 + [KeyboardInterrupt]})
    monkeypatch.setattr(cv2, "VideoCapture", lambda index: camera)
    run = CliRunner().invoke(app, ["analyze", "0", FACES_ONLY, "-o", str(tmp_path / "live.csv")])
    assert run.exit_code == 0 and (tmp_path / "live.csv").read_text().count("camera 0,") == 3


def fill_in(table, column, label):
    with table.open() as file:
        lines = [row | {column: label} for row in csv.DictReader(file)]
    with table.open("w") as file:
        writer = csv.DictWriter(file, lines[0])
        writer.writeheader()
        writer.writerows(lines)


def test_saved_faces_and_skeletons_are_data_sets_once_they_are_labelled(tmp_path):
    write_video(tmp_path / "pair.mp4", video("head-pose-female-and-male")[:20], rate=12)
    output("analyze", "pair.mp4", "--save-faces=faces", "--save-skeletons=poses", cwd=tmp_path)
    fill_in(tmp_path / "faces/labels.csv", "label", "neutral")
    fill_in(tmp_path / "poses/labels.csv", "affect", "neutral")

    faces = list(read_samples(tmp_path / "faces", training=True))
    assert len(faces) == 2 * 4 and len({face.person for face in faces}) == 2
    assert len(rows("analyze", "faces", "--crops", cwd=tmp_path)) == len(faces)
    clips = read_clips([tmp_path / "poses"])
    assert [clip.labels["affect"] for clip in clips] == ["neutral"] * 2
    assert all(len(clip.performance()) >= 15 for clip in clips)


def test_workers_name_a_resident_and_save_nothing_of_one_who_opted_out(tmp_path):
    frames = [frame[:, 110:470] for frame in video("neutral-smile-neutral")[::4]]
    for name, picture in (("Käthe", frames[0]), ("grace", portrait())):
        cv2.imwrite(str(tmp_path / "alone.png"), picture)
        output("residents", "add", name, "alone.png", "--state=home", cwd=tmp_path)
    output("residents", "exclude", "grace", "--state=home", cwd=tmp_path)
    pair = [room((frame, 0, 0), (portrait(), 540, 60), size=(800, 360)) for frame in frames]
    write_video(tmp_path / "pair.mp4", pair, rate=8)
    marks = {file: file.stat().st_ctime_ns for file in (tmp_path / "home").rglob("*")}

    saving = ("--save-faces=faces", "--save-skeletons=poses")
    table = rows("analyze", "pair.mp4", "pair.mp4", "-j2", "--state=home", *saving, cwd=tmp_path)
    assert table[-1]["name"] == "Käthe" and max(int(row["x"]) for row in table) < 360
    for folder, column in (("faces", "person"), ("poses", "actor")):
        with (tmp_path / folder / "labels.csv").open(encoding="utf-8") as file:
            assert {row[column] for row in csv.DictReader(file)} == {"Käthe"}
    # Or no study with --state could resume.
    assert marks == {file: file.stat().st_ctime_ns for file in (tmp_path / "home").rglob("*")}


@pytest.mark.parametrize(("neighbour_x", "is_saved"), [(400, True), (170, False)])
def test_no_face_is_saved_that_shows_some_of_a_withheld_neighbour(neighbour_x, is_saved):
    person = Person("abcde", (100, 100, 90, 90), "sad", 1, 0, 0, {}, crop=portrait)
    result = Result(640, 480, 0, None, [person], blanked=[Withheld((neighbour_x, 100, 90, 90))])
    faces, _ = Sampler(with_faces=True, with_poses=True).take(result, 0)
    assert bool(faces) == is_saved


def test_the_version_is_printed():
    assert output("--version").split() == ["affect_node", version("affect_node")]


def test_serving_needs_neither_torch_nor_ros_and_leaves_no_usage_report(photo, tmp_path):
    program = (
        "import sys, cv2; from affect_node import Perceiver, Settings\n"
        "settings = Settings(models_dir=sys.argv[2])\n"
        "assert Perceiver(settings).process(cv2.imread(sys.argv[1]), 0).people\n"
        "assert not {'torch', 'rclpy'} & set(sys.modules)"
    )
    home = tmp_path / "home"
    home.mkdir()
    command = [sys.executable, "-c", program, photo, Settings().models_folder]
    subprocess.run(command, check=True, env={"HOME": str(home)})
    assert list(home.iterdir()) == []  # onnxruntime's telemetry would keep a device id here
