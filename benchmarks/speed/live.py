"""The real node under a steady camera, timed from outside. Run its users under scripts/isolated."""

import itertools
import json
import time
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import rclpy
from robot import Robot
from std_msgs.msg import String

from affect_node.record import Header
from affect_node.ros.loopback import confine_to_this_machine

_NUMBERS = itertools.count()


@dataclass(frozen=True)
class Run:
    sent: int
    delays: np.ndarray  # milliseconds from the camera to the subscriber, for each answer
    cpu_seconds: float  # of the node's own process

    @property
    def cost(self):
        """CPU milliseconds an answer."""
        return 1000 * self.cpu_seconds / len(self.delays)

    def __str__(self):
        median, worst = np.percentile(self.delays, [50, 95])
        answered = f"{len(self.delays)} of {self.sent} answered"
        return f"{answered}; delay {median:.1f} ms, 95th percentile {worst:.1f}"


class TimedRobot(Robot):
    def __init__(self, folder):
        super().__init__(f"/robot{next(_NUMBERS)}", folder)
        self.node.create_subscription(String, "affect/people", self._note_delay, 200)

    def stream(self, messages, until, rate=30):
        """Send at a steady rate until `until(seconds)`."""
        for heard in ("delays", "people", "emotion", "valence", "arousal"):
            self.heard[heard].clear()
        used, start = self._cpu_seconds(), time.monotonic()
        for sent in itertools.count(1):
            self.send(next(messages))
            self.spin(max(0.002, start + sent / rate - time.monotonic()))
            if until(time.monotonic() - start):
                break
        self.spin(0.3, until=lambda: len(self.heard["delays"]) == sent)
        return Run(sent, np.array(self.heard["delays"]), self._cpu_seconds() - used)

    def mebibytes(self, field):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) / 1024

    def _cpu_seconds(self):
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def _note_delay(self, message):
        taken = Header(**json.loads(message.data)["stamp"]).seconds
        self.heard["delays"].append(1000 * (time.time() - taken))


@contextmanager
def timed_robot():
    with ExitStack() as held:
        # In a new domain, since discovery waits three seconds where a node has just left.
        if not rclpy.ok():
            confine_to_this_machine()
            rclpy.init()
            held.callback(rclpy.shutdown)
        folder = Path(held.enter_context(TemporaryDirectory()))
        yield held.enter_context(closing(TimedRobot(folder)))
