"""Candidates that recently proved to be no face, such as a lamp, and are not examined again."""

from collections import deque

from affect_node.vision.detector import Detection, alike_in_size, same_face

_REMEMBERED, _SECONDS, _CERTAIN_SECONDS = 64, 3.0, 0.5
_LIKELIER = 0.1  # a candidate whose score has grown by this much is a new one
_LIKELY = 0.5  # and one with this score is always examined


class FalseLeads:
    def __init__(self) -> None:
        self._candidates: deque[tuple[Detection, float, bool]] = deque(maxlen=_REMEMBERED)

    def add(self, candidate: Detection, now: float, for_certain: bool = False) -> None:
        """`for_certain` means that it was a face, but too small or already known."""
        self._candidates.append((candidate, now, for_certain))

    def repeats(self, candidate: Detection, now: float) -> bool:
        def is_no_likelier(earlier: Detection) -> bool:
            return candidate.score < min(_LIKELY, earlier.score + _LIKELIER)

        return any(
            same_face(candidate.face, earlier.face)
            and alike_in_size(candidate.face, earlier.face)
            and (is_no_likelier(earlier) or (for_certain and now - time < _CERTAIN_SECONDS))
            for earlier, time, for_certain in self._candidates
            if now - time < _SECONDS
        )
