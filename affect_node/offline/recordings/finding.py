"""From the names on a command line to recordings."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

from affect_node.errors import AffectError
from affect_node.offline.recordings.bag_files import is_bag
from affect_node.offline.recordings.recording import (
    BagCamera,
    Images,
    LiveCamera,
    NetworkCamera,
    Recording,
    Video,
)
from affect_node.support.images import IMAGE_SUFFIXES, UNREADABLE_SUFFIXES, pictures_in
from affect_node.support.progress import listed, note

VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".avi", ".mkv", ".webm", ".wmv", ".flv", ".ogv", ".mxf"),
    *(".mpg", ".mpeg", ".vob", ".mts", ".m2ts", ".ts", ".h264", ".h265", ".hevc", ".mjpeg"),
}
# Enough to repay the loading of the models.
_STILLS_TOGETHER, _CROPS_TOGETHER = 32, 512

_URL = re.compile(r"([a-z][a-z0-9+.-]*)://(?:.*@)?([^/?#]*)", re.IGNORECASE | re.DOTALL)

_Kind = Literal["image", "video", "bag", "camera", "stream"]


class _Source(NamedTuple):
    name: str
    kind: _Kind
    folder: Path | None = None  # the sub-folder of an input that it lies in


def find_recordings(
    inputs: Sequence[str], crops: bool, fps: float, topic: str | None
) -> list[Recording]:
    """A file in a folder that is no recording is named on standard error."""
    sources = [source for name in inputs for source in _sources(name)]
    recordings: list[Recording] = []
    tick = 0
    for (kind, track), run in groupby(sources, lambda one: (one.kind, crops and one.folder)):
        names = tuple(source.name for source in run)
        if kind == "image":
            together = len(names) if track else _CROPS_TOGETHER if crops else _STILLS_TOGETHER
            recordings += [
                Images(names[start : start + together], tick + start, fps, bool(track))
                for start in range(0, len(names), together)
            ]
            tick += len(names)
        elif kind == "bag":
            recordings += [BagCamera((name,), topic) for name in names]
        elif kind == "stream":
            recordings += [NetworkCamera((without_secrets(url),), url) for url in names]
        else:
            recordings += [(Video if kind == "video" else LiveCamera)((name,)) for name in names]
    return recordings


def without_secrets(name: str) -> str:
    """Of a URL, only the scheme and the host. Any other name as it is."""
    url = _URL.match(name)
    return f"{url[1]}://{url[2]}" if url else name


def _sources(name: str) -> list[_Source]:
    if name.startswith(("rtsp://", "rtsps://")):
        return [_Source(name, "stream")]
    if _URL.match(name):
        raise AffectError(f"{without_secrets(name)} is no rtsp:// camera: download a file first")
    path = Path(name)
    if path.is_dir() and not is_bag(path):
        return _sources_in(path)
    if path.exists():
        return [_Source(str(path), _kind_of(path) or "video")]
    if name.isdecimal() and len(name) < 4:
        return [_Source(name, "camera")]
    raise AffectError(f"{path} does not exist")


def _sources_in(folder: Path) -> list[_Source]:
    kinds = {path: _kind_of(path) for path in _walk(folder, set())}
    if not any(kinds.values()):
        raise AffectError(f"{folder} holds no images, videos or rosbags")
    if others := [path for path, kind in kinds.items() if not kind]:
        note(f"passed over, being no image, video or rosbag: {listed(others)}")
    return [
        _Source(str(path), kind, None if path.parent == folder else path.parent)
        for path, kind in kinds.items()
        if kind
    ]


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """In name order and through links, without what systems hide. A bag's folder is one entry."""
    seen.add(folder.resolve())
    try:
        entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError:
        yield folder  # reading it will say why not
        return
    for path in entries:
        if not path.is_dir() or is_bag(path):
            yield path
        elif path.resolve() not in seen:
            yield from _walk(path, seen)


def _kind_of(path: Path) -> _Kind | None:
    """By its suffix, so that a damaged file counts as a failure, or else by its content."""
    suffix = path.suffix.lower()
    if is_bag(path):
        return "bag"
    if suffix in VIDEO_SUFFIXES or path.is_dir():
        return "video"
    if suffix == ".gif":
        return "image" if pictures_in(path) == 1 else "video"
    if suffix in IMAGE_SUFFIXES | UNREADABLE_SUFFIXES:
        return "image"
    if not path.is_file():
        return None
    if pictures_in(path):
        return "image"
    from affect_node.support.videos import is_video  # slow to import

    return "video" if is_video(path) else None
