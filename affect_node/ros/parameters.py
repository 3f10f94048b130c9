"""The settings as ROS parameters: declared, validated before they change, and applied after."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from affect_node.body.interactions.model import InteractionModel
from affect_node.errors import AffectError
from affect_node.settings import PARAMETERS, Settings, folder_named, is_meant_for_us

# The others choose a model, a source or a folder, which are opened on configuration.
LIVE = {
    *("autostart", "image_transport", "image_reliability", "image_rotation", "camera_timeout"),
    *("max_rate", "face.min_size", "body.interactions", "ros4hri.publish"),
    *("learning.enabled", "learning.period", "learning.method", "residents.strangers"),
    *("ignore_regions", "mood.low", "mood.high", "mood.seconds"),
}


class Parameters:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._apply: Callable[[Settings], None] | None = None
        self._applied = Settings()
        for name, field in PARAMETERS.items():
            # Dynamic, so that 300 serves for 300.0, and a bad value gets our message.
            descriptor = ParameterDescriptor(description=field.description, dynamic_typing=True)
            node.declare_parameter(name, field.default, descriptor)
        node.add_on_set_parameters_callback(self._validate)
        # rclpy drops unknown names in silence, and has no public way to list them.
        unknown = [name for name in node._parameter_overrides if not node.has_parameter(name)]
        self._misspelt = dict.fromkeys(filter(is_meant_for_us, unknown))
        if others := [name for name in unknown if name not in self._misspelt]:
            node.get_logger().warning(f"ignoring unknown parameters: {', '.join(others)}")

    @property
    def autostart(self) -> bool:
        return Settings.from_mapping({"autostart": self._values()["autostart"]}).autostart

    def settings(self) -> Settings:
        return Settings.from_mapping(self._values() | self._misspelt)

    @contextmanager
    def in_use(self, apply: Callable[[Settings], None]) -> Iterator[None]:
        """Within this block, apply the changes that can take effect, and refuse the others."""
        self._apply, self._applied = apply, self.settings()
        try:
            yield
        finally:
            self._apply = None

    def take_effect(self) -> None:
        """Call it once a request is decided: another callback may refuse what ours accepts."""
        if self._apply and (settings := self.settings()) != self._applied:
            self._applied = settings
            self._apply(settings)

    def _values(self) -> dict[str, Any]:
        return {name: self._node.get_parameter(name).value for name in PARAMETERS}

    def _validate(self, parameters: list[Parameter]) -> SetParametersResult:
        changes = {one.name: one.value for one in parameters if one.name in PARAMETERS}
        try:
            Settings.from_mapping(changes)
            if self._apply:
                _check_change(self._applied, Settings.from_mapping(self._values() | changes))
        except AffectError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


def _check_change(old: Settings, new: Settings) -> None:
    """Refuse whatever could not take effect in a configured node."""
    before = old.model_dump(by_alias=True)
    for name, value in new.model_dump(by_alias=True).items():
        if name not in LIVE and value != before[name]:
            raise AffectError(f"{name} can change only while the node is unconfigured")
    if new.uses_ros4hri:
        import_module("affect_node.ros.hri")
    if new.body_interactions and not old.body_interactions:
        InteractionModel(folder_named(new.body_interaction_model), new.threads)
