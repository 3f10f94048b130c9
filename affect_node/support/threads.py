"""Holding NumPy and OpenCV to the `threads` setting. Each would otherwise use every core.

LiteRT and onnxruntime have no such switch: each network is given its threads when it is opened.
"""

import os


def start_with_one_thread() -> None:
    """Call before importing them, since BLAS starts a spinning thread for each core as it loads."""
    for variable in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(variable, "1")


def limit_threads(threads: int) -> None:
    """This holds for the whole process, as neither library has a narrower limit."""
    import cv2
    from threadpoolctl import threadpool_limits

    cv2.setNumThreads(threads)
    threadpool_limits(threads, user_api="blas")
