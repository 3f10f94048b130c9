"""The peak memory and CPU time of `affect summarize --report`, as a robot's records grow.

The records are made up: two residents and passing strangers, whose valence drifts.
Usage: python -m benchmarks recordings summary [FRAMES...]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from affect_node.categories import CATEGORIES
from affect_node.offline.findings import Reading
from affect_node.offline.outputs.tables import people_layout
from affect_node.record import Header, Mood, Person, Result

START = 1_790_812_800  # 1 October 2026
MONTH = 31 * 86400
SHARES = dict.fromkeys(CATEGORIES, 0.125)


def month(frames, seconds=MONTH):
    """Spread over the whole month, so that every size has a month's hours and minutes."""
    rng = np.random.default_rng(0)
    names = ("anna", "bert", None)
    moods, ids = np.zeros(3), [None] * 3
    for number in range(frames):
        if number % 20 == 0:
            moods = np.clip(0.98 * moods + rng.normal(0, 0.05, 3), -1, 1)
            ids = [id if rng.random() < 0.97 else _visitor(rng) for id in ids]
        people = [
            _person(id, name, mood)
            for id, name, mood in zip(ids, names, moods.round(5).tolist(), strict=True)
            if id
        ]
        yield Header.at(START + seconds * number / frames), Result(640, 480, 0, None, people)


def _person(id, name, valence):
    estimate = _label(valence), 0.9, valence, valence**2, SHARES
    return Person(id, (0, 0, 80, 80), *estimate, name=name, mood=Mood(valence))


def _visitor(rng):
    return f"p{rng.integers(10**6)}" if rng.random() < 0.4 else None


def _label(valence):
    return "sad" if valence < -0.25 else "happy" if valence > 0.25 else "neutral"


def write_csv(path, records):
    with path.open("w") as file:
        write = people_layout(empty_frames=True).csv_writer(file)
        for number, (header, result) in enumerate(records):
            write(Reading(result.to_record(header) | {"source": "robot", "frame": number}))


def write_jsonl(path, records):
    with path.open("w") as file:
        file.writelines(json.dumps(result.to_record(header)) + "\n" for header, result in records)


def write_bag(path, records):
    store, kind = get_typestore(Stores.ROS2_JAZZY), "std_msgs/msg/String"
    with Writer(path, version=8, storage_plugin=StoragePlugin.MCAP) as bag:
        topic = bag.add_connection("/affect/people", kind, typestore=store)
        for header, result in records:
            message = store.types[kind](json.dumps(result.to_record(header)))
            bag.write(topic, round(header.seconds * 1e9), store.serialize_cdr(message, kind))


def measure(path):
    """MiB and CPU seconds."""
    options = ["--by", "name,minute", "--report", path.with_name("report.html")]
    command = [sys.executable, "-m", "affect_node.cli", "summarize", path, *options]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime


def main():
    print("| input | frames | peak MiB | CPU seconds |\n|---|---|---|---|")
    for name, write in {"a.csv": write_csv, "a.jsonl": write_jsonl, "bag": write_bag}.items():
        for frames in map(int, sys.argv[1:] or (100_000, 400_000)):
            with tempfile.TemporaryDirectory() as folder:
                write(path := Path(folder) / name, month(frames))
                memory, seconds = measure(path)
            print(f"| {name.removeprefix('a.')} | {frames:,} | {memory:.0f} | {seconds:.1f} |")


if __name__ == "__main__":
    main()
