"""One round of self-retraining for everyone who was seen, saved in one transaction."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from affect_node.errors import AffectError
from affect_node.learning.memory import Episode
from affect_node.learning.retraining import METHODS, Outcome
from affect_node.state.keeper import Keeper
from affect_node.state.roster import Roster
from affect_node.state.transaction import Transaction

_COPIES = 800  # degraded ones, for all owners together: under a second
_ROUNDS_BETWEEN_USUAL = 72  # a resident's usual readings are large, and change slowly
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Verdict:
    verdict: str  # accepted, refused or failed
    reason: str


def run_round(
    keeper: Keeper, roster: Roster, episodes: Mapping[str, Sequence[Episode]], method: str
) -> Verdict:
    try:
        outcomes = {}
        for owner, own in episodes.items():
            model = roster.model_of(owner)
            usable = [one for episode in own if (one := episode.read_by(model.network))]
            if usable and model.network.source:
                outcomes[owner] = METHODS[method](model, usable, _COPIES // len(episodes))
        return keeper.submit(partial(keeper.change, partial(save, roster, outcomes))).result()
    except Exception as error:  # one round must not end weeks of service
        if not isinstance(error, AffectError):
            _log.exception("a round failed")
        return Verdict("failed", str(error))


def save(before: Roster, outcomes: Mapping[str, Outcome], state: Transaction) -> Verdict:
    """Save each new model, unless its owner's model has changed since the round started."""
    now = state.roster()
    outcomes = {owner: one for owner, one in outcomes.items() if now.agrees_on(owner, before)}
    retrained = [one for one in outcomes.values() if one.retrained]
    version = state.new_version() if retrained else 0
    for owner, outcome in outcomes.items():
        old, new = before.model_of(owner), outcome.model
        has_grown = len(new.usual or ()) > len(old.usual or ())
        # The home keeps none, since nothing may be stored that could identify a stranger.
        if owner not in now.gallery.by_id or not (
            has_grown or now.rounds % _ROUNDS_BETWEEN_USUAL == 0
        ):
            new = replace(new, usual=old.usual)
        if owner in now.gallery.by_id or new.baseline.seconds or outcome.retrained:
            state.save_model(owner, new, old, version)
    if retrained:
        views = sorted({condition.name.lower() for one in retrained for condition in one.retrained})
        reason = f"branches were retrained for {len(retrained)} of {len(outcomes)} owners"
        verdict = Verdict("accepted", f"{reason}, in these views: {', '.join(views)}")
    else:
        objections = dict.fromkeys(one.objection for one in outcomes.values())
        verdict = Verdict("refused", "; ".join(objections) or "what it started from has changed")
    state.run("UPDATE household SET rounds = rounds + 1")
    state.log(verdict.verdict, verdict.reason)
    return verdict
