"""Kill a process at random moments while it saves lessons and branches, and start again."""

import multiprocessing
import random
import time
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from affect_node import Settings
from affect_node.estimation.context import Context
from affect_node.learning.network import factory_for
from affect_node.learning.observations import Condition
from affect_node.learning.retraining import Outcome
from affect_node.residents.resident import Resident
from affect_node.state import changes, rounds
from affect_node.state.keeper import Keeper

FACE = np.random.default_rng(0).integers(256, size=(48, 48), dtype=np.uint8)
ANNA = Resident("anna", id="anna")


def opened(state: Path) -> Keeper:
    return Keeper(state, factory_for(Settings(), with_features=True), writable=True)


def save_for_ever(state: Path, announced) -> None:
    """Branches come without their training, so that most kills land in a write. Each of their
    weights is the number of its version."""
    keeper = opened(state)
    keeper.change(lambda state: state.save_resident(ANNA))
    seen = keeper.roster.untrained.network.observe([FACE], [Context()])
    teach = partial(changes.update_model, resident=ANNA, change=lambda it: it.taught_that(7, seen))
    while True:
        keeper.change(teach)
        roster = keeper.roster
        model = roster.model_of(ANNA.id).with_branches(
            {Condition.POOR: np.array(roster.version + 1)}
        )
        keeper.change(partial(rounds.save, roster, {ANNA.id: Outcome(model, (Condition.POOR,))}))
        announced[:] = keeper.roster.version, len(model.lessons)


def kill_and_restart(state: Path, delay: float) -> str:
    """`kept`, if the next start has all that was announced, and branches that fit its version."""
    context = multiprocessing.get_context("spawn")
    announced = context.RawArray("i", 2)
    victim = context.Process(target=save_for_ever, args=(state, announced))
    victim.start()
    while not announced[0] and victim.is_alive():
        time.sleep(0.002)
    time.sleep(delay)
    assert victim.is_alive()
    victim.kill()
    victim.join()
    roster = opened(state).roster
    model = roster.model_of(ANNA.id)
    is_whole = (model.branches[Condition.POOR] == roster.version).all()
    has_all = all(np.greater_equal((roster.version, len(model.lessons)), announced[:]))
    return "kept" if is_whole and has_all else "lost"


def main(kills: int = 100) -> None:
    delays, outcomes = random.Random(0), Counter()
    for _ in range(kills):
        with TemporaryDirectory() as state:
            outcomes[kill_and_restart(Path(state), delays.uniform(0, 0.3))] += 1
    print(outcomes)


if __name__ == "__main__":
    typer.run(main)
