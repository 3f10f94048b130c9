"""Two real nodes on one state folder, for an hour.

Residents and strangers come and go, lessons are given, rounds run, commands change the folder,
and the cameras restart.
"""

import itertools
import json
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import typer
from matplotlib.figure import Figure
from std_msgs.msg import String

from affect_node.ros.messages import image_message
from benchmarks.scenes.staging import DATA, VGA, remember, staged, talker
from benchmarks.speed.live import timed_robot

RESIDENTS, VISITOR, ACTED = (1, 3, 5, 7), 9, ("neutral", "happy", "neutral", "sad")
PERIOD_SECONDS = 120
RESTART_EVERY = 5  # minutes
COMMAND_EVERY = 20  # seconds
_VISIT_FRAMES = 300


class Room:
    """Each actor in turn talks for ten seconds. In between the room is empty, or has one or two
    people who have never been there."""

    def __init__(self, actors, rate):
        self.size, self.shown, self.rate, self._actors = VGA, None, rate, actors
        self._strangers = itertools.cycle(range(561))

    def __iter__(self):
        return map(self._message, itertools.islice(self._frames(), 0, None, 30 // self.rate))

    def _frames(self):
        for acted in itertools.cycle(ACTED):
            for count, actor in enumerate(self._actors):
                self.shown = actor, acted
                frames = itertools.cycle(talker(actor, acted))
                yield from itertools.islice(frames, _VISIT_FRAMES)
                self.shown = None
                yield from self._passing(count % 3)

    def _passing(self, count):
        present = list(itertools.islice(self._strangers, count))
        room = staged([(one, 120 + 220 * n, 200, 70) for n, one in enumerate(present)])
        for step in range(_VISIT_FRAMES // 3):
            yield np.roll(room, step if present else 0, axis=1)

    def _message(self, frame):
        return image_message(cv2.resize(frame, self.size))


def watch(robot, room, minutes):
    """Each minute's memory, median delay and 95th percentile, of one node."""
    frames, rows, totals, taught = iter(room), [], Counter(), set()
    robot.listen("affect/events", String, read=lambda message: json.loads(message.data))
    lessons = robot.node.create_publisher(String, "affect/teach", 10)
    robot.show(next(frames))
    start = time.monotonic()

    def minute_is_over(_):
        """Meanwhile teach each resident once a minute at most, as they talk."""
        people = robot.latest("people").get("people")
        is_settled = len(robot.heard["people"]) > 3 * room.rate
        if room.shown and people and people[0]["speaking"] and is_settled:
            (actor, acted), name = room.shown, people[0]["name"]
            if name == f"actor{actor}" and name not in taught:
                lessons.publish(String(data=f"{name}:{acted}"))
                taught.add(name)
        return time.monotonic() - start > 60 * (len(rows) + 1)

    for minute in range(1, minutes + 1):
        run = robot.stream(frames, minute_is_over, room.rate)
        totals.update(sent=run.sent, answered=len(run.delays), lessons=len(taught))
        totals.update(event["event"] for event in robot.heard["events"])
        for heard in (taught, robot.heard["events"]):
            heard.clear()
        rows.append((minute, robot.mebibytes("VmRSS"), *np.percentile(run.delays, [50, 95])))
        memory, cost = f"{rows[-1][1]:.0f} MiB", f"{run.cost:.1f} CPU ms"
        print(f"{robot.namespace}, minute {minute}: {memory}; {run}; {cost}", flush=True)
        if minute % RESTART_EVERY == 0:
            first_kind = minute % (2 * RESTART_EVERY) == 0
            room.size = VGA if first_kind else (600, 450)
            robot.plug_in_camera(reliable=first_kind).spin(3)
    requests = (status["last_request"] for status in robot.heard["learning"])
    refusals = {one["reason"] for one in requests if one and not one["accepted"]}
    warnings = {one["message"] for one in robot.heard["diagnostics"] if one["level"]}
    print(f"{robot.namespace}: peak {robot.mebibytes('VmHWM'):.0f} MiB; {dict(totals)}")
    print(f"refusals: {refusals}\nwarnings: {warnings}\n{robot.latest('learning')}\n{robot.log}")
    return np.transpose(rows)


def run_commands(state, minutes):
    """What an owner might do meanwhile. The visitor is remembered, taught and forgotten."""
    calm, glad = (
        DATA / f"faces/talking/actor{VISITOR}_sentence4_{acted}.mp4" for acted in ACTED[:2]
    )
    commands = itertools.cycle(
        [
            ("residents", "add", "guest", calm),
            ("residents", "teach", "guest", "happy", glad),
            ("residents", "list"),
            ("analyze", glad),
            ("residents", "export", "guest", "-o", state.with_name("guest.resident")),
            ("residents", "exclude", "guest"),
            ("residents", "forget", "guest"),
            ("state", "list"),
        ]
    )
    start, count, failures = time.monotonic(), 60 * minutes // COMMAND_EVERY, 0
    for number, command in zip(range(count), commands, strict=False):
        time.sleep(max(0, start + (number + 0.5) * COMMAND_EVERY - time.monotonic()))
        affect = [sys.executable, "-m", "affect_node.cli", *command, "--state", state]
        run = subprocess.run(affect, capture_output=True, text=True)
        if run.returncode:
            failures += 1
            print(f"{command} failed: {run.stderr}", flush=True)
    print(f"{count} commands, of which {failures} failed")


def main(plot: Path, minutes: int = 60, rate: int = 30) -> None:
    """On a small machine, a `rate` of 15 or 10 Hz leaves enough CPU for the two cameras."""
    if rate < 1 or 30 % rate:
        raise typer.BadParameter("the rate must divide 30")
    actors = (*RESIDENTS, VISITOR)
    with timed_robot() as first, timed_robot() as second, ThreadPoolExecutor() as threads:
        remember(state := first.folder / "state", *RESIDENTS)
        nodes = []
        for robot, room in ((first, Room(actors, rate)), (second, Room(actors[::-1], rate))):
            robot.plug_in_camera()
            robot.start({"learning.period": PERIOD_SECONDS, "learning.state_dir": state})
            nodes.append(threads.submit(watch, robot, room, minutes))
        run_commands(state, minutes)
        draw([node.result() for node in nodes], plot)


def draw(nodes, path):
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    for number, (minutes, memory, median, worst) in enumerate(nodes):
        colour, name = f"C{number}", f"node {number + 1}"
        left.plot(minutes, memory, colour)
        right.plot(minutes, worst, f"{colour}--", label=f"{name}, 95th percentile")
        right.plot(minutes, median, colour, label=f"{name}, median")
    left.set(xlabel="minutes", ylabel="resident memory, MiB", ylim=(0, 500))
    right.set(xlabel="minutes", ylabel="delay, ms", ylim=(0, None))
    right.legend()
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    typer.run(main)
