"""Speech is not an expression: an open mouth makes the ensemble see surprise."""

import math

from affect_node.categories import CATEGORIES
from affect_node.estimation.affect import Affect
from affect_node.vision.cues import Cues

_LOGITS, _LOGITS_A_LIP_GAP = 1.0, 16.0  # that surprise gives up to neutral
_NEUTRAL, _SURPRISE = CATEGORIES.index("neutral"), CATEGORIES.index("surprise")


def without_speech(affect: Affect, cues: Cues | None) -> Affect:
    if not (cues and cues.may_speak):
        return affect
    chances = affect.probabilities.copy()
    seen = chances[_SURPRISE]
    kept = seen * math.exp(-_LOGITS - _LOGITS_A_LIP_GAP * cues.lip_gap)
    chances[_SURPRISE] = kept / (kept + 1 - seen + 1e-9)
    chances[_NEUTRAL] += seen - chances[_SURPRISE]
    return affect.revised(chances)
