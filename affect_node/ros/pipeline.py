"""The thread that turns image messages into published affect, and the learner beside it."""

import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from rclpy.node import Node
from std_msgs.msg import Header as HeaderMessage

from affect_node.errors import AffectError
from affect_node.household import Household
from affect_node.perceiver import Perceiver
from affect_node.record import Header
from affect_node.ros.backlog import Backlog
from affect_node.ros.blindness import Blindness
from affect_node.ros.delivery import Delivery
from affect_node.ros.displays import Displays
from affect_node.ros.outputs import Answer, Output, Outputs
from affect_node.ros.traffic import Traffic
from affect_node.settings import Settings
from affect_node.support.clock import RateLimit
from affect_node.support.inference import return_freed_memory
from affect_node.support.threads import limit_threads

_LOG_SECONDS = 10.0
_LONGEST_STALL = 30.0  # seconds of silence after which everyone has left


class Pipeline:
    """Hold `lock` to change the perceiver or the household."""

    def __init__(self, node: Node, settings: Settings) -> None:
        self.settings = settings
        self.lock = threading.Lock()
        self.traffic = Traffic()
        self.backlog: Backlog[Delivery] = Backlog()
        self.blindness = Blindness()
        self.withheld = 0  # in the latest frame
        self._node, self._log = node, node.get_logger()
        self._limit = RateLimit(settings.max_rate)
        self._last_header: HeaderMessage | None = None  # None once every track has ended
        self._is_silent = True
        self._hri: Output | None = None
        limit_threads(settings.threads)
        with ExitStack() as held:
            self.household = held.enter_context(
                closing(Household(settings, settings.state_folder, learn=True, live=True))
            )
            self.perceiver = Perceiver(settings, self.household)
            self._topics = held.enter_context(closing(Outputs(node)))
            self._displays = held.enter_context(closing(Displays(node)))
            self._speak_ros4hri(settings.uses_ros4hri)
            held.callback(self._speak_ros4hri, False)
            self.close = held.pop_all().close
        return_freed_memory()
        version, folder = self.household.roster.version, self.household.keeper.folder
        self._log.info(f"face model version {version}; state in {folder}")

    @property
    def timeout(self) -> float:
        """Seconds without an answer that count as silence."""
        rate = self.settings.max_rate
        return self.settings.camera_timeout + (1 / rate if rate else 0)

    @property
    def has_affect_msgs(self) -> bool:
        return bool(self._topics.typed)

    @contextmanager
    def running(self) -> Iterator[None]:
        self.traffic, self.backlog, self.blindness = Traffic(), Backlog(), Blindness()
        self._publish_nobody()
        worker = threading.Thread(target=self._work, name="frames")
        worker.start()
        try:
            yield
        finally:
            self.backlog.close()
            worker.join()
            self._fall_silent()
            self._end_tracks()
            self.household.forget_faces()

    def offer(self, delivery: Delivery) -> None:
        self.traffic.received += 1
        now = self.traffic.received_at = time.monotonic()
        if self._limit.admits(now):
            self.backlog.put(delivery)

    def tick(self) -> None:
        """Never waits for a slow frame, since DDS would drop the next frames uncounted."""
        if not self.lock.acquire(blocking=False):
            return
        try:
            now = time.monotonic()
            silence = now - self.traffic.answered_at - self.timeout
            if silence > 0 and not self._is_silent:
                self._fall_silent()
            if silence > _LONGEST_STALL:
                self._end_tracks()
            self._catch_up(now)
        finally:
            self.lock.release()

    def apply(self, settings: Settings) -> None:
        with self.lock:
            self.settings, self._limit = settings, RateLimit(settings.max_rate)
            self.perceiver.apply(settings)
            self._speak_ros4hri(settings.uses_ros4hri)

    @property
    def _outputs(self) -> list[Output]:
        return [self._topics, self._displays, *filter(None, [self._hri])]

    def _speak_ros4hri(self, wanted: bool) -> None:
        if wanted and not self._hri:
            from affect_node.ros.hri.outputs import HriOutputs

            self._hri = HriOutputs(self._node, self.settings)
        elif self._hri and not wanted:
            self._hri.publish_nobody()
            self._hri.close()
            self._hri = None

    def _work(self) -> None:
        for delivery, received_at, behind in self.backlog:
            try:
                self._answer(delivery, received_at, behind)
            except AffectError as error:
                self.traffic.undecodable.note(str(error))
                self._log.warning(f"dropped a frame: {error}", throttle_duration_sec=_LOG_SECONDS)
            except Exception as error:  # one frame must not end weeks of service
                self.traffic.crashed.note(repr(error))
                self._log.error(traceback.format_exc(), throttle_duration_sec=_LOG_SECONDS)
                with self.lock:
                    self.perceiver.reset()

    def _answer(self, delivery: Delivery, received_at: float, hurried: bool) -> None:
        view, header = delivery.decoded(), delivery.header
        stamp = Header.of(header).seconds
        with self.lock:
            result = self.perceiver.process(
                view.image, stamp, received_at, view.reports, view.calibration, hurried
            )
            answer = Answer(result, header, view.image, view.lens, delivery.skeleton_frame)
            for output in self._outputs:
                output.publish(answer)
            self._last_header, self._is_silent = header, False
            self.withheld = result.withheld
            now = self.traffic.answered_at = time.monotonic()
            self._catch_up(now)  # under overload, `tick` gets no turn
        self.blindness.look(view.image, any(person.face for person in result.people), now)
        self.traffic.answered += 1
        self.traffic.seconds_of_delay += self.traffic.answered_at - received_at

    def _catch_up(self, now: float) -> None:
        self.household.tick(now)
        if self._topics.typed:
            self._topics.typed.list_residents(self.household)

    def _fall_silent(self) -> None:
        self._is_silent, self.withheld = True, 0
        self.perceiver.interrupt()
        self._publish_nobody()

    def _end_tracks(self) -> None:
        """Those who were there get their `left`, stamped with the last frame."""
        if self._last_header:
            self.perceiver.reset()
            self._topics.announce(self.household.take_events(), self._last_header)
            self._last_header = None

    def _publish_nobody(self) -> None:
        for output in self._outputs:
            output.publish_nobody()
