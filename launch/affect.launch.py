"""Start the affect node."""

import os
from collections.abc import Iterator
from pathlib import Path

import yaml
from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, EmitEvent, GroupAction, LogInfo, OpaqueFunction
from launch.events import matches_action
from launch.events.process import ProcessExited, ShutdownProcess
from launch_ros.actions import Node

from launch import Action, LaunchContext, LaunchDescription

CONFIG = Path(get_package_share_directory("affect_node")) / "config"
OWN_PARAMETERS = CONFIG / "affect.yaml"
REFUSED = 1  # the exit status of a node that cannot start as it is configured

ARGUMENTS = {
    "image": ("image", "The camera's topic"),
    "params_file": (str(OWN_PARAMETERS), "The node's parameters"),
    "namespace": ("", "The node's namespace; give each camera its own"),
    "autostart": ("", "true or false; if empty, as in params_file, or else true"),
    "use_sim_time": ("", "true or false; if empty, as in params_file, or else false"),
    "respawn": ("true", "Start the node again if it crashes"),
    "log_level": ("info", "debug, info, warn, error or fatal"),
}


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    # Launch arguments are global. The group keeps our defaults from files that are included later.
    return LaunchDescription([GroupAction([*declarations, OpaqueFunction(function=affect_node)])])


def affect_node(context: LaunchContext) -> list[Action]:
    given, remarks = context.launch_configurations, []
    params_file = Path(given["params_file"]).expanduser()
    if not params_file.is_file():  # launch_ros would only warn, and start with the defaults
        raise FileNotFoundError(f"params_file {params_file} does not exist")
    with params_file.open("rb") as file:
        addressed = set(nodes_in(yaml.safe_load(file)))
    if not addressed & {"affect", "*", "**"}:
        remark = f"{params_file} has no parameters for `affect` or `/**`: using {OWN_PARAMETERS}"
        params_file, remarks = OWN_PARAMETERS, [LogInfo(msg=remark)]
    switches = {
        name: switch(name, given[name]) for name in ("autostart", "use_sim_time") if given[name]
    }
    # Not a LifecycleNode: that starts a second node inside `ros2 launch`, which SROS2 would refuse.
    node = Node(
        package="affect_node",
        executable="affect_node",
        name="affect",
        namespace=given["namespace"],
        parameters=[params_file, *([switches] if switches else [])],
        remappings=[("image", given["image"])],
        ros_arguments=["--log-level", given["log_level"]],
        additional_env=large_image_profile(),
        respawn=switch("respawn", given["respawn"]),
        respawn_delay=2.0,
        on_exit=stop_if_refused,
        output="screen",
    )
    return [*remarks, node]


def nodes_in(section: object, name: str = "") -> Iterator[str]:
    """The names, without namespaces, of the nodes that a parameter file addresses."""
    for key, value in section.items() if isinstance(section, dict) else ():
        if key == "ros__parameters":
            yield name.rpartition("/")[2]
        else:
            yield from nodes_in(value, str(key))


def stop_if_refused(exited: ProcessExited, context: LaunchContext) -> list[Action]:
    """Another start would be refused too. The robot's other nodes go on."""
    if exited.returncode != REFUSED:
        return []
    return [
        LogInfo(msg="affect cannot start, for the reason above, and is not started again"),
        EmitEvent(event=ShutdownProcess(process_matcher=matches_action(exited.action))),
    ]


def switch(name: str, text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError(f"{name} must be true or false, not {text}")
    return text.lower() == "true"


def large_image_profile() -> dict[str, str]:
    """Unless the user chose transports. Fast DDS 2 reads the first variable, and 3 the second."""
    variables = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
    if any(map(os.environ.get, (*variables, "FASTDDS_BUILTIN_TRANSPORTS"))):
        return {}
    return dict.fromkeys(variables, str(CONFIG / "fastdds_large_images.xml"))
