"""What an owner may ask of a state folder's versions: to go back, to move on, to lose a person."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from affect_node.errors import AffectError
from affect_node.learning.backbone import Backbones
from affect_node.learning.profiles import Profiles
from affect_node.learning.store import FACTORY, Contents, Store


@dataclass
class Upkeep:
    store: Store
    backbones: Backbones
    profiles: Profiles

    def roll_back(self) -> None:
        """The undone weights are deleted, so that no accident can bring them back."""
        if (current := self.store.last_good()) == FACTORY:
            raise AffectError("the factory model is in use, and there is none before it")
        previous = self.store.before(current)
        self.profiles.undo_after(previous)
        later = {number for number, one in self.store.versions().items() if not one.is_whole_model}
        self.store.remove(current, *(number for number in later if number > previous))
        self.store.record(previous, "rolled_back", f"on request, from version {current}")

    def drop_shared(self) -> None:
        """Shared branches and a camera's trunk were learned from whoever was in view."""
        current, versions = self.store.last_good(), self.store.versions()
        tainted = [
            number
            for number, version in versions.items()
            if version.contents.shared or version.contents.camera
        ]
        if not (current in versions and versions[current].is_whole_model):
            tainted += [number for number, version in versions.items() if version.is_whole_model]
        if current in tainted:
            number = self.store.add_version(current, Contents())
            self.store.record(number, "forgot", "what was learned of everyone went with a person")
        self.store.remove(*tainted)

    def advice(self) -> str:
        """If `upgrade` would change anything, a line that says so."""
        if not (self._strangers_lag() or self._lagging(with_lessons=False)):
            return ""
        return (
            "what was learned on an earlier face model still answers. To learn on the present "
            "one, stop the node and run: affect state upgrade --state "
            f"{shlex.quote(str(self.store.folder))}"
        )

    def upgrade(self, also: Sequence[str] = ()) -> list[str]:
        """Move all that can be learned again to the factory model, and the residents in `also`.

        Returns the residents who stay on an earlier model for the sake of their lessons.
        """
        if self._strangers_lag():
            number = self.store.add_version(self.store.last_good(), Contents())
            self.store.record(number, "upgraded", "on request, to the present factory model")
        staying = [name for name in self._lagging(with_lessons=True) if name not in also]
        for name in {*self._lagging(with_lessons=False), *self._lagging(True)} - set(staying):
            self.profiles.start_afresh(name)
        needed = {self.profiles[name].network for name in self.profiles.names()}
        needed |= {version.contents.network for version in self.store.versions().values()}
        self.store.shelf.keep_only("network", needed)
        return staying

    def _strangers_lag(self) -> bool:
        version = self.store.versions().get(self.store.last_good())
        present = ("", self.backbones.factory_key)
        return bool(version and (version.is_whole_model or version.contents.network not in present))

    def _lagging(self, with_lessons: bool) -> list[str]:
        return [
            name
            for name in self.profiles.names()
            if self.profiles[name].network != self.backbones.factory_key
            and bool(self.profiles[name].lessons) == with_lessons
        ]
