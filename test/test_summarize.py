import csv
import io
import re
from datetime import datetime

import pytest
from command import affect, refusal, rows
from summaries import NOON, frames, numbers, person, save, table

from affect_node.errors import AffectError
from affect_node.offline.summary import chronology, spans
from affect_node.record import Mood


@pytest.fixture(params=[20_000, 47])
def any_batch_size(request, monkeypatch):
    monkeypatch.setattr(spans, "_BATCH", request.param)
    monkeypatch.setattr(chronology, "_TABLE_ROWS", request.param)


def visit():
    return frames(
        (10, 30, [person("happy", attention=1.0)]),
        (20, 30, []),
        (10, 2, [person("sad")]),
        (600, 0, None),
        (5, 10, [person("uncertain")]),
    )


@pytest.mark.parametrize("name", ["day.csv", "day.jsonl", "bag"])
def test_time_is_the_weight_and_absence_is_not_silence(name, any_batch_size, tmp_path):
    (row,) = table(save(tmp_path / name, visit()))
    assert numbers(row, "seconds", "seconds_absent") == [25, 20]
    assert numbers(row, "happy", "sad", "uncertain", "neutral") == [0.4, 0.4, 0.2, 0]
    assert numbers(row, "valence", "valence_sd", "arousal_sd") == [0.08, 0.6274, 0]
    assert numbers(row, "attention", "attention_sd") == [0.4, 0.4899]


def test_thinned_frames_are_not_taken_for_absence(tmp_path):
    header, *lines = save(tmp_path / "all.csv", frames((60, 30, [person("happy")]))).open()
    for step in (2, 6, 150):
        (tmp_path / "some.csv").write_text("".join([header, *lines[::step]]))
        assert numbers(table(tmp_path / "some.csv")[0], "seconds", "seconds_absent") == [60, 0]


def test_people_add_up_and_a_portrait_is_counted_apart(tmp_path):
    strangers = [person("happy", None, "bbbbb"), person("happy", None, "ccccc")]
    portrait = person("sad", None, "ddddd", is_picture=True)
    recording = frames((4, 10, [person("sad"), portrait]), (6, 10, [*strangers, portrait]))
    others, anna = table(save(tmp_path / "room.csv", recording))
    assert (others["name"], anna["name"]) == ("", "anna")
    assert numbers(others, "seconds", "seconds_absent", "seconds_picture", "sad") == [12, 4, 10, 0]
    assert numbers(anna, "seconds", "seconds_absent") == [4, 6]


@pytest.mark.parametrize("name", ["night.csv", "night.jsonl"])
def test_the_hour_that_autumn_repeats_has_two_rows_and_an_empty_one_has_its_own(name, tmp_path):
    start = datetime.fromisoformat("2026-10-25T01:59+02:00").timestamp()
    night = frames(
        (60, 1, [person("sad")]), (3600, 1, []), (3660, 1, [person("happy")]), start=start
    )
    path = save(tmp_path / name, night)
    hours = table(path, by="hour", zone="Europe/Berlin")
    assert [(row["hour"][11:], row["seconds"], row["seconds_absent"]) for row in hours] == [
        ("01:00+02:00", "60.0", "0.0"),
        ("02:00+02:00", "0.0", "3600.0"),
        ("02:00+01:00", "3600.0", "0.0"),
        ("03:00+01:00", "60.0", "0.0"),
    ]
    days = table(path, by="day", zone="UTC")
    assert [row["day"] for row in days] == ["2026-10-24", "2026-10-25"]
    assert table(path, by="hour", zone="Asia/Kolkata")[0]["hour"] == "2026-10-25T05:00+05:30"


def test_a_videos_minutes_count_from_its_start(tmp_path):
    path = save(tmp_path / "long.csv", frames((720, 1, [person("happy")]), start=0))
    assert [row["minute"] for row in table(path, by="minute")] == list(map(str, range(12)))


def test_a_table_of_version_0_2_has_no_names_or_attention(tmp_path):
    lines = save(tmp_path / "new.csv", visit()).read_text().splitlines()
    (tmp_path / "old.csv").write_text("\n".join(",".join(x.split(",")[:23]) for x in lines))
    (row,) = table(tmp_path / "old.csv")
    assert (row["name"], row["attention"], row["seconds"]) == ("", "", "25.0")


def test_a_spreadsheets_copy_gives_the_same_summary_or_names_the_cause(tmp_path):
    clean = save(tmp_path / "clean.csv", visit())
    header, *lines = clean.read_text().splitlines()

    def resaved(lines):
        (tmp_path / "copy.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
        return table(tmp_path / "copy.csv")

    german = [x.replace(",", ";").replace(".", ",").replace("false", "FALSE") for x in lines]
    assert resaved(["Results", header.replace(",", ";"), *german, ";;;"]) == table(clean)
    with pytest.raises(AffectError, match=r"line 3: .*sort the table"):
        resaved([header, *reversed(lines)])
    with pytest.raises(AffectError, match="a spreadsheet may have rounded it"):
        resaved([header, *(re.sub(r"(\d{10})\.\d+", r"\1", line) for line in lines)])
    with pytest.raises(AffectError, match="no column valence"):
        resaved([header.replace("valence", "v"), *lines])


def test_labels_join_on_the_end_of_a_path_and_stay_text(tmp_path):
    sources = {"study/a/é.mp4": "happy", "study/b/é.mp4": "sad", "other.mp4": "sad"}
    paths = [
        save(tmp_path / f"{number}.csv", frames((2, 10, [person(emotion, "=anna")])), source)
        for number, (source, emotion) in enumerate(sources.items())
    ]
    labels = tmp_path / "labels.csv"
    labels.write_text("Source;Group\na\\e\u0301.mp4;007\nb/é.mp4;=<b>1\ngone.mp4;8\n", "utf-8")
    page = tmp_path / "report.html"
    run = affect("summarize", *paths, "--by", "Group,name", "--labels", labels, "--report", page)

    found = [(x["Group"], x["name"], x["valence"]) for x in csv.DictReader(io.StringIO(run.stdout))]
    assert found == [("", "'=anna", "-0.6"), ("007", "'=anna", "0.8"), ("'=<b>1", "'=anna", "-0.6")]
    assert "other.mp4" in run.stderr and "gone.mp4" in run.stderr
    assert "Group =&lt;b&gt;1, =anna" in page.read_text("utf-8")
    assert not re.search(r"<script|<link|src=|url\(|https?:", page.read_text("utf-8"))

    labels.write_text("source,group\nother.mp4,1\nother.mp4,2\n")
    with pytest.raises(AffectError, match=r"line 3: other\.mp4 already has other labels"):
        table(*paths, by="group", labels=labels)
    assert len(table(*paths, by="id")) == 3


def session(tmp_path, windows, start=0, **options):
    """Ten happy seconds and twenty sad ones, at a frame a second, cut by these rows of labels."""
    recording = frames((10, 1, [person("happy")]), (20, 1, [person("sad")]), start=start)
    labels = tmp_path / "labels.csv"
    labels.write_text("source;start;end;shown\n" + "".join(f"clip.mp4;{x}\n" for x in windows))
    found = table(save(tmp_path / "a.csv", recording), by="shown", labels=labels, **options)
    return {row["shown"]: (float(row["seconds"]), float(row["valence"])) for row in found}


@pytest.mark.parametrize(
    ("start", "times"),
    [
        (0, ("2.5", "10", "25")),
        (0, ("2,5", "1,00E+01", "25,0")),
        (0, ("00:02.5", "0:00:10", "00:00:25,000")),
        (NOON, ("2.5", "10", "25")),
        (NOON, (NOON + 2.5, NOON + 10, NOON + 25)),
        (NOON, ("2026-06-01T12:00:02.5Z", "2026-06-01 14:00:10", "2026-06-01T13:00:25+01:00")),
        (NOON, ("2026/6/1 2:00:02.5 PM", "01.06.2026 14:00:10", "1.6.2026 14:00:25")),
    ],
)
def test_labels_cut_a_session_by_stimulus_even_within_a_frame(start, times, tmp_path):
    a, b, c = times
    windows = [f"{b};{c};storm", f"{a};{b};kitten", f"{c};;rest", f"{c};;rest"]
    assert session(tmp_path, windows, start, zone="Europe/Berlin") == {
        "": (2.5, 0.8),
        "kitten": (7.5, 0.8),
        "rest": (5, -0.6),
        "storm": (15, -0.6),
    }


@pytest.mark.parametrize(
    ("start", "windows", "cause"),
    [
        (0, ["0;12;a", "10;20;b"], "line 3: .* on line 2, and the two overlap"),
        (0, ["10;20;b", ";;a"], "overlap"),
        (0, ["20;10;a"], "end 10 is not after start 20"),
        (0, ["0:10;0:20;a"], "hours or minutes"),
        (0, ["0,000116;0,000231;a"], "in days"),
        (0, ["-5;10;a"], "from 0 up"),
        (0, ["00:10:00;00:20:00;a"], "no frame lies in clip.mp4 from 00:10:00"),
        (0, ["2026-06-01 14:00;;a"], "has no dates"),
        (NOON, ["14:00:00;14:00:10;a"], "time of day"),
        (NOON, ["6/1/2026 14:00;;a"], "day and month"),
        (NOON, ["2026-13-01 14:00;;a"], "not a date"),
        (NOON, ["2026-10-25 02:30;;a"], "clocks changed"),
    ],
)
def test_labels_whose_time_is_unclear_are_refused_with_the_cause(start, windows, cause, tmp_path):
    with pytest.raises(AffectError, match=cause):
        session(tmp_path, windows, start, zone="Europe/Berlin")


def test_a_comma_that_may_mark_thousands_is_refused_in_a_file_of_commas(tmp_path):
    assert session(tmp_path, ["1,200;1,500;a"])["a"] == (0.3, 0.8)
    (tmp_path / "labels.csv").write_text('source,start,end,shown\nclip.mp4,"1,200","1,500",a\n')
    with pytest.raises(AffectError, match="thousands"):
        table(tmp_path / "a.csv", by="shown", labels=tmp_path / "labels.csv")


def test_seconds_into_a_dated_table_need_its_first_frame(tmp_path):
    (labels := tmp_path / "labels.csv").write_text("source,start,end,shown\nclip.mp4,0,8,a\n")
    recording = list(frames((5, 1, []), (5, 1, [person("sad")])))
    with pytest.raises(AffectError, match="--empty-frames"):
        table(save(tmp_path / "a.csv", recording), by="shown", labels=labels)
    path = save(tmp_path / "a.csv", recording, empty_frames=True)
    assert numbers(table(path, by="shown", labels=labels)[1], "seconds", "seconds_absent") == [3, 5]


LOW, WELL = [person("sad")], [person("happy")]
SPELL = ("low_seconds", "longest_low_seconds")


@pytest.mark.parametrize("name", ["day.csv", "day.jsonl", "bag"])
def test_low_is_the_mood_below_the_setting(name, tmp_path):
    frown = [person("sad", mood=Mood(-0.1))]
    brave_face = [person("happy", mood=Mood(-0.4))]
    path = save(tmp_path / name, frames((30, 1, frown), (20, 1, brave_face)))
    (row,) = table(path, zone="Europe/Berlin")
    assert numbers(row, *SPELL) == [20, 20]
    assert row["longest_low_start"] == "2026-06-01T14:00:30+02:00"


def test_the_threshold_is_the_nodes_parameter(tmp_path):
    path = save(tmp_path / "day.csv", frames((5, 1, WELL), (20, 1, [person("neutral")]), start=0))
    columns = (*SPELL, "longest_low_start")
    assert [table(path)[0][column] for column in columns] == ["0.0", "0.0", ""]
    (row,) = rows("summarize", path, "--set", "mood.low=-0.1")
    assert numbers(row, *columns) == [20, 20, 5]


def test_a_spell_outlasts_looking_away_and_the_end_of_a_file(any_batch_size, tmp_path):
    looks = [x for n in range(7) for x in [(83, 1, [person("sad", id=f"id{n}")]), (7, 1, [])]]
    first = save(tmp_path / "1.jsonl", frames((60, 1, WELL), *looks))
    second = save(tmp_path / "2.csv", frames(*looks, (60, 1, WELL), start=NOON + 690))
    (row,) = table(second, first)
    assert numbers(row, *SPELL) == [14 * 83, 14 * 90 - 7]
    assert row["longest_low_start"] == "2026-06-01T12:01:00+00:00"


@pytest.mark.parametrize(
    ("between", "longest"),
    [((10, 1, WELL), 110), ((20, 1, WELL), 60), ((170, 0, None), 270), ((190, 1, []), 60)],
)
def test_a_spell_ends_with_a_better_mood_or_a_long_absence(between, longest, tmp_path):
    (row,) = table(save(tmp_path / "day.jsonl", frames((40, 1, LOW), between, (60, 1, LOW))))
    assert numbers(row, *SPELL) == [100, longest]


def test_a_name_that_lapses_and_comes_back_is_kept_but_not_one_that_changes(tmp_path):
    unnamed, bert = [person("sad", None)], [person("sad", "bert")]
    day = frames((60, 1, LOW), (300, 1, unnamed), (60, 1, LOW), (30, 1, unnamed), (10, 1, bert))
    found = {row["name"]: row for row in table(save(tmp_path / "day.csv", day))}
    assert numbers(found["anna"], "seconds", *SPELL) == [420, 420, 420]
    assert numbers(found[""], "seconds", *SPELL) == [30, 30, 30]


def test_a_spell_stays_within_its_stimulus_and_its_video(tmp_path):
    (labels := tmp_path / "labels.csv").write_text(
        "source,start,end,shown\nclip.mp4,0,10,a\nclip.mp4,10,15,b\nclip.mp4,15,,a\nnext.mp4,,,a\n"
    )
    paths = [
        save(tmp_path / "1.csv", frames((30, 1, LOW), start=0)),
        save(tmp_path / "2.csv", frames((20, 1, WELL), (12, 1, LOW), start=0), "next.mp4"),
    ]
    a, b = table(*paths, by="shown", labels=labels)
    assert (numbers(a, *SPELL), numbers(b, *SPELL)) == ([37, 15], [5, 5])


def test_two_cameras_count_a_resident_once(any_batch_size, tmp_path):
    other_view = [person("neutral", id="bbbbb", mood=Mood(-0.6))]
    hall = save(tmp_path / "hall.jsonl", frames((900, 1, LOW), (300, 1, [])))
    room = save(tmp_path / "room.jsonl", frames((600, 2, other_view), start=NOON + 450.25))
    (row,) = table(hall, room)
    assert numbers(row, "seconds", "seconds_absent", *SPELL) == [1050.25, 149.75, 1050.25, 1050.25]
    assert numbers(row, "sad") == [(450.25 + 449.75 / 2) / 1050.25]
    assert table(room, hall) == [row]
    assert [x["seconds"] for x in table(hall, room, by="name,source")] == ["900.0", "600.0"]


def test_a_day_without_a_resident_has_a_row(tmp_path):
    bert = person("happy", "bert", "bbbbb")
    days = frames((60, 1, [*LOW, bert]), (86400, 0, None), (60, 1, [bert]))
    found = table(save(tmp_path / "days.jsonl", days), by="name,day")
    assert [(x["name"], x["day"][-2:], x["seconds"], x["seconds_absent"]) for x in found] == [
        ("anna", "01", "60.0", "0.0"),
        ("anna", "02", "0.0", "60.0"),
        ("bert", "01", "60.0", "0.0"),
        ("bert", "02", "60.0", "0.0"),
    ]


def test_rows_are_in_the_order_that_a_person_would_give_them(tmp_path):
    names = ["1", "2", "10", "anna", "Émile", "room 9", "room 10", "Zoë"]
    everyone = [person("happy", name, f"id{name}") for name in sorted(names)]
    assert [x["name"] for x in table(save(tmp_path / "a.csv", frames((1, 2, everyone))))] == names


def test_an_empty_room_has_a_row_and_a_report(tmp_path):
    path = save(tmp_path / "empty.csv", frames((3, 10, [])), empty_frames=True)
    (row,) = rows("summarize", path, "--by", "source", "--report", tmp_path / "report.html")
    assert (row["seconds"], row["seconds_absent"], row["valence"]) == ("0.0", "3.0", "")
    assert "Nobody was seen" in (tmp_path / "report.html").read_text("utf-8")
    with pytest.raises(AffectError, match="--empty-frames"):
        table(save(tmp_path / "rowless.csv", frames((3, 10, []))))


def test_a_record_cut_short_costs_only_itself_and_is_named(tmp_path):
    path = save(tmp_path / "day.jsonl", frames((3, 10, [person("happy")])))
    path.write_bytes(path.read_bytes()[:-40])
    run = affect("summarize", path)
    assert run.returncode == 1 and "from line 30" in run.stderr
    assert "anna,2.9," in run.stdout


def test_mistakes_get_one_line_and_nothing_is_overwritten(tmp_path):
    path = save(tmp_path / "day.csv", visit())
    before = path.read_bytes()
    assert "choose another name" in refusal("summarize", path, "-o", path)
    assert path.read_bytes() == before
    with pytest.raises(AffectError, match="--labels"):
        table(path, by="actor")
    with pytest.raises(AffectError, match="Europe/Berlin"):
        table(path, zone="Mars")
