"""The last hour of readings, for rounds and lessons. It is never written to disk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from affect_node.learning.network import FaceNetwork
from affect_node.learning.observations import Observations

KEPT_SECONDS = 3600.0
EPISODE_SECONDS = 20.0
_MOST_READINGS = 60_000  # 20 MB
_MOST_CROPS = 3_000  # five minutes of one face
_LONGEST_STEP = 0.5  # seconds that one reading stands for


class Observation(NamedTuple):
    time: float  # on the stream's clock
    stamp: float  # the image's
    seen: Observations  # one row
    crop: np.ndarray  # grey, as the network takes it


@dataclass(frozen=True, eq=False)
class Episode:
    """Some seconds of one track."""

    track: object  # the same for all episodes of one track
    owner: str
    network: FaceNetwork
    times: np.ndarray
    stamps: np.ndarray
    seen: Observations
    crops: np.ndarray | None  # only the newest episodes keep theirs
    is_new: bool = True  # no round has used it

    @classmethod
    def of(
        cls, track: object, owner: str, network: FaceNetwork, readings: Sequence[Observation]
    ) -> "Episode":
        times, stamps, rows, crops = zip(*readings, strict=True)
        seen = Observations.joined(rows, np.float16)
        return cls(track, owner, network, np.array(times), np.array(stamps), seen, np.array(crops))

    @property
    def seconds(self) -> np.ndarray:
        """The time that each reading stands for."""
        return np.diff(self.times, prepend=self.times[0]).clip(max=_LONGEST_STEP)

    @cached_property
    def category(self) -> int:
        """What most of it looks like to the network."""
        return int(np.bincount(self.seen.logits.sum(axis=1).argmax(axis=1)).argmax())

    def only(self, rows: np.ndarray | slice) -> "Episode":
        crops = None if self.crops is None else self.crops[rows]
        times, stamps = self.times[rows], self.stamps[rows]
        return replace(self, times=times, stamps=stamps, seen=self.seen[rows], crops=crops)

    def read_by(self, network: FaceNetwork) -> "Episode | None":
        """Someone may be named after the home's network has read them, and have another."""
        if network.key == self.network.key:
            return self
        if self.crops is None:
            return None
        return replace(self, network=network, seen=network.observe(self.crops, self.seen.contexts))


class Memory:
    def __init__(self) -> None:
        self.episodes: list[Episode] = []

    def add(self, episode: Episode) -> None:
        """Room is made by thinning the longest episodes, so that the whole hour stays."""
        self.episodes.append(episode)
        lengths = np.array([len(one.times) for one in self.episodes])
        for row in np.flatnonzero(lengths[::-1].cumsum()[::-1] - lengths > _MOST_CROPS):
            if self.episodes[row].crops is not None:
                self.episodes[row] = replace(self.episodes[row], crops=None)
        while lengths.sum() > _MOST_READINGS and lengths[row := lengths.argmax()] > 1:
            self.episodes[row] = self.episodes[row].only(np.arange(0, lengths[row], 2))
            lengths[row] = len(self.episodes[row].times)

    def drop(self, is_unwanted: Callable[[Episode], bool]) -> None:
        self.episodes = [one for one in self.episodes if not is_unwanted(one)]

    def give(self, track: object, owner: str) -> None:
        """A track has got its name."""
        self.episodes = [
            replace(one, owner=owner) if one.track is track else one for one in self.episodes
        ]

    def take_for_round(self) -> dict[str, list[Episode]]:
        """All episodes of each owner who has a new one."""
        owners = dict.fromkeys(one.owner for one in self.episodes if one.is_new)
        taken = {owner: [one for one in self.episodes if one.owner == owner] for owner in owners}
        self.episodes = [replace(one, is_new=False) if one.is_new else one for one in self.episodes]
        return taken
