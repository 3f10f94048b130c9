"""Writing rosbags as `ros2 bag record` does."""

import cv2
import numpy as np
from rosbags.rosbag2 import CompressionFormat, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

STORE = get_typestore(Stores.ROS2_JAZZY)


def message(picture, stamp, compressed=False):
    time = STORE.types["builtin_interfaces/msg/Time"](*divmod(round(stamp * 1e9), 10**9))
    header = STORE.types["std_msgs/msg/Header"](time, "camera")
    if compressed:
        data = cv2.imencode(".png", picture)[1].ravel()
        return STORE.types["sensor_msgs/msg/CompressedImage"](header, "png", data)
    height, width, _ = picture.shape
    data = np.ravel(picture[..., ::-1])
    return STORE.types["sensor_msgs/msg/Image"](header, height, width, "rgb8", 0, 3 * width, data)


def camera_info(picture, focal_length):
    height, width, _ = picture.shape
    k = np.array([[focal_length, 0, width / 2], [0, focal_length, height / 2], [0, 0, 1]])
    matrices = np.zeros(5), k.ravel(), np.eye(3).ravel(), np.pad(k, ((0, 0), (0, 1))).ravel()
    whole = STORE.types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
    fields = message(picture, 0).header, height, width, "plumb_bob", *matrices, 0, 0, whole
    return STORE.types["sensor_msgs/msg/CameraInfo"](*fields)


def write_bag(path, messages_by_topic, storage="MCAP", compression=None, began=0):
    """The messages of each topic are recorded ten a second, from `began` on."""
    bag = Writer(path, version=8, storage_plugin=StoragePlugin[storage])
    if compression:
        bag.set_compression(compression, CompressionFormat.ZSTD)
    with bag:
        for topic, messages in messages_by_topic.items():
            kind = messages[0].__msgtype__
            connection = bag.add_connection(topic, kind, typestore=STORE)
            for n, one in enumerate(messages):
                bag.write(
                    connection, began * 10**9 + (n + 1) * 10**8, STORE.serialize_cdr(one, kind)
                )
    return path
