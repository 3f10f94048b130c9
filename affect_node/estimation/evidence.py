"""What each modality hands to fusion."""

from dataclasses import dataclass

from affect_node.estimation.affect import Affect
from affect_node.record import Body, Face


@dataclass(frozen=True)
class Evidence:
    modality: str  # also the name of its field in the record
    time: float  # when it was observed, on the stream's clock
    affect: Affect | None  # None where the modality abstains
    report: Face | Body
    trust: float = 1.0  # how far this modality counts beside a face
    arousal: float | None = None  # read apart from any category
    arousal_certainty: float = 0.0
