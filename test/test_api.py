"""`affect_node.analyze` and `affect_node.summarize`, held to the commands."""

import io
import json
import re
import shutil
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest
from actors import clip_path
from command import output, refusal
from films import write_video
from footage import portrait, room
from summaries import frames, person, save

import affect_node

FACES_ONLY = {"body.source": "none"}


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    """Somebody is in view from 0.5 to 2 seconds, and then gone for six."""
    there = [room((portrait(), 100 + step, 60)) for step in range(6)]
    path = tmp_path_factory.mktemp("visit") / "=visit.mp4"
    return write_video(path, [room()] * 2 + there + [room()] * 24, rate=4)


def command_table(*arguments):
    return pd.read_csv(io.StringIO(output(*arguments)))


def test_the_functions_give_the_commands_tables(visit, tmp_path):
    options = ("--set=body.source=none", "--unsmoothed", "--empty-frames")
    output("analyze", visit, *options, "-o", saved := tmp_path / "frames.csv")
    table = affect_node.analyze(visit, settings=FACES_ONLY, unsmoothed=True, empty_frames=True)
    assert table["id"].nunique() == 1 and len(table) == 32
    pd.testing.assert_frame_equal(
        pd.read_csv(io.StringIO(table.to_csv(index=False))), pd.read_csv(saved)
    )
    assert table["valence"].dtype == table["body_arousal"].dtype == float

    expected = command_table("summarize", saved, "--by", "source,minute").astype({"minute": str})
    for given in (table, table.sample(frac=1, random_state=0), pd.read_csv(saved), str(saved)):
        summary = affect_node.summarize(given, by=["source", "minute"])
        pd.testing.assert_frame_equal(summary, expected)


def test_a_file_that_cannot_be_read_is_a_warning_unless_it_is_the_only_one(tmp_path):
    cv2.imwrite(str(tmp_path / "good.png"), portrait())
    (tmp_path / "bad.png").write_bytes(b"no picture")
    with pytest.warns(UserWarning, match="results lack"):
        assert len(affect_node.analyze([tmp_path], settings=FACES_ONLY)) == 1
    with pytest.raises(affect_node.AffectError, match=r"bad\.png"):
        affect_node.analyze(tmp_path / "bad.png")


def test_labels_may_be_a_data_frame_and_a_report_is_written(tmp_path):
    path = save(tmp_path / "day.csv", frames((20, 1, [person("sad")]), start=0))
    labels = pd.DataFrame({"source": "clip.mp4", "start": [0, 15, 99], "end": [15, 99, None]})
    labels["trial"] = [10, 2, 3]
    with pytest.warns(UserWarning, match=r"no results: clip\.mp4 from 99"):
        table = affect_node.summarize(path, "trial", labels=labels, report=tmp_path / "r.html")
    assert table[["trial", "low_seconds"]].to_numpy().tolist() == [["2", 5], ["10", 15]]
    assert "trial 10" in (tmp_path / "r.html").read_text("utf-8")
    with pytest.raises(affect_node.AffectError, match="the DataFrame has no column valence"):
        affect_node.summarize(pd.read_csv(path).drop(columns="valence"))


def test_events_and_landmarks_are_written_also_by_workers(visit, tmp_path):
    events, landmarks = tmp_path / "events.csv", tmp_path / "landmarks.csv"
    assert "another output" in refusal("analyze", visit, "--events", events, "-o", events)
    shutil.copy(visit, again := tmp_path / "again.mp4")
    options = ("--set=body.source=none", "--events", events, "--landmarks", landmarks, "--jobs", 2)
    table = command_table("analyze", visit, again, *options)

    comings = pd.read_csv(events).query("event in ('arrived', 'left')")
    assert comings["event"].tolist() == ["arrived", "left"] * 2
    assert comings["id"].unique().tolist() == table["id"].unique().tolist()
    assert 0.5 < comings["time"].iloc[0] < 1.5 and comings["time"].iloc[1] > 2
    meshes = pd.read_csv(landmarks).merge(table, on=["source", "frame", "id"])
    assert len(meshes) >= 8 and "y_467" in meshes
    for axis, size in (("x", "width"), ("y", "height")):  # point 1 is the tip of the nose
        assert ((meshes[f"{axis}_1"] - meshes[axis]) / meshes[size]).between(0.3, 0.75).all()

    files = {name: tmp_path / f"{name}.jsonl" for name in ("events", "landmarks")}
    affect_node.analyze(visit, settings=FACES_ONLY, **files)
    event, mesh = (json.loads(file.read_text().splitlines()[0]) for file in files.values())
    assert (event["event"], event["source"], event["stamp"]["sec"]) == ("arrived", str(visit), 1)
    assert np.ravel(mesh["points"]).tolist() == meshes.loc[0, "x_0":"y_467"].tolist()


def test_the_manuals_study_runs(tmp_path, monkeypatch):
    (tmp_path / "videos").mkdir()
    for acted in ("happy", "sad"):
        shutil.copy(clip_path(3, 2, acted), tmp_path / "videos")
    manual = (Path(__file__).parents[1] / "docs/studies.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names := {})
    valence = names["table"].set_index("acted")["valence"]
    assert valence["happy"] > 0 > valence["sad"]
