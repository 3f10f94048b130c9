"""A household on a state folder, with frames to show it."""

from affect_node import Perceiver, Settings
from affect_node.household import Household, requests
from affect_node.household.status import status_of


class Home:
    def __init__(self, folder, parameters=None, live=False):
        settings = Settings.from_mapping({"body.source": "none"} | (parameters or {}))
        self.household = Household(settings, folder, learn=True, live=live)
        self.perceiver, self.now = Perceiver(settings, self.household, seed=0), 0.0
        self.close, self.events = self.household.close, []

    def results(self, frames, after=0.0, reports=None):
        """At ten frames a second."""
        self.now += after
        results = []
        for frame in frames:
            self.now += 0.1
            results.append(self.perceiver.process(frame, self.now, reports=reports))
            self.last = results[-1]
            self.events += self.last.events
        return results

    def show(self, frames, **options):
        """Each frame's names, from left to right."""
        people = (
            sorted(one.people, key=lambda one: one.box) for one in self.results(frames, **options)
        )
        return [[one.name for one in frame] for frame in people]

    def names(self, frames, **options):
        return {name for frame in self.show(frames, **options) for name in frame}

    def person(self, frames, **options):
        """As they are published at the end."""
        return self.results(frames, **options)[-1].person_in_focus

    def ask(self, request, *arguments):
        return getattr(requests, request)(self.household, *arguments).result()

    def round(self):
        self.ask("retrain")
        self.household.learner.wait()
        return self.household.learner.last_round

    @property
    def status(self):
        self.household.catch_up()
        return status_of(self.household)
