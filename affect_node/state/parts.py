"""A personal model as a few strings of bytes, so that a round or a lesson rewrites little."""

from collections.abc import Mapping

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.learning.baseline import Baseline
from affect_node.learning.lessons import MOST_READINGS, Lesson
from affect_node.learning.model import BRANCH_INPUTS, PersonalModel
from affect_node.learning.network import FaceNetwork
from affect_node.learning.observations import Condition, Observations
from affect_node.support.arrays import Arrays, packed

PARTS = ("baseline", "usual", "lessons", "branches")
_UNKNOWN = -1


def part_of(model: PersonalModel, part: str) -> bytes | None:
    """None if the model has no such part."""
    if part == "baseline":
        moments = model.baseline.moments.astype(np.float32)
        return packed({"baseline": moments, "seconds": np.array([model.seconds_seen])})
    if part == "usual" and model.usual:
        return packed(model.usual.arrays())
    if part == "branches" and model.branches is not None:
        return packed({"branches": model.branches.astype(np.float16)})
    if part == "lessons" and (lessons := model.lessons):
        scores = [_UNKNOWN if one.read_before is None else one.read_before for one in lessons]
        columns = {
            "categories": np.array([one.category for one in lessons]),
            "lengths": np.array([len(one.seen) for one in lessons]),
            "read_before": np.array(scores, float),
        }
        return packed(Observations.joined([one.seen for one in lessons]).arrays() | columns)
    return None


def model_from(network: FaceNetwork, parts: Mapping[str, bytes]) -> PersonalModel:
    """Raises ValueError for a part that is not as it was written."""
    stored = {name: Arrays.unpack(parts[name]) for name in PARTS if name in parts}
    count = network.model.config.branches
    shape = len(Condition), BRANCH_INPUTS, count, len(CATEGORIES)
    baseline, usual, lessons, branches = map(stored.get, PARTS)
    return PersonalModel(
        network,
        Baseline.of(baseline) if baseline else Baseline(),
        branches.floats("branches", *shape) if branches else None,
        _lessons(lessons, count) if lessons else (),
        Observations.of(usual, count, MOST_READINGS) if usual else None,
        baseline.floats("seconds", 1).item() if baseline else 0.0,
    )


def _lessons(stored: Arrays, branches: int) -> tuple[Lesson, ...]:
    seen, scores = (
        Observations.of(stored, branches, MOST_READINGS),
        stored.floats("read_before", None),
    )
    lengths = stored.indices("lengths", len(scores))
    if lengths.sum() != len(seen) or not lengths.all():
        raise ValueError("the lessons' lengths are not as they were written")
    categories = stored.indices("categories", len(scores), below=len(CATEGORIES)).tolist()
    return tuple(
        Lesson(category, seen[end - length : end], None if score == _UNKNOWN else score)
        for category, length, end, score in zip(
            categories, lengths, lengths.cumsum(), scores.tolist(), strict=True
        )
    )
