import json
import re
from dataclasses import replace

import cv2
import numpy as np
import pytest
from bags import message, write_bag
from command import output, refusal
from films import write_video
from footage import portrait, room, video, video_path
from rich.console import Console

from affect_node import Perceiver
from affect_node.categories import CATEGORIES
from affect_node.record import Head, Header, Interaction, Person, Result, Withheld
from affect_node.viz.overlay import draw_overlay
from affect_node.viz.palette import rgb
from affect_node.viz.terminal import TerminalView
from affect_node.viz.withholding import BLANK


def someone(name="abcde", x=100, valence=0.0, arousal=0.0):
    chances = dict.fromkeys(CATEGORIES, 0.0) | {"sad": 1.0}
    return Person(name, (x, 100, 170, 170), "sad", 1.0, valence, arousal, chances, None, None)


def pixels_of(emotion, picture):
    return np.argwhere(np.abs(picture - np.array(rgb(emotion)[::-1])).max(axis=2) < 12)


@pytest.mark.parametrize(("valence", "arousal"), [(0.8, 0.0), (-0.5, 0.5), (0.0, -0.8)])
def test_the_dial_points_right_for_valence_and_up_for_arousal(valence, arousal):
    def needle(**ratings):
        picture = draw_overlay(room(), Result(640, 480, 0, "abcde", [someone(**ratings)]))
        return pixels_of("sad", picture[100:, 275:]).mean(axis=0)

    down, right = needle(valence=valence, arousal=arousal) - needle()
    assert (
        np.sign(np.round([right / 10, -down / 10])).tolist() == np.sign([valence, arousal]).tolist()
    )


def test_an_interaction_is_shown_between_the_two_and_in_the_terminal():
    people = [someone("abcde", 20, valence=-0.6), someone("[bold]", 400)]
    apart = Result(640, 480, 0, "abcde", people)
    together = Result(
        640, 480, 0, "abcde", people, [Interaction(("abcde", "[bold]"), "hugging", 0.9)]
    )
    changed = np.argwhere(draw_overlay(None, together) != draw_overlay(None, apart))
    assert changed[:, 1].min() > 100 and changed[:, 1].max() < 490

    console = Console(width=100, record=True)
    console.print(TerminalView().showing(together.to_record(Header.at(0))))
    text = " ".join(console.export_text().split())
    assert "> abcde sad 100% -0.60 ──●──┼─────" in text and "abcde and [bold]: hugging" in text


def test_a_video_gets_its_overlay_and_its_plot(tmp_path):
    files = {"-o": "out.jsonl", "--overlay": "out.mp4", "--plot": "out.png"}
    options = [part for option, name in files.items() for part in (option, tmp_path / name)]
    output("analyze", video_path("neutral-smile-neutral"), "--set", "body.source=none", *options)

    film = cv2.VideoCapture(str(tmp_path / "out.mp4"))
    assert (film.get(cv2.CAP_PROP_FRAME_COUNT), film.get(cv2.CAP_PROP_FPS)) == (72, 30)
    film.set(cv2.CAP_PROP_POS_FRAMES, 60)
    x, y, width, _ = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[60])["people"][0][
        "box"
    ]
    assert film.read()[1][y - 3, x : x + width // 2].mean(axis=0) == pytest.approx(
        rgb("happy")[::-1], abs=40
    )
    plot = cv2.imread(str(tmp_path / "out.png"))[:-40]  # without the legend
    assert len(pixels_of("happy", plot)) > 1000 > 50 > len(pixels_of("anger", plot))
    assert sorted(file.name for file in tmp_path.iterdir()) == sorted(files.values())


def test_a_plot_names_each_file_on_the_times_of_the_csv(tmp_path):
    write_video(tmp_path / "$a$.mp4", [portrait()] * 3)
    write_bag(tmp_path / "visit", {"/image": [message(portrait(), 500 + n) for n in range(3)]})
    output("analyze", ".", "--set=body.source=none", "--plot=plot.svg", cwd=tmp_path)
    labels = re.findall("<!-- (.*) -->", (tmp_path / "plot.svg").read_text())
    assert [label.split(":")[0] for label in labels if ":" in label] == ["$a$.mp4", "visit"]
    assert "501.0" in labels


@pytest.mark.parametrize("name", ["photos/photo.png", "link.png"])
@pytest.mark.parametrize("given", ["photos", "photos/photo.png"])
def test_an_overlay_never_replaces_its_input(tmp_path, given, name):
    photo = tmp_path / "photos/photo.png"
    photo.parent.mkdir()
    cv2.imwrite(str(photo), portrait())
    (tmp_path / "link.png").symlink_to(photo)
    assert "already an input" in refusal("analyze", given, "--overlay", name, cwd=tmp_path)
    assert (cv2.imread(str(photo)) == portrait()).all()


def drawn(**fields):
    return draw_overlay(None, Result(640, 480, 0, None, [replace(someone(), **fields)]))


@pytest.mark.parametrize(
    ("head", "direction"),
    [(Head(50, 0, 0), [0, 1]), (Head(0, 50, 0), [-1, 0]), (Head(0, 50, 90), [0, 1])],
)
def test_an_arrow_points_where_the_nose_does(head, direction):
    arrow = np.argwhere((drawn(head=head) != drawn()).any(axis=2)) - (185, 185)
    assert np.sign(np.round(arrow.mean(axis=0) / 30)).tolist() == direction


def test_names_and_states_are_each_drawn_differently():
    captions = [{}, {"speaking": True}, {"is_picture": True}]
    captions += [{"name": name} for name in ("Käthe", "Köthe", "Лидия", "Дарья", "a\nb" * 200)]
    assert len({drawn(**caption).tobytes() for caption in captions}) == len(captions)


def test_someone_whose_head_is_out_of_the_picture_gets_no_label():
    assert np.ptp(drawn(box=(0, 0, 0, 0))) == 0


def test_the_terminal_shows_a_name_as_text():
    result = Result(640, 480, 0, None, [replace(someone(), name="[red]Käthe\x1b[2J")])
    console = Console(width=100, record=True)
    console.print(TerminalView().showing(result.to_record(Header.at(0))))
    assert "[red]Käthe [2J (abcde)" in console.export_text()


@pytest.mark.parametrize(("turns", "has_pose"), [(0, True), (0, False), (1, False), (2, False)])
def test_a_withheld_person_is_blanked_from_hair_to_shirt(turns, has_pose):
    frame = video("head-pose-female-and-male")[20]
    man = max(Perceiver().process(frame, 0).people, key=lambda person: person.box[0])
    x, y, width, height = man.box
    face = np.zeros(frame.shape[:2], np.uint8)
    face[y : y + height, x : x + width] = 1
    box = cv2.boundingRect(np.ascontiguousarray(np.rot90(face, -turns)))
    pose = man.posture.keypoints if has_pose else None
    outline = Withheld(box, np.radians(man.head.roll + 90 * turns), pose)
    turned = np.ascontiguousarray(np.rot90(frame, -turns))

    result = Result(*turned.shape[1::-1], 0, None, [], blanked=[outline])
    picture = np.rot90(draw_overlay(turned, result), turns)
    is_dark = frame[:, 250:].max(axis=2) < 90  # his hair and shirt, before a pale wall
    assert is_dark.mean() > 0.15 and (picture[:, 250:][is_dark] == BLANK).all()
    assert (picture[:120, :150] == frame[:120, :150]).all()
