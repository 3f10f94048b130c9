"""Video from files, network cameras and packets, with PyAV, which can tell damage from the end."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from affect_node.errors import AffectError
from affect_node.support.images import MAX_PIXELS, check_size

# Only formats that hold their own frames. A playlist would open other files, or URLs.
_FORMATS = (
    *("mov", "matroska", "avi", "mpegts", "mpeg", "asf", "flv", "ogg", "mxf", "nut", "dv", "ivf"),
    *("gif", "dhav", "yuv4mpegpipe", "h264", "hevc", "m4v", "mpegvideo", "mjpeg", "jpeg_pipe"),
)
_OPTIONS = {
    "format_whitelist": ",".join(_FORMATS),
    "protocol_whitelist": "file",
    "max_pixels": str(MAX_PIXELS),
}
_STREAM_OPTIONS = {
    "rtsp_transport": "tcp",  # UDP loses parts of frames
    "protocol_whitelist": "tcp,tls",
    "max_pixels": str(MAX_PIXELS),
}
_STREAM_PATIENCE = 10.0  # seconds
_MOST_HELD_BACK = 32  # frames; H.264 and H.265 reorder at most 16
_USUAL_RATE = 25
_SHORTEST_STEP = 1e-4  # seconds; less comes only from a damaged time base
_RESTART_SECONDS = 1.0  # a step back this long is another recording, joined on
_SLACK_SECONDS = 0.25  # by which a whole file may fall short of the length that it states

Label = TypeVar("Label")

# Demuxers that skip damage tell only the log. We read that, and say it in our own words.
av.logging.set_level(av.logging.ERROR)
av.logging.set_skip_repeated(False)
logging.getLogger("libav").setLevel(logging.CRITICAL + 1)


def is_video(path: Path) -> bool:
    with suppress(AffectError), _open(path):
        return True
    return False


def read_video(path: Path) -> Iterator[tuple[float, np.ndarray]]:
    """Each frame's seconds from the start, and its BGR picture as a player shows it.

    It reads on past damage, and raises only after the last frame, to say what was lost.
    """
    with _open(path) as container:
        decoding = _Decoding(container)
        try:
            yield from _timed_pictures(decoding)
        except AffectError as error:
            raise AffectError(f"{path}: {error}") from error
        if loss := decoding.loss():
            raise AffectError(f"{path} {loss}")


def read_stream(url: str) -> Iterator[tuple[float, np.ndarray]]:
    """As `read_video`, from an RTSP camera. No error holds the URL, which may have a password."""
    try:
        container = av.open(
            url,
            format="rtsp",
            options=dict(_STREAM_OPTIONS),
            timeout=_STREAM_PATIENCE,
            metadata_errors="replace",
        )
    except av.FFmpegError as error:
        raise AffectError(f"cannot be opened ({error.strerror})") from None
    with container:
        if not _picture_stream(container):
            raise AffectError("sends no video that can be decoded")
        yield from _timed_pictures(_Decoding(container))


class PacketDecoder(Generic[Label]):
    """A video that comes a frame to a message. A picture may come late, so each has a label."""

    def __init__(self, codec: str) -> None:
        self._codec: Any = av.CodecContext.create(codec, "r")
        self._codec.options = {"max_pixels": str(MAX_PIXELS)}
        self._codec.thread_count = 1
        self._converter = VideoReformatter()
        self._labels: dict[int, Label] = {}
        self._count = 0

    def decode(self, data: bytes, label: Label) -> list[tuple[Label, np.ndarray]]:
        if not data:  # which FFmpeg would take for the end
            raise AffectError("a video packet is empty")
        packet = av.Packet(data)
        packet.pts = self._count = self._count + 1
        self._labels[self._count] = label
        self._labels.pop(self._count - _MOST_HELD_BACK, None)
        return self._pictures(packet)

    def finish(self) -> list[tuple[Label, np.ndarray]]:
        return self._pictures(None)

    def _pictures(self, packet: Any) -> list[tuple[Label, np.ndarray]]:
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError as error:
            raise AffectError("they are damaged, or come before the first key frame") from error
        return [
            (self._labels.pop(one.pts), _as_bgr(self._converter, one, one.width, one.height))
            for one in frames
            if one.pts in self._labels
        ]


def _timed_pictures(decoding: "_Decoding") -> Iterator[tuple[float, np.ndarray]]:
    timeline, display = _Timeline(decoding.stream), None
    for frame in decoding:
        display = display or _Display(decoding.stream, frame)
        yield timeline.time_of(frame), display.picture_of(frame)


def _as_bgr(converter: VideoReformatter, frame: Any, width: int, height: int) -> np.ndarray:
    check_size(width, height)
    try:
        return converter.reformat(frame, width, height, "bgr24", threads=1).to_ndarray()
    except OSError as error:
        raise AffectError(
            "its colour space, such as YCgCo or BT.2020 with constant luminance, cannot be "
            "converted: export it as BT.709, as `ffmpeg -i IN -vf zscale=matrix=709 OUT` does"
        ) from error


def _open(path: Path) -> Any:
    try:
        container = av.open(f"file:{path}", options=dict(_OPTIONS), metadata_errors="replace")
    except av.FFmpegError as error:
        cause = error.strerror
        if not isinstance(error, OSError):
            cause = "it is none, or its recorder never finished it"
        raise AffectError(f"{path} cannot be opened as a video: {cause}") from error
    if not _picture_stream(container):
        container.close()
        raise AffectError(f"{path} holds no video that can be decoded")
    return container


def _picture_stream(container: Any) -> Any:
    """Not a cover picture, nor the preview that some cameras record beside the video."""
    cover = av.stream.Disposition.attached_pic
    streams = [
        one for one in container.streams.video if one.codec_context and not one.disposition & cover
    ]
    return max(streams, key=lambda stream: stream.width * stream.height, default=None)


class _Decoding:
    """Every frame that can be decoded, with an account of those that cannot."""

    def __init__(self, container: Any) -> None:
        self._container = container
        self.stream = _picture_stream(container)
        self.stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        self.stream.codec_context.thread_count = 1  # or damage is hidden differently each time
        self._frames = self._packets = self._faults = 0
        # AVI's demuxer skips damage without a word, but its index lists every frame.
        self._indexed = len(self.stream.index_entries) if container.format.name == "avi" else 0
        self._ends: dict[int, float] = {}  # of each stream, in seconds

    def __iter__(self) -> Iterator[Any]:
        for packet in self._video_packets():
            try:
                frames = self.stream.decode(packet)
            except av.FFmpegError:
                self._faults += 1
                continue
            for frame in frames:
                self._frames += 1
                self._faults += frame.is_corrupt
                yield frame

    def loss(self) -> str:
        if not self._frames:
            return f"has no frame that can be decoded, of at most {MAX_PIXELS:,} pixels"
        reached, stated = self._lengths()
        read = f"{self._frames} of {max(self.stream.frames, self._packets)} frames were read"
        if self._packets < self._indexed:
            return f"is damaged: {read}"
        if stated - reached > _SLACK_SECONDS:
            read = read if self.stream.frames else f"{self._frames} frames were read"
            return f"is cut short at {reached:.1f} of {stated:.1f} seconds: {read}"
        if not self._faults:
            return ""
        if self._frames < max(self.stream.frames, self._packets):
            return f"is damaged: {read}"
        return f"is damaged: {self._frames} frames were read, and some may be missing or blotched"

    def _video_packets(self) -> Iterator[Any]:
        packets = self._container.demux()
        while packet := self._next(packets):
            if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
                end = float((stamp + (packet.duration or 0)) * packet.time_base)
                self._ends[packet.stream_index] = max(end, self._ends.get(packet.stream_index, 0))
            if packet.stream_index == self.stream.index:
                self._packets += 1
                self._faults += packet.is_corrupt
                yield packet
        yield None  # for the frames that the decoder still holds

    def _next(self, packets: Iterator[Any]) -> Any:
        with av.logging.Capture() as complaints:
            try:
                packet = next((packet for packet in packets if packet.size), None)
            except (av.FFmpegError, IndexError):  # the latter for a stream that was not announced
                packet, self._faults = None, self._faults + 1
        self._faults += any(who == self._container.format.name for _, who, _ in complaints)
        return packet

    def _lengths(self) -> tuple[float, float]:
        """The seconds that were found, and those that the file states, or else 0."""
        stream, kind = self.stream, self._container.format.name
        if kind.startswith("matroska"):  # it states that of its longest stream
            seconds = (self._container.duration or 0) / av.time_base
            return max(self._ends.values(), default=0), seconds
        ticks = stream.frames if kind == "avi" else stream.duration if "mp4" in kind else 0
        return self._ends.get(stream.index, 0), float((ticks or 0) * stream.time_base)


class _Timeline:
    """Times that advance: the file's own, since a phone's rate varies, or else the usual step."""

    def __init__(self, stream: Any) -> None:
        self._tick = stream.time_base
        step = 1 / (stream.guessed_rate or _USUAL_RATE)
        self._step = step if step > _SHORTEST_STEP else 1 / _USUAL_RATE
        self._in_stored_order = stream.container.format.name == "avi"  # it has no times of showing
        self._origin = None if self._in_stored_order else stream.start_time
        self._last: Any = None

    def time_of(self, frame: Any) -> float:
        stamp = frame.dts if self._in_stored_order else frame.pts
        time = expected = 0 if self._last is None else self._last + self._step
        if stamp is not None:
            own = None if self._origin is None else (stamp - self._origin) * self._tick
            if own is None or own < expected - _RESTART_SECONDS - self._step:
                self._origin = stamp - expected / self._tick
            elif own >= 0 and (self._last is None or own > self._last + _SHORTEST_STEP):
                time = own
        self._last = time
        return float(time)


class _Display:
    """Makes the pixels square, then turns and mirrors the picture as its display matrix says."""

    def __init__(self, stream: Any, first: Any) -> None:
        self._converter = VideoReformatter()
        self._aspect = float(stream.sample_aspect_ratio or 1)
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        self._transposed = abs(b) > abs(a)
        signs = (b, c) if self._transposed else (d, a)
        self._flips = [axis for axis, sign in enumerate(signs) if sign < 0]

    def picture_of(self, frame: Any) -> np.ndarray:
        width = round(frame.width * max(1, self._aspect))
        height = round(frame.height / min(1, self._aspect))
        picture = _as_bgr(self._converter, frame, width, height)
        if self._transposed:
            picture = cv2.transpose(picture)
        for axis in self._flips:
            picture = cv2.flip(picture, axis)
        return np.ascontiguousarray(picture)
