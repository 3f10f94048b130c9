"""What `affect analyze` pays for starting, and for a state folder, in CPU time."""

import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import typer

from affect_node import Settings
from affect_node.offline.residents import StateEditor
from benchmarks.scenes.staging import DATA, VGA, swaying

TALKING, ACTORS = DATA / "faces/talking", (1, 3, 5, 7, 9)


def cpu_seconds(*arguments):
    """Of one `affect` command, which must bound its threads without the environment's help."""
    environment = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    command = [sys.executable, "-m", "affect_node.cli", *arguments]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, check=True, capture_output=True, env=environment)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def with_taught_residents(folder):
    editor = StateEditor(Settings(), folder)
    for actor in ACTORS:
        editor.add(f"actor{actor}", [f"{TALKING}/actor{actor}_sentence1_neutral.mp4"])
        for acted in ("neutral", "happy", "sad"):
            editor.teach(f"actor{actor}", acted, [f"{TALKING}/actor{actor}_sentence1_{acted}.mp4"])
    return folder


def main(count: int = 60):
    clips = sorted(TALKING.glob("actor*_sentence[23]_*.mp4"))[:count]
    with TemporaryDirectory() as folder:
        cv2.imwrite(photograph := f"{folder}/one.jpg", swaying(1, VGA)[0])
        state = with_taught_residents(Path(folder, "state"))
        print("| affect analyze | CPU seconds | with a state folder | times |")
        for title, inputs in {"one photograph": [photograph], f"{len(clips)} clips": clips}.items():
            without = cpu_seconds("analyze", *inputs)
            with_state = cpu_seconds("analyze", *inputs, "--state", state)
            print(f"| {title} | {without:.1f} | {with_state:.1f} | {with_state / without:.2f} |")


if __name__ == "__main__":
    typer.run(main)
