import re
from dataclasses import replace
from datetime import datetime
from html import unescape
from itertools import chain, cycle, islice

import numpy as np
import pytest
from actors import clip, enrolled
from browser import measured, printed_pages
from command import output, rows
from films import write_video
from summaries import NOON, frames, person, save, summary

from affect_node.viz.report import write_report

DAY = 86400
RESIDENTS = (
    *("anna", "bert", "Cem", "Dagny", "Émile", "Farah", "Gus", "Hedwig", "Ines"),
    *("Konstantinopoulos", "Wilhelmina", "Zoë"),
)


def report(folder, recording, **options):
    options.setdefault("zone", "Europe/Berlin")
    page = folder / "report.html"
    write_report(page, summary(save(folder / "day.jsonl", recording), **options), [])
    return page


def words(page):
    body = page.read_text("utf-8").partition("<body>")[2]
    return " ".join(unescape(re.sub("<.*?>", " ", body)).split())


def everyone(*low, without=None):
    """Bert always looks a little down, which is not low."""
    return [
        person("sad" if name in low else "neutral" if name == "bert" else "happy", name, name)
        for name in RESIDENTS
        if name != without
    ]


def afternoon():
    """Wilhelmina is low for twenty minutes, and out of view for ten seconds in every hundred."""
    spell = [(90, 0.1, everyone("Wilhelmina")), (10, 0.1, everyone(without="Wilhelmina"))] * 12
    return frames((1800, 0.1, everyone()), *spell, (4200, 0.1, everyone()))


def week(length=600):
    """Gus is always low. On the last day Zoë is low for half the time, and anna is not seen."""
    night = (DAY - length, 0, None)
    usual = [(length, 0.1, everyone("Gus")), night]
    last = [(length / 2, 0.1, everyone("Gus", *low, without="anna")) for low in ([], ["Zoë"])]
    return frames(*usual * 3, (DAY, 0, None), *usual * 2, *last)


def test_the_head_has_the_date_the_zone_and_who_was_low_first(tmp_path):
    text = words(report(tmp_path, afternoon()))
    assert "Mon 01 Jun 2026, 14:00 to 16:00 Time zone: Europe/Berlin (CEST, UTC+02:00)" in text
    assert (
        "Longest spell Wilhelmina 18 min 15% of 1 h 58 min seen "
        "19 min 50 s Mon 01 Jun, 14:30 to 14:49 anna none in 2 h seen bert none"
    ) in text


def test_the_machines_own_zone_is_named_too(tmp_path):
    path, page = save(tmp_path / "day.csv", frames((9, 1, everyone()))), tmp_path / "report.html"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        output("summarize", path, "--report", page)
    assert "21:00:09 Time zone: local time (JST, UTC+09:00)" in words(page)


def test_the_last_day_is_set_against_each_persons_usual(tmp_path):
    text = words(report(tmp_path, week()))
    assert "on Sun 07 Jun 2026 Not seen that day: anna (last seen Sat 06 Jun 2026)." in text
    assert (
        "Longest spell Zoë 5 min 50% of 10 min seen; usually 0% 5 min Sun 07 Jun, 14:05 to 14:10 "
        "Gus 10 min 100% of 10 min seen; usually 100% 10 min Sun 07 Jun, 14:00 to 14:10 bert none"
    ) in text
    annas_days = text.partition("anna, by day")[2]
    assert re.findall(r"(\w+) \d+ Jun 2026 not seen", annas_days) == ["Thu", "Sun"]


def test_a_night_is_not_two_days_nor_is_a_file_that_runs_past_midnight(tmp_path):
    low, well = [person("sad")], [person("happy")]
    night = frames((1200, 0.1, low), (7200, 0.1, well), start=NOON + 9 * 3600)
    assert "Longest spell anna 20 min" in words(report(tmp_path, night))
    day = frames((1200, 0.02, low), (DAY - 1100, 0.02, well), start=NOON - 14 * 3600)
    assert "Longest spell anna 20 min" in words(report(tmp_path, day))


def test_the_newest_periods_are_kept_and_the_repeated_hour_is_told_apart(tmp_path):
    start = datetime.fromisoformat("2026-10-25T02:00+02:00").timestamp()
    night = frames((7200, 0.1, [person("happy")]), start=start)
    text = words(report(tmp_path, night, by="name,minute"))
    times = re.findall(r"25 Oct, (02:\d\d \w+) 1 min", text)
    assert (len(set(times)), times[0], times[-1]) == (100, "02:20 CEST", "02:59 CET")
    assert "the newest 100 of 120" in text


def test_the_timeline_follows_valence(tmp_path):
    day = frames((30, 2, [person("sad")]), (90, 2, [person("happy")]), (60, 2, [person("sad")]))
    profiler = summary(save(tmp_path / "day.jsonl", day)).profiler
    (profile,) = profiler.profiles(profiler.totals())
    bins = profile.timelines[0].bins
    assert bins["seconds"].sum() == pytest.approx(180)
    assert (bins["valence"] > 0).tolist() == [30 <= x - NOON < 120 for x in bins["start"]]


def test_a_phones_first_screen_has_the_answer_and_breaks_no_name(tmp_path):
    width, bottom, lines = measured(
        report(tmp_path, week()),
        360,
        "[page.documentElement.scrollWidth,"
        " page.querySelectorAll('.concerns tbody tr')[1].getBoundingClientRect().bottom,"
        " [...page.querySelectorAll('.concerns a')].map(name => name.getClientRects().length)]",
    )
    assert width == 360 and bottom < 560 and lines == [1] * 11


@pytest.mark.parametrize("by", ["name", "name,minute"])
def test_each_printed_sheet_says_whose_figures_it_holds(by, tmp_path):
    few = ((header, _first_three(result)) for header, result in week(length=900))
    _, *sheets = printed_pages(report(tmp_path, few, by=by))
    assert len(sheets) > 2
    for sheet in sheets:
        assert sheet.split()[0].rstrip(",") in (*RESIDENTS, "What")
        assert sheet.count("Seen for") == sheet.count("Longest low spells")


def _first_three(result):
    return replace(result, people=result.people[:3])


def test_a_low_resident_who_looks_away_has_one_spell_through_the_real_pipeline(tmp_path):
    sad = cycle(chain.from_iterable(clip(3, sentence, "sad")[::3] for sentence in (2, 3, 4)))
    away = [np.full_like(next(sad), 110)] * 21
    pictures = [x for _ in range(3) for x in (*away, *islice(sad, 150))]
    video, table = write_video(tmp_path / "day.mp4", pictures, rate=3), tmp_path / "day.csv"
    state = enrolled(tmp_path / "state", anna=3)
    output("analyze", video, "--state", state, "--set=body.source=none", "-o", table)

    found = rows("summarize", table, "--report", page := tmp_path / "report.html")
    (anna,) = (row for row in found if row["name"] == "anna")
    start, length = float(anna["longest_low_start"]), float(anna["longest_low_seconds"])
    assert start < 57 and start + length == pytest.approx(171, abs=1)  # across both absences
    assert float(anna["low_seconds"]) < length - 13
    assert re.search(r"Longest spell anna .* to 2 min 51 s into the recording", words(page))
