"""The messages of a rosbag, without ROS.

Only the topics that are asked for are interpreted, and always as the standard types or
affect_msgs, so whatever else was recorded cannot get in the way.
"""

from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from affect_node.errors import AffectError

if TYPE_CHECKING:
    from affect_node.offline.recordings.bag_storage import Storage

_SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd", ".bag")
_METADATA = "metadata.yaml"


def is_bag(path: Path) -> bool:
    if not path.is_dir():
        return path.name.lower().endswith(_SUFFIXES)
    try:
        with (path / _METADATA).open("rb") as file:
            return b"rosbag2_bagfile_information" in file.read(4096)
    except OSError:
        return False


class Bag:
    """A bag's folder, or one of its files."""

    def __init__(self, path: Path) -> None:
        try:
            self._parts, self.topics = _described(path) if path.is_dir() else _alone(path)
        except Exception as error:
            raise _not_whole(path, error) from error

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, float, Any]]:
        """Each one's topic, the recorder's time in seconds, and the message.

        It reads on past a damaged part or message, and raises only after the last.
        """
        count, failure = 0, None
        for part in self._parts:
            try:
                with closing(_open(part)) as storage:
                    for topic, nanoseconds, data in storage.messages(topics):
                        try:
                            message = storage.deserialize(data, self.topics[topic])
                        except Exception as error:
                            failure = part, error
                            continue
                        count += 1
                        yield topic, nanoseconds / 1e9, message
            except Exception as error:  # SQLite's, a decompressor's or a parser's: no common base
                failure = part, error
        if failure:
            raise _not_whole(*failure, f": {count} messages were read") from failure[1]


def _open(path: Path) -> "Storage":
    from affect_node.offline.recordings.bag_storage import open_storage  # slow to import

    return open_storage(path)


def _alone(file: Path) -> tuple[list[Path], dict[str, str]]:
    with closing(_open(file)) as storage:
        return [file], storage.topics()


def _described(folder: Path) -> tuple[list[Path], dict[str, str]]:
    import yaml

    bag = yaml.safe_load((folder / _METADATA).read_bytes())["rosbag2_bagfile_information"]
    topics = [
        one["topic_metadata"] for one in bag["topics_with_message_count"] if one["message_count"]
    ]
    parts = [folder / Path(name).name for name in bag["relative_file_paths"]]
    return parts, {topic["name"]: topic["type"] for topic in topics}


def _not_whole(path: Path, error: Exception, outcome: str = "") -> AffectError:
    if isinstance(error, OSError) and error.strerror:
        return AffectError(f"{path}: {error.strerror}{outcome}")
    cause = " ".join(str(error).split())[:200] or type(error).__name__
    remedy = ": try `ros2 bag reindex`, or name its files" if path.is_dir() else outcome
    return AffectError(f"{path} is not a whole rosbag ({cause}){remedy}")
