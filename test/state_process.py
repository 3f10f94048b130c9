"""A process that changes a state folder on request."""

import resource
from functools import partial

import numpy as np

from affect_node import AffectError, Settings
from affect_node.estimation.context import Context
from affect_node.learning.network import factory_for
from affect_node.learning.observations import Condition
from affect_node.learning.retraining import Outcome
from affect_node.residents.enrolment import enrolled
from affect_node.residents.resident import NO_VIEWS
from affect_node.state import changes, rounds
from affect_node.state.keeper import Keeper
from affect_node.state.merging import take_in
from affect_node.state.transfer import Export

NAMES = ("Annabel", "Benedict", "Caroline")
FACES = dict(zip(NAMES, np.random.default_rng(0).normal(0, 0.3, (3, 1, 128)), strict=True))


class Process:
    """What each of the two does. A branch's first weight says which round made it."""

    def restart(self, folder):
        self.folder, self.factory = folder, factory_for(Settings(), with_features=True)
        self.keeper = Keeper(folder, self.factory, writable=True)

    def see(self):
        self.keeper._refresh()
        roster, seen = self.keeper.roster, {}
        for one in roster.gallery:
            model = roster.model_of(one.id)
            mark = 0 if model.branches is None else model.branches[Condition.PROFILE].flat[0]
            seen[one.name] = one.excluded, len(model.lessons), mark
        return seen, roster.version

    def remember(self, name):
        def change(state):
            state.save_resident(enrolled(state.roster().gallery, name, FACES[name], None))

        self.keeper.change(change)

    def teach(self, name):
        def taught(model):
            return model.taught_that(
                2, model.network.observe([np.eye(48, dtype="u1")], [Context()])
            )

        self.keeper.change(lambda state: changes.update_model(state, self._named(name), taught))

    def exclude(self, name):
        self.keeper.change(lambda state: changes.exclude(state, self._named(name), NO_VIEWS), True)

    def forget(self, name):
        self.keeper.change(lambda state: changes.forget(state, self._named(name)), True)

    def roll_back(self):
        self.keeper.change(changes.roll_back, True)

    def export(self, name):
        resident = self._named(name)
        model = self.keeper.roster.models.get(resident.id)
        Export(resident, model, self.factory.files()).write(self.folder.parent / name)

    def take_in(self, name):
        export = Export.read(self.folder.parent / name)
        self.keeper.change(lambda state: take_in(state, export.resident, export.model, True), True)

    def begin_round(self):
        self.started_from = self.keeper.roster

    def end_round(self, mark):
        roster, outcomes = self.started_from, {}
        for one in (one for one in roster.gallery if not one.excluded):
            model = roster.model_of(one.id).with_branches({Condition.PROFILE: np.array(mark)})
            outcomes[one.id] = Outcome(model, (Condition.PROFILE,))
        self.keeper.change(partial(rounds.save, roster, outcomes))

    def _named(self, name):
        return self.keeper.roster.gallery.named(name)


def serve(pipe):
    process, (_, most) = Process(), resource.getrlimit(resource.RLIMIT_FSIZE)
    while request := pipe.recv():
        method, arguments, limit = request
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit or most, most))
        try:
            pipe.send((True, getattr(process, method)(*arguments)))
        except AffectError as error:
            pipe.send((False, str(error)))
