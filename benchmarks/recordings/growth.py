"""Time and memory at ten times the input.

python -m benchmarks recordings growth
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
from bags import message, write_bag

from affect_node.body.formats.data_set import write_data_set
from affect_node.body.formats.reading import read_clips
from benchmarks.scenes.staging import DATA, footage


def recordings(folder, frames):
    video = cv2.VideoWriter(str(folder / "a.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 30, (320, 180))
    for frame in frames:
        video.write(frame)
    video.release()
    yield "video", folder / "a.mp4"
    for storage in ("MCAP", "SQLITE3"):
        messages = [message(frame, number / 30) for number, frame in enumerate(frames)]
        yield f"{storage} bag", write_bag(folder / storage, {"/image": messages}, storage)


def cost(*arguments):
    """CPU seconds and peak MiB. The child reads its own peak, as getrusage would inherit ours."""
    program = (
        "import atexit; from affect_node.cli.main import main\n"
        "atexit.register(lambda: print(open('/proc/self/status').read().split('VmHWM:')[1]))\n"
        "main()"
    )
    before = os.times()
    status = subprocess.check_output([sys.executable, "-c", program, *arguments])
    after = os.times()
    seconds = sum(after[2:4]) - sum(before[2:4])
    return f"{seconds:.1f} s of CPU, {int(status.split()[0]) // 1024} MiB"


if __name__ == "__main__":
    smile = [cv2.resize(frame, (320, 180)) for frame in footage("neutral-smile-neutral")]
    clips = read_clips([DATA / "skeletons/bandai2"])
    for count in (290, 2900):
        with TemporaryDirectory() as scratch:
            folder, frames = Path(scratch), [smile[number % len(smile)] for number in range(count)]
            output = f"--output={folder}/results.csv"
            for kind, recording in recordings(folder, frames):
                used = cost("analyze", recording, "--set=body.source=none", output)
                print(f"{kind}, {count} frames: {used}", flush=True)
            write_data_set(clips[:: len(clips) // count][:count], folder / "set")
            print(f"data set, {count} clips:", cost("classify", folder / "set", output))
