"""A short queue between two threads. It absorbs a slow frame, and drops the oldest when full."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")

_CAPACITY = 10
_LONGEST_WAIT = 0.3
_PATIENCE = 0.15  # without a pause, after which the reader is behind
_LONGEST_BURST = 1.0


class Backlog(Generic[Item]):
    """Once the reader has not caught up for a second, it gets only the newest item.

    That is how CoDel (Nichols and Jacobson, 2012) tells a standing queue from a burst.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._changed = threading.Condition()
        self._items: deque[tuple[Item, float]] = deque(maxlen=_CAPACITY)
        self._caught_up_at = clock()
        self._closed = False
        self.dropped = 0

    def put(self, item: Item) -> None:
        with self._changed:
            self.dropped += len(self._items) == _CAPACITY
            self._items.append((item, self._clock()))
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._items.clear()
            self._changed.notify()

    def __iter__(self) -> Iterator[tuple[Item, float, bool]]:
        """Each item, when it was put, and whether the reader is behind."""
        while True:
            with self._changed:
                if not self._items:
                    self._changed.wait_for(lambda: self._closed or self._items)
                    self._caught_up_at = self._clock()
                if self._closed:
                    return
                behind = len(self._items) > 1 or self._clock() - self._caught_up_at > _PATIENCE
                self._drop_the_stale()
                item, put_at = self._items.popleft()
            yield item, put_at, behind

    def _drop_the_stale(self) -> None:
        now = self._clock()
        overloaded = now - self._caught_up_at > _LONGEST_BURST
        while len(self._items) > 1 and (overloaded or now - self._items[0][1] > _LONGEST_WAIT):
            self._items.popleft()
            self.dropped += 1
