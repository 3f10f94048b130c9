"""`affect doctor`."""

from collections.abc import Iterator
from itertools import chain
from typing import Annotated

from typer import Option

from affect_node.cli.options import Assignments, ParamsFile
from affect_node.errors import AffectError


def doctor(
    image: Annotated[str | None, Option(help="The camera's topic, as for `ros2 launch`.")] = None,
    namespace: Annotated[str, Option(help="The node's, for a relative --image.")] = "",
    seconds: Annotated[
        float, Option(min=0.1, help="How long to wait for the camera, and then for an image.")
    ] = 6,
    params: ParamsFile = None,
    assignments: Assignments = None,
) -> None:
    """Say what is missing or misconfigured, and how to mend it."""
    from affect_node.cli.parameter_files import read_settings
    from affect_node.doctor import Finding, check_installation
    from affect_node.ros import needing_ros

    settings = read_settings(params, assignments or [])

    def check_robot() -> Iterator[Finding]:
        try:
            with needing_ros():
                from affect_node.ros.doctor import check_ros
            yield from check_ros(settings, image, namespace, seconds)
        except AffectError as error:
            yield Finding("problem", "ROS", str(error))

    problems = []
    for finding in chain(check_installation(settings), check_robot()):
        print(f"{finding.level:<8} {finding.subject}: {finding.text}", flush=True)
        if finding.level == "problem":
            problems.append(finding.subject)
    if problems:
        raise AffectError(f"to be mended: {', '.join(problems)}")
