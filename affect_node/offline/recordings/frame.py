"""One picture of a recording."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from affect_node.errors import AffectError
from affect_node.record import Header
from affect_node.vision.lens import Lens

# A time below this counts from the start of a video, a simulation or a camera's boot. One above it
# is a Unix time.
FIRST_DATE = 10 * 365 * 86400
Skip = Callable[[AffectError], None]  # told of whatever cannot be read


@dataclass(frozen=True)
class Frame:
    source: str
    number: int
    header: Header
    image: np.ndarray
    arrival: float | None = None  # when a bag's recorder got it, in seconds
    lens: Lens | None = None

    @property
    def starts_anew(self) -> bool:
        """Whether it is unrelated to the frame before."""
        return self.number == 0

    @property
    def seconds(self) -> float:
        """The time by which to pace it."""
        return self.header.seconds if self.arrival is None else self.arrival
