"""The `affect_node` executable."""

import signal
import sys
import threading

from affect_node.errors import AffectError
from affect_node.ros import needing_ros
from affect_node.support.inference import check_cores
from affect_node.support.threads import start_with_one_thread


def main() -> None:
    stopping = stop_on_signals()  # before the imports, so that an early Ctrl-C is clean too
    start_with_one_thread()
    try:
        with needing_ros():
            check_cores()
            from affect_node.ros.node import serve

        serve(stopping)
    except AffectError as error:
        sys.exit(f"affect_node: {error}")


def stop_on_signals() -> threading.Event:
    stopping = threading.Event()

    def stop(*_: object) -> None:
        # Under `ros2 launch`, Ctrl-C arrives twice, and the second must not cut the exit short.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        stopping.set()

    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    return stopping


if __name__ == "__main__":
    main()
