"""The faces that rounds learn from: bounded, class-balanced, and only in RAM."""

from collections import Counter, deque
from collections.abc import Callable, Container
from dataclasses import dataclass, field, replace

import numpy as np

from affect_node.categories import CATEGORIES, UNCERTAIN
from affect_node.face.reader import FaceSample
from affect_node.learning.backbone import Backbone
from affect_node.learning.views import Views, evenly

TEACHING_SECONDS = 2.0
TAKES_A_PERSON, TAKES_A_HOUSEHOLD = 80, 240
_MOST_TAKES = 640
_TAKES_WITH_FACES = 48  # the newest, which show what the camera does
_TAKE_SECONDS = 5.0
_VIEWS_A_TAKE = 15
_ABSENCE_SECONDS = 1.0
_HELD_OUT_ONE_IN = 4


@dataclass(frozen=True)
class Glimpse:
    """One reading of one face."""

    time: float
    sample: FaceSample  # with the crop as the network takes it
    # Without these, it is held only so that it can be taught.
    backbone: Backbone | None = None
    view: Views | None = None  # of length 1
    category: int = 0  # at first impression


@dataclass(frozen=True, eq=False)
class Take:
    """A few seconds of one track. It is learned from or held out, as a whole and for good."""

    track: str
    name: str | None
    times: np.ndarray
    faces: np.ndarray  # none, once it is no longer among the newest
    backbone: Backbone | None
    views: Views
    category: str  # the one that it would be missed for
    since: float  # on the owner's clock
    held_out: bool


@dataclass
class _Reel:
    name: str | None
    recent: deque[Glimpse] = field(default_factory=deque)
    uncut: list[Glimpse] = field(default_factory=list)


class Memory:
    def __init__(self) -> None:
        self.takes: list[Take] = []  # oldest first
        self.news: set[str | None] = set()  # whose takes no round has seen; None for strangers
        self.now = 0.0  # on the owner's clock
        self.keeps_strangers = True
        self._reels: dict[str, _Reel] = {}
        self._counted: Counter[tuple[str | None, bool]] = Counter()

    def counts(self) -> dict[str, int]:
        counted = Counter(take.category for take in self.takes)
        return {category: counted[category] for category in (*CATEGORIES, UNCERTAIN)}

    def add(self, glimpse: Glimpse) -> None:
        track, name = glimpse.sample.track, glimpse.sample.name
        reel = self._reels.get(track)
        if reel and reel.name and not name and reel.uncut:  # it lapsed, and was true until now
            self._cut(track, reel)
        # A name comes late, and is then true of the whole track. One that changes was a mistake.
        if not reel or reel.name not in (None, name):
            reel = self._reels[track] = _Reel(name)
        if reel.uncut and reel.uncut[-1].backbone is not glimpse.backbone:
            reel.uncut = []
        reel.name = name
        reel.recent.append(glimpse)
        if glimpse.view:
            reel.uncut.append(glimpse)

    def recent(self, track: str) -> list[FaceSample]:
        reel = self._reels.get(track)
        return [glimpse.sample for glimpse in reel.recent] if reel else []

    def advance(self, time: float) -> None:
        """To a time on the stream's clock: cut the takes that are long enough, or have ended."""
        for track, reel in list(self._reels.items()):
            if reel.uncut and (
                time - reel.uncut[0].time >= _TAKE_SECONDS
                or time - reel.uncut[-1].time > _ABSENCE_SECONDS
            ):
                self._cut(track, reel)
            while reel.recent and time - reel.recent[0].time > TEACHING_SECONDS:
                reel.recent.popleft()
            if not reel.recent:
                del self._reels[track]

    def end_all_but(self, tracks: Container[str]) -> None:
        for track in [track for track in self._reels if track not in tracks]:
            if (reel := self._reels.pop(track)).uncut:
                self._cut(track, reel)

    def cut_all(self) -> None:
        for track, reel in self._reels.items():
            if reel.uncut:
                self._cut(track, reel)

    def drop(self, unwanted: Callable[[str, str | None], bool]) -> bool:
        """Drop faces by their track and name, and say whether any take went."""
        self._reels = {
            track: reel for track, reel in self._reels.items() if not unwanted(track, reel.name)
        }
        count = len(self.takes)
        self._keep([take for take in self.takes if not unwanted(take.track, take.name)])
        return len(self.takes) < count

    def expire(self, before: float) -> None:
        if self.takes and self.takes[0].since < before:
            self._keep([take for take in self.takes if take.since >= before])

    def _keep(self, takes: list[Take]) -> None:
        self.takes = takes
        names = {take.name for take in takes}
        self.news &= names
        self._counted = Counter({key: n for key, n in self._counted.items() if key[0] in names})

    def _cut(self, track: str, reel: _Reel) -> None:
        glimpses = [reel.uncut[row] for row in evenly(len(reel.uncut), _VIEWS_A_TAKE)]
        reel.uncut = []
        if not (reel.name or self.keeps_strangers):
            return
        category = _most_telling([glimpse.category for glimpse in glimpses])
        # Stratified, since an expression is too rare to leave its being held out to chance.
        stratum = reel.name, category == CATEGORIES[0]
        self._counted[stratum] += 1
        self.takes.append(
            Take(
                track,
                reel.name,
                np.array([glimpse.time for glimpse in glimpses]),
                np.stack([glimpse.sample.crop for glimpse in glimpses]),
                glimpses[0].backbone,
                Views.joined([glimpse.view for glimpse in glimpses if glimpse.view]),
                category,
                self.now,
                held_out=self._counted[stratum] % _HELD_OUT_ONE_IN == 2,
            )
        )
        self.news.add(reel.name)
        own = [take for take in self.takes if take.name == reel.name]
        if len(own) > (TAKES_A_PERSON if reel.name else TAKES_A_HOUSEHOLD):
            self.takes.remove(_most_dispensable(own))
        elif len(self.takes) > _MOST_TAKES:
            self.takes.remove(_most_dispensable(self.takes))
        for row, take in enumerate(self.takes[:-_TAKES_WITH_FACES]):
            if len(take.faces):
                self.takes[row] = replace(take, faces=take.faces[:0].copy())


def _most_telling(categories: list[int]) -> str:
    """The commonest expression, if a quarter of the views show it."""
    shares = np.bincount(categories, minlength=len(CATEGORIES)) / len(categories)
    expression = 1 + shares[1:].argmax()
    if shares[expression] >= 0.25:
        return CATEGORIES[expression]
    return CATEGORIES[0] if shares[0] >= 0.5 else UNCERTAIN


def _most_dispensable(takes: list[Take]) -> Take:
    """The oldest of the person and category that have the most."""
    [(commonest, _)] = Counter((take.name, take.category) for take in takes).most_common(1)
    return next(take for take in takes if (take.name, take.category) == commonest)
