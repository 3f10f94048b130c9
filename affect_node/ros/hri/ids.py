"""ROS4HRI's ids, which become parts of topic names."""

import hashlib
import re
import unicodedata

from hri_msgs.msg import IdsList
from rclpy.node import Node

from affect_node.vision.finder import MAX_PEOPLE

_FIT_FOR_A_TOPIC = re.compile(r"[A-Za-z]\w{0,63}", re.ASCII)


def usable_ids(message: IdsList, node: Node, topic: str) -> list[str]:
    ids = [name for name in message.ids[:MAX_PEOPLE] if _FIT_FOR_A_TOPIC.fullmatch(name)]
    if len(ids) < len(message.ids):
        node.get_logger().warning(
            f"ignoring {len(message.ids) - len(ids)} of the ids on {topic}: there may be "
            f"{MAX_PEOPLE}, each a letter and up to 63 more letters, digits or underscores",
            throttle_duration_sec=60.0,
        )
    return ids


def person_id(name: str) -> str:
    """A resident's name, made valid in a topic, since hri_person_manager does not check it."""
    if _FIT_FOR_A_TOPIC.fullmatch(name):
        return name
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = "_".join(re.findall(r"[A-Za-z][A-Za-z0-9]*", plain))[:40].rstrip("_") or "resident"
    return f"{words}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"
