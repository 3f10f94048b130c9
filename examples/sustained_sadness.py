"""Turn to a resident whose mood has been low, and greet them once they attend.

python examples/sustained_sadness.py

It publishes where to look on `look_at`, and what to say on `say`. The node does all the smoothing.
The topic of residents is latched, so this may start at any time.
"""

import contextlib

import rclpy
from geometry_msgs.msg import PointStamped
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from affect_msgs.msg import Mood, People, Residents

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Companion(Node):
    def __init__(self):
        super().__init__("companion")
        self.low, self.greeted = set(), set()  # of names
        self.gaze = self.create_publisher(PointStamped, "look_at", 10)
        self.speech = self.create_publisher(String, "say", 10)
        self.create_subscription(Residents, "affect/typed/residents", self.on_residents, LATCHED)
        self.create_subscription(People, "affect/typed/people", self.on_frame, 1)

    def on_residents(self, message):
        low = [one for one in message.residents if one.in_view and one.mood == Mood.LOW]
        self.low = {resident.name for resident in low}
        self.greeted &= self.low
        for name in {resident.name for resident in low if resident.attending} - self.greeted:
            self.greeted.add(name)
            # An expression is not a feeling: ask, and do not assume.
            self.speech.publish(String(data=f"Hello, {name}. Would you like some company?"))

    def on_frame(self, message):
        for person in message.people:
            if person.name in self.low and person.has_position:
                self.gaze.publish(PointStamped(header=message.header, point=person.position))
                return


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Companion())
