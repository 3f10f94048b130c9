"""The whole recipe of the shipped face model. Its model card has the command."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import distillation
import teachers
import typer
from balance import balance

from affect_node.face.config import CONFIG_FILE
from affect_node.face.training.checkpoint import check_free

_PROCESSES = 2


def main(data: Path, utkface: Path, lfw: Path, work: Path, output: Path) -> None:
    """Train two teachers in WORK, and distil them into the model OUTPUT. Run it again to resume."""
    check_free(output)
    work.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(_PROCESSES, get_context("spawn"), teachers.use_one_core) as pool:
        trainings = teachers.train_dinov2, teachers.train_dlib
        jobs = [pool.submit(one, data, work) for one in trainings]
        faces = distillation.training_faces(data, utkface, lfw)
        for job in jobs:
            job.result()
        parts = range(_PROCESSES)
        for job in [
            pool.submit(distillation.label_part, faces, work, n, _PROCESSES) for n in parts
        ]:
            job.result()
    if not (work / "student" / CONFIG_FILE).exists():
        distillation.distil(faces, work, work / "student")
    balance(work / "student", faces, output)


if __name__ == "__main__":
    typer.run(main)
