"""The kinds of recording. Each is small enough to send to another process, and is read there."""

import itertools
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2

from affect_node.errors import AffectError
from affect_node.offline.recordings.frame import Frame, Skip
from affect_node.record import Header
from affect_node.support.images import pictures_in, read_image


@dataclass(frozen=True)
class Recording(ABC):
    names: tuple[str, ...]  # as the user gave them; only images come several at a time
    root: Path = field(default=Path(), kw_only=True)  # where relative names start

    @property
    def files(self) -> list[Path]:
        return [self.root / name for name in self.names]

    def frames(self, skip: Skip) -> Iterator[Frame]:
        """All that can be read."""
        try:
            yield from self._read(skip)
        except AffectError as error:
            skip(error)

    @abstractmethod
    def _read(self, skip: Skip) -> Iterator[Frame]: ...


@dataclass(frozen=True)
class Images(Recording):
    """Unrelated stills, or the crops of one track."""

    first_tick: int
    fps: float
    is_track: bool

    def _read(self, skip: Skip) -> Iterator[Frame]:
        numbers = itertools.count() if self.is_track else itertools.repeat(0)
        for tick, name in enumerate(self.names, self.first_tick):
            try:
                image = read_image(self.root / name)
            except AffectError as error:
                skip(error)
                continue
            yield Frame(name, next(numbers), Header.at(tick / self.fps), image)
            if (count := pictures_in(self.root / name)) > 1:
                skip(AffectError(f"{name}: only the first of {count} pictures was read: split it"))


class Video(Recording):
    def _read(self, skip: Skip) -> Iterator[Frame]:
        from affect_node.support.videos import read_video  # slow to import

        for number, (seconds, image) in enumerate(read_video(self.files[0])):
            yield Frame(self.names[0], number, Header.at(seconds), image)


@dataclass(frozen=True)
class BagCamera(Recording):
    topic: str | None

    @property
    def files(self) -> list[Path]:
        path = self.root / self.names[0]
        return sorted(path.iterdir()) if path.is_dir() else [path]

    def _read(self, skip: Skip) -> Iterator[Frame]:
        from affect_node.offline.recordings.bags import bag_frames  # slow to import

        return bag_frames(self.names[0], self.root / self.names[0], self.topic, skip)


class LiveCamera(Recording):
    """Named by its index."""

    @property
    def files(self) -> list[Path]:
        return []

    def _read(self, skip: Skip) -> Iterator[Frame]:
        name, capture = f"camera {self.names[0]}", cv2.VideoCapture(int(self.names[0]))
        try:
            if not capture.isOpened():
                raise AffectError(f"{name} cannot be opened as a video")
            for number in itertools.count():
                grabbed, image = capture.read()
                if not grabbed:
                    raise AffectError(f"{name} fell silent after {number} frames")
                yield Frame(name, number, Header.at(time.time()), image)
        finally:
            capture.release()


@dataclass(frozen=True)
class NetworkCamera(LiveCamera):
    """Named by its host alone, since a password may be in any other part of its URL."""

    url: str = field(repr=False)

    def _read(self, skip: Skip) -> Iterator[Frame]:
        from affect_node.support.videos import read_stream  # slow to import

        name, began, count = f"camera {self.names[0]}", 0.0, 0
        try:
            for seconds, image in read_stream(self.url):
                began = began or time.time() - seconds
                yield Frame(name, count, Header.at(began + seconds), image)
                count += 1
        except AffectError as error:
            raise AffectError(
                f"{name} {error}: check the URL, and write / ? # in a password as %2F %3F %23"
            ) from None
        raise AffectError(f"{name} fell silent after {count} frames")
