"""A household's state of learning, in the words of `~/learning` and `affect residents list`."""

import shlex
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from affect_node.categories import CATEGORIES
from affect_node.household import Household
from affect_node.learning.observations import Condition
from affect_node.residents.resident import Resident
from affect_node.state.roster import Roster


def status_of(household: Household) -> dict[str, Any]:
    roster, learner = household.roster, household.learner
    held = Counter(one.category for one in learner.memory.episodes)
    return {
        "state": learner.state,
        "rounds": roster.rounds,
        "model_version": roster.version,
        "memory": {name: held[index] for index, name in enumerate(CATEGORIES)},
        "last_round": asdict(learner.last_round) if learner.last_round else None,
        "residents": {one.name: report_on(one, roster) for one in roster.gallery},
    }


def report_on(resident: Resident, roster: Roster) -> dict[str, Any]:
    report = {"excluded": resident.excluded, "views": len(resident.template)}
    if resident.excluded:
        return report
    model, opt_out = roster.model_of(resident.id), roster.gallery.opt_out_behind(resident)
    scores = [one.read_before for one in model.lessons if one.read_before is not None]
    learned = (
        () if model.branches is None else [one for one in Condition if model.branches[one].any()]
    )
    return report | {
        "withheld_as": opt_out.name if opt_out else None,
        "seconds_seen": round(model.seconds_seen),
        "lessons": dict(Counter(CATEGORIES[one.category] for one in model.lessons)),
        "on_lessons": {"before": round(float(np.mean(scores)), 3)} if scores else None,
        "branches": [one.name.lower() for one in learned],
        "earlier_model": roster.is_on_earlier_network(resident.id),
    }


def problem_of(household: Household) -> str:
    """A warning or advice for whoever looks after the robot, if there is any."""
    keeper, last = household.keeper, household.learner.last_round
    problems = (
        keeper.failure,
        keeper.unsaved
        and f"an opt-out or a forgetting is in force, but not saved in {keeper.folder}",
        last and last.verdict == "failed" and last.reason,
        household.learner.is_on
        and not household.roster.untrained.network.source
        and f"{household.factory.folder} has no reference.safetensors, so nothing is learned",
        upgrade_advice(household.roster, keeper.folder),
    )
    return "; ".join(problem for problem in problems if isinstance(problem, str) and problem)


def upgrade_advice(roster: Roster, folder: Path) -> str:
    if not any(
        roster.is_on_earlier_network(key) and not one.lessons for key, one in roster.models.items()
    ):
        return ""
    return (
        "what was learned on an earlier face model still answers. To learn on the present "
        f"one, run: affect state upgrade --state {shlex.quote(str(folder))}"
    )
