"""The least that any node must do: take a frame, run `Perceiver`, and answer with its stamp."""

import json
import os
from collections import deque
from contextlib import suppress

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cv2
import rclpy
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import String

from affect_node import Perceiver
from affect_node.record import Header
from affect_node.vision.decode import decode_message


def answer(message):
    held.append(message)  # or else freeing and faulting in a large frame would double its cost
    header = Header.of(message.header)
    perceiver.process(decode_message(message), header.seconds)
    stamp = {"sec": header.sec, "nanosec": header.nanosec}
    answers.publish(String(data=json.dumps({"stamp": stamp})))


held = deque(maxlen=1)
cv2.setNumThreads(1)
rclpy.init()
node = rclpy.create_node("bare", automatically_declare_parameters_from_overrides=True)
perceiver = Perceiver()
answers = node.create_publisher(String, "affect/people", 10)
node.create_subscription(Image, "image", answer, 1)
node.create_subscription(CompressedImage, "image/compressed", answer, 1)
with suppress(KeyboardInterrupt):
    rclpy.spin(node)
