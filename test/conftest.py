import os
import signal

from affect_node.ros.loopback import confine_to_this_machine

# Before any test can import rclpy or start a node.
confine_to_this_machine()
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # as Humble always does

# A shell's background job ignores Ctrl-C, and so would every command that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)
