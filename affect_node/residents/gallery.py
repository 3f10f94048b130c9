"""All residents at one moment, to be found by id, by name or by face."""

import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from affect_node.errors import AffectError
from affect_node.residents.distance import ALIKE, SURE
from affect_node.residents.names import folded
from affect_node.residents.resident import Resident

_MARGIN = 0.12  # over the runner-up
_MOST_LISTED = 12


class Gallery:
    def __init__(self, residents: Iterable[Resident] = ()) -> None:
        self._by_name = {folded(one.name): one for one in residents}
        self.by_id = {one.id: one for one in self}
        self.opt_outs = [one for one in self if one.excluded]
        self.has_templates = any(len(one.template) for one in self)
        self._opt_outs_behind: dict[str, Resident | None] = {}

    def __iter__(self) -> Iterator[Resident]:
        """In name order."""
        return (self._by_name[name] for name in sorted(self._by_name))

    def __len__(self) -> int:
        return len(self._by_name)

    def get(self, name: str) -> Resident | None:
        return self._by_name.get(folded(name))

    def named(self, name: str) -> Resident:
        if not (resident := self.get(name)):
            names = [one.name for one in itertools.islice(self, _MOST_LISTED)]
            known = f"there are {', '.join(names)}" if names else "nobody is remembered"
            raise AffectError(f"no resident is named {name!r}: {known}")
        return resident

    def unused_name(self, stem: str = "resident-") -> str:
        names = (f"{stem}{number}" for number in itertools.count(1))
        return next(name for name in names if not self.get(name))

    def nearest(self, embedding: np.ndarray, within: float) -> Resident | None:
        distance, resident = self._ranked(embedding)[0]
        return resident if distance <= within else None

    def match(self, embedding: np.ndarray) -> Resident | None:
        """The resident whom the face is near, if it is clearly further from every other."""
        (best, resident), (second, rival), *_ = self._ranked(embedding)
        if second - best >= _MARGIN:
            return resident if best <= SURE else None
        return next((one for one in (resident, rival) if best <= SURE and _is_out(one)), None)

    def from_opt_outs(self, embedding: np.ndarray) -> float:
        """The distance to the nearest opt-out. 0 if one has no template, as anyone may be them."""
        distances = [one.distance_to(embedding) for one in self.opt_outs]
        return 0 if math.inf in distances else min(distances, default=math.inf)

    def opt_out_behind(self, resident: Resident) -> Resident | None:
        """A resident's own opt-out, or one that may be the same person. It wins over a name."""
        if resident.excluded or not len(resident.template):
            return resident if resident.excluded else None
        if resident.id not in self._opt_outs_behind:
            self._opt_outs_behind[resident.id] = self.opt_out_like(resident.template.mean(axis=0))
        return self._opt_outs_behind[resident.id]

    def opt_out_like(self, face: np.ndarray) -> Resident | None:
        """An opt-out who may have this face. One who was excluded unnamed matches more loosely."""
        alike = (
            one
            for one in self.opt_outs
            if one.distance_to(face) <= (ALIKE if one.generated else SURE)
        )
        return next(alike, None)

    def _ranked(self, embedding: np.ndarray) -> list[tuple[float, Resident | None]]:
        near = [(one.distance_to(embedding), one) for one in self.by_id.values()]
        return [*sorted(near, key=lambda pair: pair[0]), (math.inf, None), (math.inf, None)]


def _is_out(resident: Resident | None) -> bool:
    return bool(resident and resident.excluded)
