"""Reading each face with its owner's model, remembering it, and starting rounds on that."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from affect_node.errors import AffectError
from affect_node.estimation.context import Context
from affect_node.estimation.evidence import Evidence
from affect_node.face.preprocess import grey_square
from affect_node.household.track import Track
from affect_node.learning.memory import EPISODE_SECONDS, KEPT_SECONDS, Episode, Memory, Observation
from affect_node.learning.model import PersonalModel
from affect_node.record import Face, figure
from affect_node.settings import Settings
from affect_node.state.database import HOME
from affect_node.state.keeper import Keeper
from affect_node.state.roster import Roster
from affect_node.state.rounds import Verdict, run_round
from affect_node.support.inference import return_freed_memory

_SHORTEST_VISIT = 2.0  # seconds. A passer-by's face teaches nothing about who lives here


class Learner:
    def __init__(self, keeper: Keeper, settings: Settings, learns: bool, adapts: bool) -> None:
        """Unless it `adapts`, the factory model answers for everyone."""
        self.settings, self.memory = settings, Memory()
        self.last_round: Verdict | None = None
        self._keeper, self._learns, self._adapts = keeper, learns, adapts
        self._thread = ThreadPoolExecutor(1, "round")
        self._round: Future[None] | None = None
        self._period_start: float | None = None
        self._last_frame = math.nan, 0.0  # on the stream's clock, and on the owner's

    @property
    def is_on(self) -> bool:
        return self._learns and self.settings.learning_enabled

    @property
    def state(self) -> str:
        if self._round and not self._round.done():
            return "training"
        return "idle" if self.is_on else "off"

    def read(
        self, tracks: Sequence[Track], roster: Roster, now: float, stamp: float, both_sides: bool
    ) -> None:
        """Give each track a new reading of its face."""
        groups = defaultdict(list)
        for track in tracks:
            model = self._model_for(track.owner, roster)
            groups[model.network].append((track, model))
        for network, members in groups.items():
            crops, contexts, sides = [], [], []
            for track, _ in members:
                face = track.seen.face
                assert face and face.crop is not None
                crops.append(grey_square(face.crop, network.model.config.size))
                contexts.append(Context.of(face, face.crop, track.seen.may_be_still))
                # Both sides of a profile, so that what is learned of the left serves the right.
                sides.append(None if both_sides or contexts[-1].profile else track.faces.side(now))
            seen = network.observe(crops, contexts, sides)
            for row, (track, model) in enumerate(members):
                self._take(track, model, Observation(now, stamp, seen[row : row + 1], crops[row]))

    def close_episode(self, track: Track) -> None:
        readings, track.readings = track.readings, []
        if readings and track.network:
            episode = Episode.of(track.token, track.owner, track.network, readings)
            if track.owner != HOME or episode.seconds.sum() >= _SHORTEST_VISIT:
                self.memory.add(episode)

    def episodes_of(self, tracks: Iterable[Track], owner: str | None) -> list[Episode]:
        """Of an owner, and of these tracks, up to their latest reading."""
        own = {track.token: track for track in tracks}
        return [one for one in self.memory.episodes if one.owner == owner or one.track in own] + [
            Episode.of(track.token, track.owner, track.network, track.readings)
            for track in own.values()
            if track.readings and track.network
        ]

    def is_due(self, clock: float, now: float) -> bool:
        """`clock` is the owner's, which runs while the camera is silent. `now` is the stream's."""
        if now != self._last_frame[0]:
            self._last_frame = now, clock
        if self._period_start is None:
            self._period_start = clock
        period = self.settings.learning_period
        if clock - self._period_start < period:
            return False
        self._period_start = clock
        oldest = now + clock - self._last_frame[1] - max(KEPT_SECONDS, 2 * period)
        self.memory.drop(lambda one: one.times[-1] < oldest)
        return self.state == "idle"

    def start_round(self, tracks: Iterable[Track], roster: Roster) -> None:
        if self.state != "idle":
            raise AffectError("learning is off" if self.state == "off" else "a round is running")
        for track in tracks:
            self.close_episode(track)
        if not (episodes := self.memory.take_for_round()):
            raise AffectError("there is nothing new to learn from")
        method = self.settings.learning_method

        def work() -> None:
            self.last_round = run_round(self._keeper, roster, episodes, method)
            return_freed_memory()

        self._round = self._thread.submit(work)

    def wait(self) -> bool:
        """For the round that is running. False if there was none."""
        running, self._round = self._round, None
        return bool(running and not running.result())

    def close(self) -> None:
        self._thread.shutdown()

    def _model_for(self, owner: str, roster: Roster) -> PersonalModel:
        if not self._adapts:
            return roster.untrained
        # A resident of whom nothing is learned yet is read as the home is.
        if owner not in roster.models and not roster.is_on_earlier_network(HOME):
            owner = HOME
        model = roster.model_of(owner)
        return model.without_branches if self.settings.learning_method == "baseline" else model

    def _take(self, track: Track, model: PersonalModel, reading: Observation) -> None:
        face = track.seen.face
        assert face
        ((affect, disagreement),) = model.read(reading.seen)
        figures = affect.confidence, affect.valence, affect.arousal, disagreement
        report = Face(affect.emotion, *map(figure, figures))
        track.faces.take(Evidence("face", reading.time, affect, report), face)
        if self.is_on and model.network.source and not face.is_picture:
            age = reading.time - track.readings[0].time if track.readings else math.inf
            if (
                age > EPISODE_SECONDS
                or track.network is None
                or track.network.key != model.network.key
            ):
                self.close_episode(track)
            track.network = model.network
            track.readings.append(reading)
