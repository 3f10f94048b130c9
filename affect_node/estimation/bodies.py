"""Evidence from how bodies move."""

from affect_node.body.runtime import BodyEstimate, BodyModel
from affect_node.categories import UNCERTAIN
from affect_node.estimation.affect import Affect
from affect_node.estimation.evidence import Evidence
from affect_node.record import Body, Posture, figure

BODY_TRUST = 0.3  # a body tells less about the emotion than a face does


class BodyReadings:
    """Of one person's body."""

    def __init__(self, model: BodyModel) -> None:
        self._stream = model.stream()
        self._latest: tuple[Posture, Evidence] | None = None

    def read(self, posture: Posture, now: float) -> Evidence:
        if not self._latest or posture is not self._latest[0]:
            self._latest = posture, evidence_of(self._stream.update(posture.skeleton, now), now)
        return self._latest[1]


def evidence_of(estimate: BodyEstimate, now: float) -> Evidence:
    report = Body(
        estimate.affect,
        figure(estimate.affect_confidence),
        estimate.action,
        figure(estimate.action_confidence),
        None if estimate.arousal is None else figure(estimate.arousal),
    )
    affect = (
        None if estimate.affect == UNCERTAIN else Affect.from_probabilities(estimate.probabilities)
    )
    return Evidence(
        "body", now, affect, report, BODY_TRUST, estimate.arousal, estimate.arousal_certainty
    )
