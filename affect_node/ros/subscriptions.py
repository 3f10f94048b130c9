"""A subscription whose QoS follows whoever publishes, since a mismatch delivers nothing."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import SubscriptionEventCallbacks

if TYPE_CHECKING:  # Lyrical has it elsewhere
    from rclpy.topic_endpoint_info import TopicEndpointInfo


class AdaptiveSubscription:
    """Call `follow_publishers` now and then."""

    def __init__(
        self,
        node: Node,
        kind: type,
        topic: str,
        deliver: Callable[[Any], None],
        stream_depth: int = 0,
        reliability: ReliabilityPolicy | None = None,
    ) -> None:
        """With a `stream_depth` it is a stream. Else it is a value, which may be latched."""
        self._node, self._kind, self._deliver = node, kind, deliver
        self._stream_depth, self._fixed = stream_depth, reliability
        self.topic = topic
        self._subscribe(self._wanted())

    @property
    def publishers(self) -> list["TopicEndpointInfo"]:
        return self._node.get_publishers_info_by_topic(self.topic)

    def follow_publishers(self) -> None:
        if (wanted := self._wanted()) != (self.reliability, self._durability):
            self.close()
            self._subscribe(wanted)

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _wanted(self) -> tuple[ReliabilityPolicy, DurabilityPolicy]:
        """Reliable loses far fewer large frames, but never matches a best-effort publisher."""
        offers = [publisher.qos_profile for publisher in self.publishers]
        lossy = any(offer.reliability == ReliabilityPolicy.BEST_EFFORT for offer in offers)
        latched = {offer.durability for offer in offers} == {DurabilityPolicy.TRANSIENT_LOCAL}
        return (
            self._fixed or (ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE),
            DurabilityPolicy.TRANSIENT_LOCAL
            if latched and not self._stream_depth
            else DurabilityPolicy.VOLATILE,
        )

    def _subscribe(self, policies: tuple[ReliabilityPolicy, DurabilityPolicy]) -> None:
        self.reliability, self._durability = policies
        qos = QoSProfile(
            depth=self._stream_depth or 1, reliability=self.reliability, durability=self._durability
        )
        # rclpy's own handlers would warn of mismatches that are mended a moment later.
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        self._subscription = self._node.create_subscription(
            self._kind, self.topic, self._deliver, qos, event_callbacks=quiet
        )
