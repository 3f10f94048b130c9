"""Steering the household from outside: its services, its input topics, and its status."""

import json
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future as ExecutorFuture
from std_msgs.msg import String
from std_srvs.srv import Trigger

from affect_node.errors import AffectError
from affect_node.household import Household, requests
from affect_node.household.status import status_of
from affect_node.ros.outputs import LATCHED
from affect_node.ros.pipeline import Pipeline

Request = Callable[[Household], Future[str]]
_Call = Callable[[Any, Household], Future[str]]  # given a service's request message
_Services = dict[str, tuple[type, _Call]]

_LONGEST_MESSAGE = 128
_DEPTH = 20


class Controls:
    def __init__(self, node: Node, pipeline: Pipeline) -> None:
        self._node, self._lock, self._household = node, pipeline.lock, pipeline.household
        self._last_request: dict[str, Any] | None = None
        self._published: dict[str, Any] = {}
        self._status = node.create_publisher(String, "~/learning", LATCHED)
        self._waiting: deque[tuple[Future[str], Callable[[bool, str], None]]] = deque()
        self._finished = node.create_guard_condition(self._answer)
        services: _Services = {
            "retrain": (Trigger, lambda _, household: requests.retrain(household)),
            "rollback": (Trigger, lambda _, household: requests.roll_back(household)),
            "erase": (Trigger, lambda _, household: self._erase(household)),
        }
        if pipeline.has_affect_msgs:
            services |= _typed_services()
        group = ReentrantCallbackGroup()  # so that frames arrive while a service waits for the disk
        self._services = [
            node.create_service(kind, f"~/{name}", self._server(request), callback_group=group)
            for name, (kind, request) in services.items()
        ]
        topics: dict[str, Callable[[Household, str], Future[str]]] = {
            "remember": lambda household, text: requests.remember(household, *_addressed(text)),
            "teach": lambda household, text: requests.teach(household, *_addressed(text)),
            "exclude": requests.exclude,
            "forget": requests.forget,
        }
        self._subscriptions = [
            node.create_subscription(String, f"~/{name}", self._listener(name, request), _DEPTH)
            for name, request in topics.items()
        ]
        self.publish_status(wait=True)

    def ask(self, request: Request, answered: Callable[[bool, str], None]) -> None:
        """The one path of every request. Answers come in order, on the executor's thread, once
        the change is on disk."""
        try:
            with self._lock:
                future = request(self._household)
        except AffectError as error:
            future = Future()
            future.set_exception(error)
        self._waiting.append((future, answered))
        future.add_done_callback(lambda _: self._finished.trigger())

    async def outcome(self, request: Request) -> tuple[bool, str]:
        """`ask`, for a service."""
        outcome = ExecutorFuture(executor=self._node.executor)
        self.ask(request, lambda *answer: outcome.set_result(answer))
        return await outcome

    def publish_status(self, wait: bool = False) -> None:
        """Publish the status if it changed. Without `wait`, skip it while a frame is being read."""
        if not self._lock.acquire(wait):
            return
        try:
            self._household.catch_up()
            status = status_of(self._household) | {"last_request": self._last_request}
        finally:
            self._lock.release()
        if status == self._published:
            return
        if (last := status["last_round"]) and last != self._published.get("last_round"):
            self._node.get_logger().info(f"round {status['rounds']}: {last['verdict']}")
        self._published = status
        self._status.publish(String(data=json.dumps(status)))

    def close(self) -> None:
        for future, _ in self._waiting:
            future.exception()  # waits, so that nothing is triggered once it is destroyed
        self._answer()
        for service in self._services:
            self._node.destroy_service(service)
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)
        self._node.destroy_guard_condition(self._finished)
        self._node.destroy_publisher(self._status)

    def _answer(self) -> None:
        while self._waiting and self._waiting[0][0].done():
            future, answered = self._waiting.popleft()
            error = future.exception()
            answered(not error, str(error or future.result()))
            self.publish_status(wait=True)

    def _erase(self, household: Household) -> Future[str]:
        self._last_request = None
        return requests.erase(household)

    def _server(self, call: _Call) -> Callable:
        async def serve(message: Any, response: Any) -> Any:
            response.success, response.message = await self.outcome(partial(call, message))
            return response

        return serve

    def _listener(
        self, topic: str, request: Callable[[Household, str], Future[str]]
    ) -> Callable[[String], None]:
        def checked(text: str, household: Household) -> Future[str]:
            return request(household, _checked(text))

        def answered(text: str, accepted: bool, reason: str) -> None:
            fate = {"topic": topic, "text": text, "accepted": accepted, "reason": reason}
            self._last_request = fate
            self._published = self._published | {"last_request": None}  # a repeat is answered too

        return lambda message: self.ask(
            partial(checked, message.data), partial(answered, message.data[:_LONGEST_MESSAGE])
        )


def _typed_services() -> _Services:
    from affect_msgs.srv import Exclude, Forget, Remember, Teach

    def remember(call: Any, household: Household) -> Future[str]:
        return requests.remember(household, _checked(call.person), _checked(call.name))

    def teach(call: Any, household: Household) -> Future[str]:
        start, end = (stamp.sec + stamp.nanosec / 1e9 for stamp in (call.start, call.end))
        if end and not start:  # which would teach all that is held
            raise AffectError("give a start with the end, or neither for the last two seconds")
        return requests.teach(household, _checked(call.person), _checked(call.category), start, end)

    def about_a_person(request: Callable[[Household, str], Future[str]]) -> _Call:
        return lambda call, household: request(household, _checked(call.person))

    return {
        "remember": (Remember, remember),
        "teach": (Teach, teach),
        "exclude": (Exclude, about_a_person(requests.exclude)),
        "forget": (Forget, about_a_person(requests.forget)),
    }


def _checked(text: str) -> str:
    if len(text) > _LONGEST_MESSAGE:
        raise AffectError(f"the message is longer than {_LONGEST_MESSAGE} characters")
    return text.strip()


def _addressed(text: str) -> tuple[str, str]:
    """Split a request of the form `who:what`, or `what` alone."""
    who, _, what = text.rpartition(":")
    return who.strip(), what
