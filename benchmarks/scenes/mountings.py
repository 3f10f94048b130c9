"""What a robot does to its camera: mounts it any way up, lets it drift, and turns it away."""

import math

import cv2
import numpy as np

from benchmarks.scenes.staging import VGA, backdrop


def mounted(frames, degrees):
    """From a camera whose image is turned so far clockwise."""
    return [np.ascontiguousarray(np.rot90(frame, -degrees // 90)) for frame in frames]


def beside(*pictures, height=270):
    scales = [height / len(picture) for picture in pictures]
    return np.hstack(
        [cv2.resize(one, None, fx=by, fy=by) for one, by in zip(pictures, scales, strict=True)]
    )


def drifting(frames, fps, drift=1.0, noise=3.0, seed=0):
    """The camera wanders, rolls and hunts for its exposure, and sends JPEG from a noisy sensor."""
    rng = np.random.default_rng(seed)
    grain = rng.normal(0, noise, (5, *frames[0].shape)).astype(np.int16)
    for number, frame in enumerate(frames):
        x, y, roll, zoom, gain = drift * np.sin(number / fps * np.array([1.1, 0.7, 0.5, 0.4, 0.9]))
        size = frame.shape[1::-1]
        warp = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), 2 * roll, 1 + 0.04 * zoom)
        warp[:, 2] += 14 * x, 8 * y
        seen = cv2.warpAffine(frame, warp, size, borderMode=cv2.BORDER_REPLICATE)
        seen = cv2.addWeighted(seen, 1 + 0.1 * gain, grain[number % 5], 1, 0, dtype=cv2.CV_8U)
        yield cv2.imdecode(cv2.imencode(".jpg", seen, [cv2.IMWRITE_JPEG_QUALITY, 75])[1], 1)


def panned(frame, share):
    """The camera has turned by a share of its view, towards a wall."""
    width = frame.shape[1]
    wall = cv2.resize(backdrop(VGA), frame.shape[1::-1])
    return np.hstack([frame, wall])[:, round(share * width) :][:, :width].copy()


def turned_away(before, after, fps, seconds=4.0):
    """A second of `before`; the camera turns away and back; a second of `after`."""
    for number in range(math.ceil((seconds + 2) * fps)):
        time = number / fps - 1
        frames = before if time < seconds / 2 else after
        yield panned(frames[number % len(frames)], np.clip(min(time, seconds - time) / 0.8, 0, 1))
