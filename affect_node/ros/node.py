"""The lifecycle node. Configured, it has models and topics; active, it also watches the camera."""

import os
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

import rclpy
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter
from rclpy.publisher import Publisher, PublisherEventCallbacks
from rclpy.signals import SignalHandlerOptions

from affect_node.errors import AffectError
from affect_node.ros.controls import Controls
from affect_node.ros.diagnostics import Diagnostics
from affect_node.ros.inputs import Inputs
from affect_node.ros.logs import LogBridge
from affect_node.ros.parameters import Parameters
from affect_node.ros.pipeline import Pipeline
from affect_node.settings import Settings

_TICK_SECONDS = 0.25


class AffectNode(LifecycleNode):
    def __init__(self) -> None:
        super().__init__("affect")
        self._log_bridge = LogBridge(self)
        self.parameters = Parameters(self)
        self._diagnostics = Diagnostics(self)
        self._while_configured, self._while_active = ExitStack(), ExitStack()
        self._pipeline: Pipeline | None = None
        self._controls: Controls | None = None
        self._inputs: Inputs | None = None
        self._failure = ""
        # Steady, since a paused bag stops ROS time, and silence must still be noticed.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(_TICK_SECONDS, self._tick, clock=steady)
        self.create_timer(1.0, self._report_health, clock=steady)
        service = next(one for one in self.services if one.srv_type is ChangeState)
        service.callback = partial(self._change_state, service.callback)

    def create_publisher(self, *arguments: Any, **options: Any) -> Publisher:
        """Without rclpy's event handlers, so that the executor never waits on a publisher.

        That saves half a millisecond a frame, and lets any thread destroy one.
        A subscriber whose QoS does not match is still warned, on its own side.
        """
        options.setdefault("event_callbacks", PublisherEventCallbacks(use_default_callbacks=False))
        return super().create_publisher(*arguments, **options)

    def set_parameters(self, parameters: list[Parameter]) -> list[SetParametersResult]:
        return [self.set_parameters_atomically([one]) for one in parameters]

    def set_parameters_atomically(self, parameters: list[Parameter]) -> SetParametersResult:
        """Humble's rclpy has no callback for after a change."""
        result = super().set_parameters_atomically(parameters)
        self.parameters.take_effect()
        return result

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self._configure, undo=self._clean_up)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self._activate, undo=self._deactivate)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self._deactivate)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self._clean_up)

    on_shutdown = on_error = on_cleanup

    def destroy_node(self) -> None:
        self._clean_up()
        self._log_bridge.close()
        super().destroy_node()

    def _configure(self) -> None:
        held = self._while_configured
        self._pipeline = held.enter_context(closing(Pipeline(self, self.parameters.settings())))
        self._controls = held.enter_context(closing(Controls(self, self._pipeline)))
        held.enter_context(self.parameters.in_use(self._apply))

    def _apply(self, settings: Settings) -> None:
        assert self._pipeline
        self._pipeline.apply(settings)
        if self._inputs:
            self._inputs.apply(settings)

    def _activate(self) -> None:
        assert self._pipeline
        pipeline, held = self._pipeline, self._while_active
        held.enter_context(pipeline.running())
        self._inputs = held.enter_context(closing(Inputs(self, pipeline.settings, pipeline.offer)))
        self.get_logger().info(f"watching {self._inputs.topic}")

    def _deactivate(self) -> None:
        self._inputs = None
        self._while_active.close()

    def _clean_up(self) -> None:
        self._deactivate()
        self._pipeline = self._controls = None
        self._while_configured.close()

    def _change_state(
        self, change: Callable, request: ChangeState.Request, response: ChangeState.Response
    ) -> ChangeState.Response:
        """rclpy would end the process over a transition that the present state does not have."""
        try:
            return change(request, response)
        except RuntimeError:
            self.get_logger().warning(f"refused transition {request.transition.id} in this state")
            return ChangeState.Response(success=False)

    def _attempt(
        self, transition: Callable[[], None], undo: Callable[[], None] = lambda: None
    ) -> TransitionCallbackReturn:
        """Run a transition and log its failure, since rclpy would hide the exception."""
        try:
            transition()
        except Exception as error:
            expected = isinstance(error, AffectError)
            self._failure = str(error) if expected else repr(error)
            self.get_logger().error(self._failure if expected else traceback.format_exc())
            undo()
            return TransitionCallbackReturn.FAILURE
        self._failure = ""
        return TransitionCallbackReturn.SUCCESS

    def _tick(self) -> None:
        if self._inputs:
            self._inputs.follow_publishers()
        if self._pipeline and self._controls:
            self._pipeline.tick()
            self._controls.publish_status()
            if failure := self._pipeline.household.keeper.failure:
                self.get_logger().fatal(failure)
                sys.exit(1)  # its opt-outs can no longer be honoured

    def _report_health(self) -> None:
        self._diagnostics.publish(self._pipeline, self._inputs, self._failure)


def serve(stopping: threading.Event) -> None:
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:  # such as a list that mixes 0 and 0.5 in a parameter file
        raise AffectError(f"ROS refused its arguments: {' '.join(str(error).split())}") from error
    node = AffectNode()
    try:
        if node.parameters.autostart:
            for transition in (node.trigger_configure, node.trigger_activate):
                if transition() != TransitionCallbackReturn.SUCCESS:
                    sys.exit(1)  # no manager is there to try again, and the log has the remedy
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        _spin(executor, stopping)
    finally:
        node.destroy_node()
        rclpy.shutdown()


def _spin(executor: SingleThreadedExecutor, stopping: threading.Event) -> None:
    """A crash gets its own exit status, since 1 tells the launch file not to restart the node."""
    try:
        while not stopping.is_set():
            executor.spin_once()
    except Exception:
        traceback.print_exc()
        sys.exit(os.EX_SOFTWARE)
