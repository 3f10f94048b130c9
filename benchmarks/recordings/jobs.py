"""How `--jobs` scales, on the talking clips. Needs idle cores.

python -m benchmarks recordings jobs [CLIPS]
"""

import os
import resource
import sys
import time

from command import output

from benchmarks.scenes.staging import DATA


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    clips = sorted((DATA / "faces/talking").glob("*.mp4"))[
        : int(sys.argv[1]) if sys.argv[1:] else None
    ]
    cores = len(os.sched_getaffinity(0))
    print(f"{len(clips)} clips, {cores} cores")
    runs = []
    for jobs in sorted({min(2**power, cores) for power in range(8)}):
        wall, cpu = time.monotonic(), cpu_seconds()
        table = output("analyze", *clips, "--jobs", jobs)
        runs.append((time.monotonic() - wall, table))
        print(
            f"--jobs {jobs}: {runs[-1][0]:.1f} s, {runs[0][0] / runs[-1][0]:.2f} times as fast, "
            f"{cpu_seconds() - cpu:.1f} s of CPU, the same table: {table == runs[0][1]}",
            flush=True,
        )
