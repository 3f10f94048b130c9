"""`affect demo`."""

from typing import Annotated

from typer import Argument, Option

from affect_node.cli.options import Assignments, ParamsFile


def demo(
    source: Annotated[
        str | None,
        Argument(metavar="[INPUT]", help="A video, image or camera; else a sample clip."),
    ] = None,
    seconds: Annotated[float, Option(min=0.1, help="How long to watch.")] = 8,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Run the real node and a camera as separate processes, and show what arrives over DDS."""
    from affect_node.cli.parameter_files import read_settings
    from affect_node.ros import needing_ros

    settings = read_settings(params, assignments or [])
    with needing_ros():
        from affect_node.ros.demo import run_demo

    run_demo(source, seconds, settings)
