"""The files that rosbags are kept in: MCAP, SQLite and ROS 1's own."""

import shutil
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from types import SimpleNamespace
from typing import Any

import zstandard
from mcap.reader import NonSeekingReader, SeekingReader
from rosbags import rosbag1
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

_Messages = Iterator[tuple[str, int, bytes]]  # topic, the recorder's nanoseconds, content
# A link to the message package's own files, since a bag from Humble holds no definitions.
_AFFECT_MSGS = Path(__file__).with_name("affect_msgs")


class Storage(ABC):
    _RELEASE = Stores.ROS2_HUMBLE  # the types that we read are the same in every release

    def __init__(self) -> None:
        self._types = get_typestore(self._RELEASE)

    @abstractmethod
    def topics(self) -> dict[str, str]:
        """The type of each topic that has messages."""

    @abstractmethod
    def messages(self, topics: Collection[str]) -> _Messages: ...

    @abstractmethod
    def close(self) -> None: ...

    def deserialize(self, data: bytes, kind: str) -> Any:
        if data.startswith(zstandard.FRAME_HEADER):  # recorded with --compression-mode message
            data = zstandard.decompress(data)
        if kind not in self._types.types:
            self._types.register(_our_types())
        return self._types.deserialize_cdr(data, kind)


def _our_types() -> dict[str, Any]:
    types: dict[str, Any] = {}
    for file in _AFFECT_MSGS.glob("*.msg"):
        types |= get_types_from_msg(file.read_text(), f"affect_msgs/msg/{file.stem}")
    return types


def open_storage(path: Path) -> Storage:
    if path.suffix.lower() != ".zstd":
        return _STORAGES[path.suffix.lower()](path)
    # The unpacked copy loses its name as soon as it is open, so that it cannot be left behind.
    with zstandard.open(path) as packed, NamedTemporaryFile() as copy:
        shutil.copyfileobj(packed, copy)
        copy.flush()
        return _STORAGES[Path(path.stem).suffix.lower()](Path(copy.name))


class _Mcap(Storage):
    """A recorder that lost power wrote no index. Its file is read from the start to the break."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._file = path.open("rb")
        self._index = None
        with suppress(Exception):
            self._index = SeekingReader(self._file).get_summary()

    def topics(self) -> dict[str, str]:
        if (index := self._index) and index.statistics and index.channels:
            counts = index.statistics.channel_message_counts
            used = [one for one in index.channels.values() if one.schema_id and counts.get(one.id)]
            return {one.topic: index.schemas[one.schema_id].name for one in used}
        topics = {}
        try:
            for schema, channel, _ in self._records(None):
                topics[channel.topic] = schema.name if schema else ""
        except Exception:
            if not topics:
                raise
        return topics

    def messages(self, topics: Collection[str]) -> _Messages:
        for _, channel, message in self._records(topics):
            yield channel.topic, message.log_time, message.data

    def close(self) -> None:
        self._file.close()

    def _records(self, topics: Collection[str] | None) -> Iterator[Any]:
        self._file.seek(0)
        if self._index and self._index.chunk_indexes:
            return SeekingReader(self._file, validate_crcs=True).iter_messages(topics)
        reader = NonSeekingReader(self._file, validate_crcs=True)
        return reader.iter_messages(topics, log_time_order=False)  # sorting would hold them all


class _Sqlite(Storage):
    def __init__(self, path: Path) -> None:
        super().__init__()
        # `immutable` writes nothing beside the file, but would miss what a killed recorder logged.
        mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
        path.stat()  # SQLite would create a missing file
        self._database = sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)

    def topics(self) -> dict[str, str]:
        used = "SELECT 1 FROM messages WHERE topic_id = topics.id"
        return dict(self._database.execute(f"SELECT name, type FROM topics WHERE EXISTS ({used})"))

    def messages(self, topics: Collection[str]) -> _Messages:
        return self._database.execute(
            "SELECT name, timestamp, data FROM messages CROSS JOIN topics ON topic_id = topics.id "
            f"WHERE name IN ({', '.join('?' * len(topics))}) ORDER BY timestamp",
            list(topics),
        )

    def close(self) -> None:
        self._database.close()


class _Ros1(Storage):
    _RELEASE = Stores.ROS1_NOETIC

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._reader = rosbag1.Reader(path)
        self._reader.open()

    def topics(self) -> dict[str, str]:
        return {one.topic: one.msgtype for one in self._reader.connections if one.msgcount}

    def messages(self, topics: Collection[str]) -> _Messages:
        wanted = [one for one in self._reader.connections if one.topic in topics]
        for connection, nanoseconds, data in self._reader.messages(wanted):
            yield connection.topic, nanoseconds, data

    def close(self) -> None:
        self._reader.close()

    def deserialize(self, data: bytes, kind: str) -> Any:
        """With ROS 2's names: CameraInfo's matrices were in capitals."""
        fields = vars(self._types.deserialize_ros1(data, kind))
        return SimpleNamespace(**{name.lower(): value for name, value in fields.items()})


_STORAGES: dict[str, type[_Mcap | _Sqlite | _Ros1]] = {
    ".mcap": _Mcap,
    ".db3": _Sqlite,
    ".bag": _Ros1,
}
