"""`threads` bounds every library, and models are opened once."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import pytest
from footage import portrait, room

from affect_node import AffectError, Perceiver, Settings, analyze
from affect_node.body import answers
from affect_node.vision import litert
from affect_node.vision.assets import MESH

# Runs a use of the package, notes the threads that each network is given, and prints every limit.
_PROBE = """
import json, sys
import cv2, onnxruntime, threadpoolctl
from affect_node.vision import litert

cv2.setNumThreads(7)
threadpoolctl.threadpool_limits(7)
limits = {{"litert": [], "onnx": []}}
interpreter, session = litert.Interpreter, onnxruntime.InferenceSession

def noting_interpreter(**options):
    limits["litert"].append(options["num_threads"])
    return interpreter(**options)

def noting_session(model, options, **others):
    limits["onnx"].append(options.intra_op_num_threads)
    return session(model, options, **others)

litert.Interpreter, onnxruntime.InferenceSession = noting_interpreter, noting_session
try:
    {use}
except SystemExit as exit:
    assert not exit.code, exit.code
pools = threadpoolctl.threadpool_info()
limits["blas"] = [pool["num_threads"] for pool in pools if pool["user_api"] == "blas"]
print(json.dumps(limits | {{"opencv": [cv2.getNumThreads()]}}))
"""
_USES = {
    "python": "from affect_node import *; Perceiver(Settings(threads=int(sys.argv[1])))",
    "command": "from affect_node.cli.main import main; "
    "sys.argv[1:] = ['analyze', sys.argv[2], '--set', 'threads=' + sys.argv[1]]; main()",
}


def last_line(code, *arguments):
    environment = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    run = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout.splitlines()[-1])


@pytest.fixture
def photograph(tmp_path):
    cv2.imwrite(str(path := tmp_path / "one.png"), portrait())
    return path


@pytest.mark.parametrize(("use", "threads"), [("python", 1), ("python", 2), ("command", 2)])
def test_every_library_is_held_to_the_setting(use, threads, photograph):
    limits = last_line(_PROBE.format(use=_USES[use]), threads, photograph)
    # The most, since some OpenCV wheels bring a BLAS that is built for one thread.
    most = {name: max(each) for name, each in limits.items()}
    assert most == dict.fromkeys(("litert", "onnx", "blas", "opencv"), threads)


def test_a_command_starts_no_pool_of_threads(tmp_path):
    code = """
import atexit, os, sys
from affect_node.cli.main import main

@atexit.register
def count():
    import cv2, threadpoolctl
    print([cv2.getNumThreads(), *(one["num_threads"] for one in threadpoolctl.threadpool_info())])

main()
"""
    state = tmp_path / "state"
    cv2.imwrite(str(file := tmp_path / "grace.png"), portrait())
    assert set(last_line(code, "residents", "add", "grace", file, "--state", state)) == {1}


def test_later_recordings_open_no_model_and_get_the_same_answers(photograph, monkeypatch):
    def analysed():
        return analyze(photograph).to_csv()

    with ThreadPoolExecutor(1) as thread:  # which has no model open yet
        first = thread.submit(analysed).result()
        thread.submit(lambda: Perceiver().process(room((portrait()[:, ::-1], 9, 9)), 0)).result()
        monkeypatch.delattr(litert, "Interpreter")
        monkeypatch.delattr(answers, "open_session")
        assert thread.submit(analysed).result() == first
    assert len(first.splitlines()) == 2


def test_perceivers_that_share_models_may_run_side_by_side():
    def landmarks(perceiver, x):
        frames = (room((portrait(), x + step, 60)) for step in range(12))
        results = [perceiver.process(frame, n / 5) for n, frame in enumerate(frames)]
        return [result.people[0].landmarks.tolist() for result in results]

    places = (20, 300)
    alone = [landmarks(Perceiver(), x) for x in places]
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(landmarks, [Perceiver(), Perceiver()], places)) == alone


def test_a_model_that_is_damaged_after_its_first_use_is_refused(tmp_path):
    models = shutil.copytree(Settings().models_folder, tmp_path / "models")
    Perceiver(settings := Settings(models_dir=str(models)))
    (models / MESH.name).write_bytes(b"half")
    with pytest.raises(AffectError, match="damaged"):
        Perceiver(settings)
