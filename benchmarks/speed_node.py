"""The node under a 30 Hz camera, beside a bare subscriber that only calls `Perceiver`."""

import array
import os
import time
from contextlib import contextmanager
from itertools import cycle, product
from pathlib import Path

import cv2
import numpy as np
from live import timed_robot
from sensor_msgs.msg import CompressedImage, Image
from staging import FULL_HD, VGA, group, staged, swaying, three_people

from affect_node.ros.messages import image_message


def jpeg_message(frame):
    return CompressedImage(
        format="jpeg", data=array.array("B", cv2.imencode(".jpg", frame)[1].tobytes())
    )


CAMERAS = {
    "raw": (image_message, Image, "image"),
    "compressed": (jpeg_message, CompressedImage, "image/compressed"),
}


@contextmanager
def serving(transport="raw", bodies="camera", module="affect_node.ros.main"):
    """Answering, and held to one core."""
    encode, kind, topic = CAMERAS[transport]
    with timed_robot() as robot:
        robot.plug_in_camera(kind=kind, topic=topic)
        robot.start({"image_transport": transport, "body.source": bodies}, module=module)
        robot.show(encode(staged([])))
        for thread in Path(f"/proc/{robot.process.pid}/task").iterdir():
            os.sched_setaffinity(int(thread.name), {max(os.sched_getaffinity(0))})
        yield robot


def steadily(robot, messages, seconds):
    frames = cycle(messages)
    robot.stream(frames, lambda elapsed: elapsed > 0.8)
    return robot.stream(frames, lambda elapsed: elapsed > seconds)


def matrix():
    print("| transport | bodies | height | people | CPU ms | above bare | answered | delay, ms |")
    scenes = {key: swaying(*key[::-1]) for key in product((VGA, FULL_HD), (0, 1, 4, 16))}
    for transport, bodies in product(CAMERAS, ("none", "camera")):
        with serving(transport, bodies) as ours, serving(transport, bodies, "bare_node") as bare:
            for (size, count), frames in scenes.items():
                messages = list(map(CAMERAS[transport][0], frames))
                run, least = (steadily(robot, messages, 3) for robot in (ours, bare))
                print(
                    f"| {transport} | {bodies} | {size[1]} | {count} | {run.cost:.1f} "
                    f"| {run.cost / least.cost - 1:+.0%} | {len(run.delays) / run.sent:.0%} "
                    f"| {np.median(run.delays):.0f} |",
                    flush=True,
                )


def under_load():
    three = three_people()
    for title, frames in {
        "three walkers with bodies": three + three[::-1],
        "29 people with bodies at 1650x1100": [staged(group(200, 55), (1650, 1100))],
    }.items():
        with serving() as robot:
            run = steadily(robot, list(map(image_message, frames)), 12)
        first, _, last = map(np.median, np.array_split(run.delays, 3))
        print(f"{title}: {run}, from {first:.0f} to {last:.0f}; {run.cost:.1f} CPU ms each")


def first_answer():
    message = image_message(swaying(1, VGA)[0])
    with timed_robot() as robot:
        start = time.monotonic()
        robot.plug_in_camera().start().stream(cycle([message]), lambda _: robot.heard["people"])
        return time.monotonic() - start


def node():
    os.environ["PYTHONPATH"] = os.pathsep.join(
        [str(Path(__file__).parent), os.getenv("PYTHONPATH", "")]
    )
    matrix()
    under_load()
