"""Frames from one camera of a rosbag."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from affect_node.errors import AffectError
from affect_node.offline.recordings.bag_files import Bag
from affect_node.offline.recordings.frame import FIRST_DATE, Frame, Skip
from affect_node.record import Header
from affect_node.support.progress import note
from affect_node.support.videos import PacketDecoder
from affect_node.vision.decode import IMAGE_TYPES, VIDEO_FORMATS, decode_message
from affect_node.vision.lens import CAMERA_INFO_TYPE, Calibration
from affect_node.vision.topics import base_topic, content_of

_MOST_AWAITING_INFO = 10


class _Shot(NamedTuple):
    message: Any
    arrival: float
    info: Any  # the latest CameraInfo, or None


@dataclass
class _Losses:
    messages: int = 0  # all that were recorded, lost or not
    cause: str = "they come before the video's first key frame"


def bag_frames(name: str, path: Path, wanted: str | None, skip: Skip) -> Iterator[Frame]:
    """As in the node, a frame that cannot be decoded is dropped and counted."""
    bag = Bag(path)
    cameras = sorted(topic for topic, kind in bag.topics.items() if kind in IMAGE_TYPES)
    topic = _choose(path, cameras, wanted)
    calibration = Calibration(topic, lambda problem: note(f"warning: {name}: {problem}"))
    shots, losses, read = _shots(bag, topic, calibration.topic, skip), _Losses(), 0
    for header, shot, image in _pictures(_timed(shots), topic, losses):
        lens = calibration.lens(shot.info, (image.shape[1], image.shape[0]))
        yield Frame(name, read, header, image, shot.arrival, lens)
        read += 1
    if (total := losses.messages) > read:
        raise AffectError(f"{path}: dropped {total - read} of {total} frames: {losses.cause}")


def _shots(bag: Bag, images: str, infos: str, skip: Skip) -> Iterator[_Shot]:
    """A driver sends CameraInfo just after its image, so the first also serves the image before."""
    is_calibrated = bag.topics.get(infos) == CAMERA_INFO_TYPE
    info, waiting = None, []
    try:
        for topic, arrival, message in bag.messages({images, infos} if is_calibrated else {images}):
            if topic == images:
                waiting.append((message, arrival))
            else:
                info = message
            if info or not is_calibrated or len(waiting) > _MOST_AWAITING_INFO:
                yield from (_Shot(*one, info) for one in waiting)
                waiting.clear()
    except AffectError as error:
        skip(error)
    yield from (_Shot(*one, info) for one in waiting)


def _pictures(
    timed: Iterator[tuple[Header, _Shot]], topic: str, losses: _Losses
) -> Iterator[tuple[Header, _Shot, np.ndarray]]:
    video: PacketDecoder[tuple[Header, _Shot]] | None = None
    for header, shot in timed:
        losses.messages += 1
        try:
            if codec := VIDEO_FORMATS.get(getattr(shot.message, "format", "").lower()):
                video = video or PacketDecoder(codec)
                for label, picture in video.decode(bytes(shot.message.data), (header, shot)):
                    yield *label, picture
            else:
                yield header, shot, decode_message(shot.message, topic)
        except AffectError as error:
            losses.cause = str(error)
    for label, picture in video.finish() if video else ():
        yield *label, picture


def _timed(shots: Iterator[_Shot]) -> Iterator[tuple[Header, _Shot]]:
    """Use the recorder's clock where a driver leaves the stamps unset, or counts from boot."""
    first = list(islice(shots, 3))
    stands_still = len({Header.of(shot.message.header) for shot in first}) == 1 < len(first)
    booted_at, last_stamp = 0.0, math.inf
    for shot in chain(first, shots):
        header = Header.of(shot.message.header)
        if stands_still:
            header = replace(Header.at(shot.arrival), frame_id=header.frame_id)
        elif (stamp := header.seconds) < FIRST_DATE <= shot.arrival:
            if stamp < last_stamp:
                booted_at = shot.arrival - stamp
            last_stamp = stamp
            header = replace(Header.at(booted_at + stamp), frame_id=header.frame_id)
        yield header, shot


def _choose(path: Path, topics: list[str], wanted: str | None) -> str:
    if not topics:
        raise AffectError(f"{path} holds no images")
    if wanted:
        name = wanted.strip("/")
        fitting = [one for one in topics if name in (one.strip("/"), base_topic(one).strip("/"))]
    else:
        best = min(map(content_of, topics))
        fitting = [topic for topic in topics if content_of(topic) == best]
    if len(set(map(base_topic, fitting))) != 1:
        raise AffectError(f"{path} has images on {', '.join(topics)}: choose one with --topic")
    return min(fitting)  # raw, then compressed, then the other transports
