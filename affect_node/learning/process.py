"""Running a round in a process of its own, which alone pays for torch. Faces go by pipe."""

import os
import subprocess
import sys
import threading
from tempfile import TemporaryDirectory

from affect_node.learning.job import Job, Plan, Verdict

_LONGEST_ROUND_SECONDS = 1800
_POLL_SECONDS = 0.05


def run_in_worker(plan: Plan, job: Job, cancelled: threading.Event) -> Verdict:
    command = [sys.executable, "-m", "affect_node.learning.worker", str(os.getpid())]
    pipe = subprocess.PIPE
    with (
        TemporaryDirectory() as scratch,  # so that a killed worker leaves no weights behind
        subprocess.Popen(
            [*command, plan.model_dump_json()],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=os.environ | {"TMPDIR": scratch},
        ) as worker,
    ):
        finished = threading.Event()
        guard = threading.Thread(target=_kill_when_unwanted, args=(worker, cancelled, finished))
        guard.start()
        try:
            answer, complaints = worker.communicate(job.to_bytes(), _LONGEST_ROUND_SECONDS)
        except subprocess.TimeoutExpired:
            return Verdict(verdict="failed", reason="the worker got no time to finish: CPU is full")
        finally:
            finished.set()
            guard.join()
    if worker.returncode == 0:
        return Verdict.model_validate_json(answer.splitlines()[-1])
    cause = complaints.decode(errors="replace").strip().rpartition("\n")[2]
    if worker.returncode < 0:
        cause = f"killed by signal {-worker.returncode}"
    return Verdict(verdict="failed", reason=f"the worker stopped: {cause}")


def _kill_when_unwanted(
    worker: subprocess.Popen[bytes], cancelled: threading.Event, finished: threading.Event
) -> None:
    while not (finished.wait(_POLL_SECONDS) or cancelled.is_set()):
        pass
    worker.kill()
