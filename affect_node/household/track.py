"""One person in view. All that is in memory about them is here, and ends when this does."""

from affect_node.body.runtime import BodyModel
from affect_node.estimation.bodies import BodyReadings
from affect_node.estimation.events import Announcer
from affect_node.estimation.evidence import Evidence
from affect_node.estimation.faces import FaceReadings
from affect_node.estimation.person import Estimator
from affect_node.household.consent import Standing
from affect_node.learning.memory import Observation
from affect_node.learning.network import FaceNetwork
from affect_node.residents.identity import Identity
from affect_node.scene.continuity import Continuity
from affect_node.scene.sighting import Sighting
from affect_node.state.database import HOME


class Track:
    def __init__(self, seen: Sighting, now: float) -> None:
        self.seen, self.seen_at = seen, now  # the latest sighting
        self.continuity, self.announcer = Continuity(), Announcer(seen.id)
        self.identity, self.standing = Identity(), Standing.UNRECOGNISED
        self.is_hidden = False  # something else shows where their head was
        self.claim: str | None = None  # the resident whom a request has just made of them
        self.owner = HOME  # whose model reads them, and learns from them
        self.faces, self.estimator = FaceReadings(), Estimator(seen, now)
        self.readings: list[Observation] = []  # since their last episode
        self.network: FaceNetwork | None = None  # that made those
        self.token = object()  # marks their episodes
        self._motion: tuple[str, BodyReadings] | None = None  # with the body's id

    @property
    def id(self) -> str:
        return self.seen.id

    def successor(self, now: float) -> "Track":
        """A fresh track under the same id, for when it may show another person. Events continue."""
        track = Track(self.seen, now)
        track.continuity, track.announcer = self.continuity, self.announcer
        return track

    def evidence(self, body_model: BodyModel | None, now: float) -> list[Evidence]:
        evidence = [face] if (face := self.faces.latest(now)) else []
        if body_model and (posture := self.seen.posture):
            if not self._motion or self._motion[0] != posture.id:
                self._motion = posture.id, BodyReadings(body_model)
            evidence.append(self._motion[1].read(posture, now))
        return evidence
