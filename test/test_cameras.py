"""Cameras as robots have them: wide, infrared, encoded, undated or on the network."""

import math
import time
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
from bags import message, write_bag
from command import affect, refusal
from films import h264_packets
from footage import portrait
from network_camera import network_camera

from affect_node import AffectError, Perceiver, Settings
from affect_node.offline.recordings import read_frames
from affect_node.support import inference
from affect_node.vision.decode import decode_message
from affect_node.vision.lens import Lens

BGR = portrait()
PAN = [np.roll(BGR, 3 * step, axis=1) for step in range(14)]
DATE = 1_790_000_000


def read(source, topic=None):
    problems = []
    frames = list(read_frames([str(source)], False, 10, problems.append, topic))
    return frames, " ".join(map(str, problems))


def is_like(frame, picture):
    return cv2.absdiff(frame.image, picture).mean() < 4


def packed(content, kind, stamp=0):
    data = np.frombuffer(content, np.uint8)
    return replace(message(BGR[:2], stamp, compressed=True), format=kind, data=data)


@pytest.mark.parametrize(("pan", "tilt"), [(40, 0), (-30, 0), (0, 25)])
def test_a_head_keeps_its_distance_when_a_wide_camera_turns(pan, tilt):
    ahead = np.full((720, 1280, 3), 128, np.uint8)
    ahead[270:450, 563:717] = cv2.resize(BGR, (154, 180), interpolation=cv2.INTER_AREA)
    k = np.array([[480, 0, 640], [0, 480, 360], [0, 0, 1.0]])
    turn = k @ cv2.Rodrigues(np.radians([tilt, pan, 0]))[0] @ np.linalg.inv(k)
    turned = cv2.warpPerspective(ahead, turn, (1280, 720), borderValue=(128,) * 3)

    def distance(image):
        perceiver = Perceiver(Settings.from_mapping({"body.source": "none"}))
        (person,) = perceiver.process(image, 0, lens=Lens(480, 480, 640, 360)).people
        return math.hypot(*person.position)

    assert distance(turned) == pytest.approx(distance(ahead), rel=0.07)


@pytest.mark.parametrize(
    ("topic", "is_read"),
    [
        ("/kinect2/sd/image_ir", True),
        ("/depth_camera/ir/image_raw", True),
        ("/camera/infra1/image_rect_raw", True),
        ("/camera/aligned_depth_to_infra1/image_raw", False),
        ("/ir_camera/depth/image_raw", False),
        ("/chair/image_raw", False),
    ],
)
def test_16uc1_is_read_only_from_an_infrared_topic(tmp_path, topic, is_read):
    grey = cv2.cvtColor(BGR, cv2.COLOR_BGR2GRAY)
    data = (grey.astype("<u2") * 4).view(np.uint8).ravel()
    image = replace(message(BGR, 0), encoding="16UC1", step=2 * 256, data=data)
    frames, problems = read(write_bag(tmp_path / "bag", {topic: [image]}))
    assert [is_like(frame, np.dstack([grey] * 3)) for frame in frames] == [True] * is_read
    assert ("holds depth" in problems) != is_read


def test_a_bag_of_every_topic_has_one_colour_camera(tmp_path):
    twins = {
        "/camera/color/image_raw/compressed": [message(BGR, 0, compressed=True)],
        "/camera/color/image_raw/zstd": [packed(b"?", "zstd")],
        "/camera/ir/image_raw": [message(BGR[:9], 0)],
    }
    bag = write_bag(tmp_path / "all", twins)
    for topic in (None, "camera/color/image_raw"):
        (frame,), problems = read(bag, topic)
        assert is_like(frame, BGR) and not problems
    assert "image_transport republish" in read(bag, "/camera/color/image_raw/zstd")[1]


def test_h264_is_read_from_a_bag_s_first_key_frame_on(tmp_path):
    messages = [packed(packet, "h264", n) for n, packet in enumerate(h264_packets(PAN))]
    frames, problems = read(write_bag(tmp_path / "whole", {"/image/compressed": messages}))
    assert ([frame.header.sec for frame in frames], problems) == (list(range(14)), "")
    assert all(map(is_like, frames, PAN))

    frames, problems = read(write_bag(tmp_path / "late", {"/image/compressed": messages[7:]}))
    assert [frame.header.sec for frame in frames] == [10, 11, 12, 13]
    assert "dropped 3 of 7 frames" in problems and "key frame" in problems
    with pytest.raises(AffectError, match=r"h264.*raw topic"):  # as the node is told
        decode_message(messages[0])


def test_stamps_since_boot_get_the_recorder_s_date_and_keep_their_steps(tmp_path):
    stamps = [5000, 5000.03, 5000.2, 7, 7.05]  # the camera starts again
    messages = {"/image": [message(BGR[:9], stamp) for stamp in stamps]}
    frames, _ = read(write_bag(tmp_path / "bag", messages, began=DATE))
    seconds = [frame.header.seconds - DATE for frame in frames]
    assert seconds == pytest.approx([0.1, 0.13, 0.3, 0.4, 0.45], abs=1e-5)


@pytest.mark.parametrize("matrix", ["YCgCo", "bt2020c"])
def test_a_colour_space_that_cannot_be_converted_is_named(tmp_path, matrix):
    with av.open(str(tmp_path / "a.mp4"), "w") as file:
        options = {"x264-params": f"colormatrix={matrix}"}
        stream = file.add_stream("libx264", 10, options, width=256, height=300, pix_fmt="yuv420p")
        for frame in (av.VideoFrame.from_ndarray(BGR.copy(), "bgr24"), None):
            file.mux(stream.encode(frame))
    assert "export it as BT.709" in read(tmp_path / "a.mp4")[1]


def test_a_network_camera_is_read_and_its_password_is_in_no_output(tmp_path):
    with network_camera(PAN * 3, "admin:se@cret") as host:
        began = time.time()
        frames, problems = read(f"rtsp://admin:se@cret@{host}/live")
        table = tmp_path / "a.jsonl"
        run = affect("analyze", f"rtsp://admin:se%40cret@{host}/live?key=cret", "-o", table)
        refused = refusal("analyze", f"rtsp://admin:wrongcret@{host}/live")
        other = refusal("analyze", f"http://admin:secret@{host}/live")

    assert len(frames) >= 41 and all(map(is_like, frames, PAN * 3))
    assert began < frames[0].header.seconds < time.time()
    assert np.diff([frame.header.seconds for frame in frames]) == pytest.approx(0.1, abs=1e-3)
    assert f"camera rtsp://{host} fell silent" in problems
    assert '"emotion"' in table.read_text() and "401" in refused and "rtsp://" in other
    assert "cret" not in run.stdout + run.stderr + table.read_text() + refused + other


@pytest.mark.parametrize(
    ("machine", "release", "online", "is_refused"),
    [
        ("aarch64", "1.23.2", "0", True),
        ("aarch64", "1.23.2", "1", False),
        ("aarch64", "1.27.0", "0", False),
        ("x86_64", "1.23.2", "0", False),
    ],
)
def test_an_offline_core_is_named_where_onnxruntime_would_abort(
    tmp_path, monkeypatch, machine, release, online, is_refused
):
    (tmp_path / "cpu4").mkdir()
    (tmp_path / "cpu4" / "online").write_text(f"{online}\n")
    monkeypatch.setattr(inference, "_CORES", tmp_path)
    monkeypatch.setattr(inference, "version", lambda _: release)
    monkeypatch.setattr(inference.platform, "machine", lambda: machine)
    with pytest.raises(AffectError, match="nvpmodel" if is_refused else "missing or damaged"):
        inference.open_session(tmp_path / "absent.onnx")
