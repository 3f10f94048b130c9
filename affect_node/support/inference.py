"""How every ONNX network is opened for serving."""

import ctypes
import platform
import sys
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from affect_node.errors import AffectError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights"
_CORES = Path("/sys/devices/system/cpu")


def check_cores() -> None:
    """Call before importing onnxruntime, which can abort the process (its issue 24221)."""
    if platform.machine() != "aarch64":
        return
    installed = version("onnxruntime")
    offline = [file for file in _CORES.glob("cpu*/online") if file.read_text().strip() == "0"]
    if offline and tuple(map(int, installed.split(".")[:2])) < (1, 27):
        raise AffectError(
            f"onnxruntime {installed} aborts on Arm while cores are offline, and {len(offline)} "
            "are: on a Jetson, choose a power mode with every core, as `sudo nvpmodel -m 0` does "
            "on most; or install onnxruntime 1.27 or later, which needs Python 3.11"
        )


def open_session(path: Path, threads: int = 1, content: bytes | None = None) -> "InferenceSession":
    """A CPU session whose idle threads sleep, since a robot needs its cores for other work.

    `content` stands in for the file's own.
    """
    check_cores()
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(
            content or path, options, providers=["CPUExecutionProvider"]
        )
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise AffectError(
            f"{path} is missing or damaged: restore it, or reinstall to get the shipped models"
        ) from error


def return_freed_memory() -> None:
    """Loading a model, or a fit, frees much memory, which glibc would keep from the system."""
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
