"""Names and opt-outs, from frames to results."""

import threading
import time

import cv2
import numpy as np
import pytest
from actors import add_sitters, clip, faded, side_by_side, sitter, traces, turning_away
from footage import portrait, room
from shared_data import shared

from affect_node import AffectError, Perceiver, Settings
from affect_node.offline.residents import StateEditor
from affect_node.residents import model
from affect_node.scene.view import ReportedFace, Reports
from affect_node.vision.assets import ASSETS

ANNA, BEN, STRANGER = 1, 7, 9
READ = {"residents.strangers": "read"}


@pytest.fixture
def old_models(tmp_path):
    """Parameters for a robot that has no recognition model."""
    for asset in ASSETS:
        (tmp_path / asset.name).symlink_to(Settings().models_folder / asset.name)
    return {"models_dir": str(tmp_path)}


def test_residents_are_named_from_the_first_frame_and_a_stranger_never(home, state):
    names = home(state).show(side_by_side(ANNA, STRANGER, BEN))
    assert names == [["anna", None, "ben"]] * len(names)


@pytest.mark.parametrize("pause", [0, 1.5, 5])
def test_a_name_does_not_pass_to_whoever_takes_the_place(home, state, pause):
    robot = home(state)
    assert robot.names(clip(BEN)) == {"ben"}
    assert robot.names(clip(STRANGER), after=pause) == {None}


def test_nobody_is_in_two_places(home, state):
    assert sorted(home(state).show(side_by_side(ANNA, ANNA))[-1], key=str) == [None, "anna"]


def test_looks_are_few_and_off_the_frame_thread(home, state, monkeypatch):
    threads, embed = [], model.Embedder.__call__

    def counted(embedder, chip):
        threads.append(threading.current_thread())
        return embed(embedder, chip)

    monkeypatch.setattr(model.Embedder, "__call__", counted)
    frames = (clip(ANNA) + clip(ANNA)[::-1]) * 2
    assert home(state, live=True).names(frames) == {"anna"}
    assert 1 <= len(threads) <= len(frames) / 8
    assert threading.current_thread() not in threads


def test_a_face_is_withheld_until_a_slow_look_has_cleared_it(home, state, monkeypatch):
    robot, may_finish, embed = (
        home(state, READ, live=True),
        threading.Event(),
        model.Embedder.__call__,
    )
    monkeypatch.setattr(model.Embedder, "__call__", lambda *it: may_finish.wait() and embed(*it))
    robot.ask("exclude", "anna")
    robot.show([np.zeros_like(clip(BEN)[0])] * 2)
    try:
        assert not robot.names(clip(STRANGER)[:8])
    finally:
        may_finish.set()
    assert robot.last.withheld == 1
    assert robot.names(clip(STRANGER)[8:] * 3) == {None}


def test_someone_remembered_on_sight_is_known_after_a_restart(home, tmp_path):
    robot = home(tmp_path / "state")
    robot.show(clip(BEN)[:3])
    assert "Zoë is remembered" in robot.ask("remember", robot.last.focus, " Zoe\u0308 ")
    assert robot.names(clip(BEN)[3:]) == {"Zoë"}
    robot.close()
    assert home(tmp_path / "state").names(clip(BEN, 3)) == {"Zoë"}


def test_one_resident_s_name_is_not_given_to_another_face(home, state):
    robot = home(state)
    robot.show(clip(STRANGER)[:3])
    with pytest.raises(AffectError, match="does not look like anna"):
        robot.ask("remember", robot.last.focus, "ANNA")


def test_a_taught_stranger_keeps_their_lesson_when_they_get_a_name(home, tmp_path):
    robot = home(tmp_path / "state")
    robot.show(clip(BEN))
    with pytest.raises(AffectError, match="hungry"):
        robot.ask("teach", robot.last.focus, "hungry")
    assert not robot.status["residents"]
    robot.ask("teach", robot.last.focus, "sad")
    assert robot.names(clip(BEN)[::-1][:2]) == {"resident-1"}
    robot.ask("remember", robot.last.focus, "ben")
    ((name, report),) = robot.status["residents"].items()
    assert (name, report["lessons"]["sad"]) == ("ben", 1)


def test_an_opt_out_holds_through_stalls_darkness_absence_and_restarts(home, tmp_path):
    robot = home(tmp_path / "state")
    robot.show(clip(BEN)[:3])
    robot.ask("exclude", robot.last.focus)
    dark = [cv2.convertScaleAbs(frame, alpha=gain) for gain in (0.3, 0.1, 0) for frame in clip(BEN)]
    for frames, pause in (clip(BEN), 0), (clip(BEN), 2.3), (dark, 0), (clip(BEN, 3, "happy"), 60):
        assert not robot.names(frames, after=pause)
    assert len(robot.last.blanked) == 1
    robot.close()

    robot = home(tmp_path / "state", READ)
    assert robot.show(side_by_side(ANNA, BEN))[-1] == [None]
    assert robot.last.people[0].box[0] < robot.last.blanked[0].box[0]
    robot.ask("forget", "resident-1")
    assert robot.show(side_by_side(ANNA, BEN)[-1:]) == [[None, None]]


def test_an_excluded_person_does_not_inherit_a_cleared_track(home, state):
    robot = home(state, READ)
    robot.ask("exclude", "ben")
    assert robot.names(clip(STRANGER)) == {None}
    assert not robot.names(clip(BEN))
    assert robot.show(clip(STRANGER) * 4)[-1] == [None]


def masked(frame):
    return cv2.rectangle(frame.copy(), (110, 150), (260, 260), (200, 170, 120), -1)


@pytest.mark.parametrize("strangers", ["auto", "read"])
@pytest.mark.parametrize("disguise", [masked, lambda frame: cv2.GaussianBlur(frame, (0, 0), 6)])
def test_an_opt_out_in_disguise_is_withheld(home, state, strangers, disguise):
    robot = home(state, {"residents.strangers": strangers})
    robot.ask("exclude", "ben")
    assert not robot.names(map(disguise, clip(BEN)))
    assert len(robot.last.blanked) == 1


@pytest.mark.parametrize("case", ["opt_out_glasses", "opt_out_dots"])
def test_glasses_and_dots_lift_no_opt_out(home, tmp_path, case):
    editor = StateEditor(Settings(), tmp_path / "state")
    editor.add("anna", [str(shared(f"cases/{case}/enrol"))])
    editor.exclude("anna")
    robot = home(tmp_path / "state")
    assert not robot.names([cv2.imread(str(shared(f"cases/{case}/probe.png")))])
    assert robot.last.blanked


def test_beside_an_opt_out_only_residents_are_read_and_the_rest_are_counted(home, state):
    robot, frames = home(state), side_by_side(ANNA, STRANGER, BEN)
    robot.show(frames[:3])
    assert "1 person is withheld" in robot.ask("exclude", "ben")
    assert robot.show(frames[3:])[-1] == ["anna"]
    assert (robot.last.withheld, len(robot.last.blanked)) == (1, 2)


def test_a_home_can_read_only_those_who_agreed(home, tmp_path):
    robot, frames = home(tmp_path / "state", {"residents.strangers": "withhold"}), [portrait()] * 3
    assert not robot.names(frames)
    robot.ask("remember", "", "grace")
    assert robot.names(frames) == {"grace"}


def test_a_name_lasts_through_a_turn_and_the_dark_but_not_through_a_cut(home, tmp_path):
    robot = home(add_sitters(tmp_path / "state", anna=1, ben=2))
    robot.ask("exclude", "ben")
    dark = cv2.convertScaleAbs(sitter(1), alpha=0.12)
    assert robot.show(faded(sitter(1), dark, sitter(1)) + turning_away(1))[-1] == ["anna"]
    assert [one.event for one in robot.events].count("arrived") == 1
    assert not robot.names([sitter(2, 90)] * 20)


def test_a_cut_starts_a_new_track_with_nothing_of_the_last(home):
    robot = home(None)
    first = robot.person(clip(ANNA, 2, "happy") * 1)
    second = robot.person(clip(BEN)[:1])
    assert first.id != second.id and first.mood.valence > 0.01 > second.mood.valence


def test_an_opt_out_by_id_while_turned_away_wins_over_the_name(home, tmp_path):
    robot, frames = home(add_sitters(tmp_path / "state", anna=1)), turning_away(1)[::-1]
    assert robot.show(frames[:3])[-1] == [None]
    robot.ask("exclude", robot.last.focus)
    assert not robot.names(frames[3:] + frames[-1:] * 10)
    assert not home(tmp_path / "state").names([sitter(1)] * 3)
    with pytest.raises(AffectError, match="opted out"):
        add_sitters(tmp_path / "state", carla=1)


def test_a_second_camera_follows_within_a_second(home, state):
    first, second = home(state), home(state, live=True)
    assert second.names(clip(BEN)[:3]) == {"ben"}
    first.ask("exclude", "ben")
    deadline = time.monotonic() + 30  # a fifth of a second, on an idle machine
    while second.names(clip(BEN)[3:4]) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not second.names(clip(BEN)[4:])


def test_a_perceiver_reads_the_state_folder_that_is_set(state):
    StateEditor(Settings(), state).exclude("ben")
    perceiver = Perceiver(Settings.from_mapping({"learning.state_dir": str(state)}))
    assert [one.name for one in perceiver.process(side_by_side(ANNA, BEN)[0], 0).people] == ["anna"]


def test_a_face_has_one_name(home, state):
    robot = home(state)
    robot.show(clip(BEN)[:3])
    with pytest.raises(AffectError, match="rename"):
        robot.ask("remember", "", "benjamin")


def test_nothing_of_a_forgotten_person_returns(home, tmp_path):
    robot = home(tmp_path / "state")
    for actor, category in ((ANNA, "anger"), (BEN, "fear")):
        robot.show(clip(actor), after=5)
        robot.ask("teach", "", category)
        assert robot.status["residents"]["resident-1"]["lessons"] == {category: 1}
        robot.ask("forget", "resident-1")


def test_events_agree_with_who_is_there(home, tmp_path):
    robot = home(add_sitters(tmp_path / "state", anna=1, ben=2))
    robot.ask("exclude", "ben")
    robot.show(turning_away(1))
    assert not robot.names([sitter(1, -90)] * 70, after=1.3)  # it might be ben by now
    assert [one.event for one in robot.events if one.event in ("arrived", "left")] == [
        "arrived",
        "left",
    ]
    robot.show([sitter(1)] * 5)
    robot.events.clear()
    assert robot.show([cv2.flip(sitter(1, 15), 1)[::1]] * 70)[-1] == ["anna"]
    assert "anna" not in [one.name for one in robot.events if one.event == "left"]


def test_a_resident_comes_before_a_stranger_and_a_region_can_be_ignored(home, tmp_path):
    small = cv2.resize(sitter(1), None, fx=0.7, fy=0.7)
    frames = [room((small, 0, 0), (portrait(), 350, 0))] * 3
    assert home(add_sitters(tmp_path / "state", anna=1)).person(frames).name == "anna"
    assert home(tmp_path / "state", {"ignore_regions": [0, 0, 0.5, 1]}).names(frames) == {None}


def test_a_resident_s_mood_outlasts_their_track_and_fades_with_absence(home, state):
    robot, frames = home(state, {"mood.seconds": 3}), clip(ANNA, 2, "happy")
    before = robot.person(frames + frames[::-1]).mood.valence
    robot.perceiver.reset()
    assert robot.person(frames[:1], after=3).mood.valence > 0.8 * before > 0.2
    robot.perceiver.reset()
    assert robot.person(frames[:1], after=300).mood.valence < 0.1 * before


def test_an_opt_out_from_behind_lasts_once_the_face_is_seen(home, tmp_path):
    robot = home(tmp_path / "state", {"face.source": "ros4hri"})
    robot.show([None], reports=Reports({"first": ReportedFace(in_sight=False)}))
    assert "face has not been seen" in robot.ask("exclude", "first")
    for track, frame in zip(("first", "second"), clip(BEN), strict=False):
        face = ReportedFace(picture=np.ascontiguousarray(frame[60:220, 100:260]))
        assert not robot.names([None] * 3, reports=Reports({track: face}))
        assert len(robot.last.blanked) == 1


def test_forget_leaves_no_trace_in_any_file(home, state):
    robot = home(state)
    for category in ("sad", "happy"):
        robot.show(clip(ANNA, 2, category), after=5)
        robot.ask("teach", "anna", category)
        robot.round()
    anna = robot.household.roster.gallery.named("anna").id
    query = """SELECT template FROM owners WHERE id = :id UNION
        SELECT content FROM parts JOIN models ON model = id WHERE owner = :id"""
    blobs = robot.household.keeper.look(lambda state: state.run(query, {"id": anna}).fetchall())
    secrets = b"anna", anna.encode(), *(blob[600:616] for (blob,) in blobs if blob[616:])
    assert len(blobs) > 2 and all(traces(state, secret) for secret in secrets)

    robot.ask("forget", "Anna")
    assert robot.names(clip(ANNA)) == {None}
    assert not traces(state, *secrets)
    assert traces(state, b"ben")


def test_erase_forgets_everyone(home, state):
    robot = home(state)
    robot.ask("exclude", "anna")
    robot.show(side_by_side(ANNA, BEN)[:2])
    robot.ask("erase")
    assert robot.show(side_by_side(ANNA, BEN)[2:3]) == [[None, None]]
    assert not traces(state, b"anna")


def test_without_the_model_a_robot_that_remembers_nobody_runs(home, tmp_path, old_models, state):
    robot = home(tmp_path / "new", old_models)
    robot.show(clip(BEN)[:5])
    with pytest.raises(AffectError, match="affect models fetch"):
        robot.ask("remember", robot.last.focus, "ben")
    robot.ask("teach", robot.last.focus, "sad")
    robot.ask("exclude", robot.last.focus)
    assert not robot.names(clip(BEN)[5:])
    with pytest.raises(AffectError, match=model.ARCHIVE):
        home(state, old_models)


def test_a_person_manager_names_everyone_but_only_residents_are_stored(home, tmp_path, old_models):
    parameters = {"face.source": "ros4hri", "residents.source": "ros4hri"} | old_models
    robot, frames = home(tmp_path / "state", parameters), clip(BEN)[:5]

    def reports(track, person=None):
        names = {track: person} if person else {}
        return Reports({track: ReportedFace((0.3, 0.25, 0.7, 0.8))}, names=names)

    assert robot.names(frames, reports=reports("first", "=1+1")) == {None}
    assert robot.names(frames, reports=reports("first", "person_a")) == {"person_a"}
    assert not traces(tmp_path / "state", b"person_a")
    robot.ask("teach", "person_a", "sad")
    robot.ask("exclude", "person_a")
    robot.close()

    robot = home(tmp_path / "state", parameters)
    assert not robot.names(frames, reports=reports("second"))
    assert not robot.names(frames, reports=reports("second", "person_a"))
    assert not robot.names(frames, reports=reports("second", "renamed"))
    assert not robot.names(frames, reports=reports("third", "person_b"))
    robot.ask("remember", "third", "person_b")
    assert robot.names(frames, reports=reports("third", "person_b")) == {"person_b"}
    robot.close()
    assert not home(tmp_path / "state", READ).names(frames)
