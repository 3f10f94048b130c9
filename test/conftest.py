import os
import shutil
import signal
from contextlib import ExitStack, closing

import pytest

from affect_node.ros.loopback import confine_to_this_machine

# Before any test can import rclpy or start a node.
confine_to_this_machine()
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # as Humble always does

# A shell's background job ignores Ctrl-C, and so would every command that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def home():
    """Makes Homes, and closes them."""
    from home import Home

    with ExitStack() as homes:
        yield lambda *given, **named: homes.enter_context(closing(Home(*given, **named)))


@pytest.fixture(scope="session")
def _anna_and_ben(tmp_path_factory):
    from actors import enrolled

    return enrolled(tmp_path_factory.mktemp("residents") / "state", anna=1, ben=7)


@pytest.fixture
def state(_anna_and_ben, tmp_path):
    """A state folder in which actor 1 is anna, and actor 7 is ben."""
    return shutil.copytree(_anna_and_ben, tmp_path / "state")
