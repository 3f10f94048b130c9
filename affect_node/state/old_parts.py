"""Converts a person's data from format 2, for old folders and old exports."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.estimation.calibration import shipped_calibration
from affect_node.estimation.context import Context
from affect_node.learning.baseline import Baseline
from affect_node.learning.lessons import MOST_READINGS, Lesson
from affect_node.learning.model import BRANCH_INPUTS, PersonalModel
from affect_node.learning.network import FaceNetwork, key_of
from affect_node.learning.observations import COMPONENTS, Condition, Observations
from affect_node.learning.source import Source
from affect_node.support.arrays import Arrays

# Format 2 knew the first four conditions, and no more of a reading's context than that.
_CONTEXTS = np.array(
    [
        Context(camera=1),
        Context(camera=1, speech=1, lips=0.08),
        Context(camera=1, turned=0.7),
        Context(camera=1, profile=1),
    ]
)
_INPUTS, _CONSTANT = 49, 0.3  # of its branches, in a block for all conditions and one for each
_PROFILE_TRUST, _PROFILE_VIEWS = 0.5, 40


def network_of(files: Mapping[str, bytes]) -> FaceNetwork:
    source = Source.of(Arrays(files["source.safetensors"]))
    return FaceNetwork.from_files(key_of(files), files, source)


def network_under(parts: Mapping[str, bytes]) -> str:
    """The name of the kept network that a profile was learned on."""
    for name in sorted(parts, key=lambda name: name != "lessons.safetensors"):
        with suppress(ValueError):
            return "network-" + bytes(Arrays(parts[name]).indices("network", 8, 256).tolist()).hex()
    raise ValueError("no part can be read")


def shared_from(network: FaceNetwork, content: bytes) -> PersonalModel:
    stored = Arrays(content)
    return PersonalModel(network, _baseline(stored), _branches(stored, network, profile_views=0))


def profile_from(network: FaceNetwork, parts: Mapping[str, bytes]) -> dict[int, PersonalModel]:
    """By version. The first, under -1, has no branches."""
    model = PersonalModel(network)
    if content := parts.get("usual.safetensors"):
        stored = Arrays(content)
        seconds = stored.floats("seconds", 1).item()
        model = replace(model, baseline=_baseline(stored), seconds_seen=seconds)
    if content := parts.get("lessons.safetensors"):
        model = replace(model, lessons=_lessons(Arrays(content), network.model.config.branches))
    history = {-1: model}
    for stored in (Arrays(one) for name, one in parts.items() if one and "branches-" in name):
        version, profile_views = stored.indices("counts", 2).tolist()
        history[version] = replace(model, branches=_branches(stored, network, profile_views))
    return history


def _baseline(stored: Arrays) -> Baseline:
    """Convert a baseline from raw logits to calibrated ones."""
    seconds, sums, squares = stored.floats("baseline", 4, 3, len(CATEGORIES)).swapaxes(0, 1)
    bias = shipped_calibration().bias(_CONTEXTS)
    shift = bias - bias[:, :1]
    moments = seconds, sums + shift * seconds, squares + 2 * shift * sums + shift**2 * seconds
    return Baseline(np.pad(np.stack(moments, axis=1), ((0, len(Condition) - 4), (0, 0), (0, 0))))


def _branches(stored: Arrays, network: FaceNetwork, profile_views: int) -> np.ndarray:
    shape = network.model.config.branches, len(CATEGORIES)
    blocks = stored.floats("branches", 4 * _INPUTS, *shape).reshape(4, _INPUTS, *shape)
    blocks[:, 0] *= _CONSTANT
    branches = np.zeros((len(Condition), BRANCH_INPUTS, *shape))
    branches[:, :_INPUTS] = blocks[0]
    branches[1:4, :_INPUTS] += blocks[1:]
    # A profile's own logits no longer count, so the branches take them over, as far as trusted.
    assert network.source
    branches[Condition.PROFILE] += network.source.logit_map
    branches[Condition.PROFILE] *= _PROFILE_TRUST * min(1, profile_views / _PROFILE_VIEWS)
    return branches


def _lessons(stored: Arrays, branches: int) -> tuple[Lesson, ...]:
    logits = stored.floats("logits", None, branches, len(CATEGORIES))
    if (count := len(logits)) > MOST_READINGS:
        raise ValueError("there are more readings than were ever written")
    seen = Observations(
        _CONTEXTS[stored.indices("contexts", count, below=len(_CONTEXTS))],
        logits,
        stored.floats("components", count, COMPONENTS),
        stored.floats("ratings", count, 2),
        stored.floats("readable", count),
    )
    categories = stored.indices("categories", count, below=len(CATEGORIES))
    numbers = stored.indices("numbers", count)
    rows = (numbers == number for number in np.unique(numbers))
    return tuple(Lesson(int(categories[own][0]), seen[own]) for own in rows)
