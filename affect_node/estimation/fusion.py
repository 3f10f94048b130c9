"""Late fusion: one opinion from the evidence of every modality."""

from collections.abc import Sequence
from dataclasses import replace

from affect_node.estimation.affect import NO_OPINION, Affect
from affect_node.estimation.evidence import Evidence


def fuse(evidence: Sequence[Evidence]) -> Affect | None:
    """Arousal that was read on its own is averaged in by certainty, and changes nothing else."""
    fused = _fuse_categories(evidence)
    readings = [(one.arousal, one.arousal_certainty) for one in evidence if one.arousal is not None]
    if not any(certainty for _, certainty in readings):
        return fused
    fused = fused or NO_OPINION
    readings.append((fused.arousal, fused.certainty))
    total = sum(certainty for _, certainty in readings)
    return replace(fused, arousal=sum(value * certainty for value, certainty in readings) / total)


def _fuse_categories(evidence: Sequence[Evidence]) -> Affect | None:
    """A mean, weighted by certainty. Each modality gets less say as more trusted ones get clearer.

    A face of 70% or more is never overruled, and one that says nothing leaves it to the others.
    """
    fused = None
    for one in sorted(evidence, key=lambda one: -one.trust):
        if not (fused and one.affect):
            fused = fused or one.affect
        elif weight := one.trust * one.affect.certainty * (1 - fused.certainty):
            fused = fused.towards(one.affect, weight / (fused.certainty + weight))
    return fused
