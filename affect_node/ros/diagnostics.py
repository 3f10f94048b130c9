"""The node's health on /diagnostics. It never says anything about anyone's affect."""

import time
from dataclasses import replace

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from affect_node.household.consent import counted
from affect_node.household.status import problem_of
from affect_node.ros.inputs import Inputs
from affect_node.ros.pipeline import Pipeline
from affect_node.ros.traffic import Traffic

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._earlier, self._earlier_at = Traffic(), time.monotonic()
        self._logged: set[str] = set()

    def publish(self, pipeline: Pipeline | None, inputs: Inputs | None, failure: str) -> None:
        level, message = (ERROR, failure) if failure else _verdict(pipeline, inputs)
        if pipeline and inputs:
            self._log_news(pipeline, inputs)
        values = self._values(pipeline) if pipeline else {}
        name = self._node.get_fully_qualified_name()
        report = DiagnosticArray()
        report.header.stamp = self._node.get_clock().now().to_msg()
        report.status = [
            DiagnosticStatus(
                level=level,
                name=f"{name[1:]}: health",
                hardware_id=name,
                message=message,
                values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
            )
        ]
        self._publisher.publish(report)

    def _log_news(self, pipeline: Pipeline, inputs: Inputs) -> None:
        """Log each new problem once, for users who do not watch /diagnostics."""
        silence = _silence(pipeline, inputs) or inputs.what_is_missing()
        problems = {problem_of(pipeline.household), silence or _camera_fault(pipeline, inputs)} - {
            ""
        }
        for problem in problems - self._logged:
            self._node.get_logger().warning(problem)
        self._logged = problems

    def _values(self, pipeline: Pipeline) -> dict[str, object]:
        traffic, now = replace(pipeline.traffic), time.monotonic()
        earlier = self._earlier if self._earlier.received <= traffic.received else Traffic()
        seconds, answered = now - self._earlier_at, traffic.answered - earlier.answered
        delay = (traffic.seconds_of_delay - earlier.seconds_of_delay) / max(answered, 1)
        self._earlier, self._earlier_at = traffic, now
        return {
            "input_rate_hz": round((traffic.received - earlier.received) / seconds, 1),
            "output_rate_hz": round(answered / seconds, 1),
            "delay_ms": round(1000 * delay, 1),
            "frames_received": traffic.received,
            "frames_answered": traffic.answered,
            "frames_dropped": pipeline.backlog.dropped,
            "frames_undecodable": traffic.undecodable.count,
            "errors": traffic.crashed.count,
            "learning_state": pipeline.household.learner.state,
            "model_version": pipeline.household.roster.version,
            "withheld": pipeline.withheld,
        }


def _verdict(pipeline: Pipeline | None, inputs: Inputs | None) -> tuple[bytes, str]:
    if not (pipeline and inputs):
        return WARN, "inactive" if pipeline else "unconfigured"
    traffic, now = pipeline.traffic, time.monotonic()
    answering = now - traffic.answered_at <= pipeline.timeout
    if traffic.crashed.is_current:
        return ERROR, f"a frame failed: {traffic.crashed.message}"
    if traffic.undecodable.is_current:
        return WARN if answering else ERROR, f"dropped a frame: {traffic.undecodable.message}"
    if silence := _silence(pipeline, inputs):
        return ERROR, silence
    if not answering:
        return ERROR, "images arrive, but none is answered"
    if fault := inputs.what_is_missing() or _camera_fault(pipeline, inputs):
        return WARN, fault
    if problem := problem_of(pipeline.household):
        return WARN, problem
    if pipeline.withheld:
        return OK, f"running; {counted(pipeline.withheld, pipeline.household.why_withheld)}"
    return (OK, "running") if traffic.answered else (WARN, f"waiting for {inputs.topic}")


def _camera_fault(pipeline: Pipeline, inputs: Inputs) -> str:
    """Why nobody can be read although frames arrive, if that is so."""
    if rivalry := inputs.camera.rivalry():
        return rivalry
    if pipeline.blindness.is_blind:
        topic = inputs.camera.topic
        return f"the images on {topic} are blank: the lens is covered, or the room is dark"
    return ""


def _silence(pipeline: Pipeline, inputs: Inputs) -> str:
    silent = time.monotonic() - pipeline.traffic.received_at > pipeline.timeout
    return inputs.explain_silence() if silent else ""
