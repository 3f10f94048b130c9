"""The node under a 30 Hz camera, beside a bare subscriber that only calls `Perceiver`.

python -m benchmarks speed node [overhead] [cameras] [under_load] [topics]
"""

import array
import os
import sys
from contextlib import contextmanager
from itertools import cycle, product
from pathlib import Path

import cv2
import numpy as np
from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from affect_msgs.msg import People
from affect_node.ros.messages import image_message
from benchmarks.scenes.staging import (
    FULL_HD,
    VGA,
    eight_talkers,
    four_walkers,
    group,
    one_talker,
    staged,
)
from benchmarks.speed.live import timed_robot


def jpeg_message(frame):
    return CompressedImage(
        format="jpeg", data=array.array("B", cv2.imencode(".jpg", frame)[1].tobytes())
    )


CAMERAS = {
    "raw": (image_message, Image, "image"),
    "compressed": (jpeg_message, CompressedImage, "image/compressed"),
}


@contextmanager
def serving(transport="raw", module="affect_node.ros.main", **parameters):
    """Answering, and held to one core."""
    encode, kind, topic = CAMERAS[transport]
    with timed_robot() as robot:
        robot.plug_in_camera(kind=kind, topic=topic)
        robot.start({"image_transport": transport, **parameters}, module=module)
        robot.show(encode(staged([])))
        for thread in Path(f"/proc/{robot.process.pid}/task").iterdir():
            os.sched_setaffinity(int(thread.name), {max(os.sched_getaffinity(0))})
        yield robot


def steadily(robot, messages, seconds):
    frames = cycle(messages)
    robot.stream(frames, lambda elapsed: elapsed > 0.8)
    return robot.stream(frames, lambda elapsed: elapsed > seconds)


def overhead(kinds=(("raw", VGA),)):
    """The two take turns, so that any other load on the machine falls on both."""
    print("| camera | CPU ms an answer | a bare one's | times | answered | median delay, ms |")
    for transport, size in kinds:
        messages = list(map(CAMERAS[transport][0], one_talker(size)))
        with serving(transport) as ours, serving(transport, "benchmarks.speed.bare_node") as bare:
            turns = [[steadily(robot, messages, 4) for robot in (ours, bare)] for _ in range(6)]
        runs, least = zip(*turns, strict=True)
        cost, bare_cost = (np.mean([run.cost for run in each]) for each in (runs, least))
        delays = np.concatenate([run.delays for run in runs])
        answered = len(delays) / sum(run.sent for run in runs)
        print(
            f"| {transport}, {size[0]}x{size[1]} | {cost:.1f} | {bare_cost:.1f} "
            f"| {cost / bare_cost:.2f} | {answered:.1%} | {np.median(delays):.0f} |",
            flush=True,
        )


def cameras():
    overhead([one for one in product(CAMERAS, (VGA, FULL_HD)) if one != ("raw", VGA)])


def under_load():
    for title, frames, seconds in (
        ("four people who walk", four_walkers(), 30),
        ("eight who sit and talk", eight_talkers(), 30),
        ("29 people at 1650x1100", [staged(group(200, 55), (1650, 1100))], 12),
    ):
        with serving() as robot:
            run = steadily(robot, list(map(image_message, frames)), seconds)
        first, _, last = map(np.median, np.array_split(run.delays, 3))
        print(f"{title}: {run}, from {first:.0f} to {last:.0f}; {run.cost:.1f} CPU ms each")


def topics():
    """What each topic that is made only while subscribed adds, for eight people."""
    messages = list(map(image_message, eight_talkers()))
    with serving() as robot:
        for topic, kind in {
            "focus": PoseStamped,
            "events": String,
            "typed/people": People,
            "skeletons": MarkerArray,
            "debug_image": Image,
        }.items():
            without = steadily(robot, messages, 5).cost
            listener = robot.node.create_subscription(kind, f"affect/{topic}", id, 1, raw=True)
            print(f"~/{topic}: {steadily(robot, messages, 5).cost:.1f} ms, against {without:.1f}")
            robot.node.destroy_subscription(listener)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (overhead, cameras, under_load, topics)}
    for part in sys.argv[1:] or parts:
        parts[part]()
