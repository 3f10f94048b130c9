"""Someone whom the robot was told to remember, or to leave out."""

import secrets
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from affect_node.residents.distance import DIMENSIONS, distance, scales

MOST_VIEWS = 32
NO_VIEWS = np.zeros((0, DIMENSIONS), np.float32)
_NOVEL = 0.25  # a view that is nearer than this to one in the template adds nothing


@dataclass(frozen=True, eq=False)
class Resident:
    name: str
    template: np.ndarray = field(default_factory=lambda: NO_VIEWS)  # (views, 128) embeddings
    excluded: bool = False
    generated: bool = False  # the name is ours, and gives way to one from the owner
    id: str = field(default_factory=lambda: secrets.token_hex(8))  # never used again

    def with_views(self, views: np.ndarray) -> "Resident":
        """When the template is full, the older of the two most alike views gives way."""
        template = self.template
        for view in views:
            if (distance(template, view) > _NOVEL).all():
                template = np.vstack([template, view])
            if len(template) > MOST_VIEWS:
                apart = np.linalg.norm(template[:, None] - template, axis=2)
                np.fill_diagonal(apart, np.inf)
                template = np.delete(template, apart.min(axis=1).argmin(), axis=0)
        return replace(self, template=template)

    def is_new_view(self, embedding: np.ndarray) -> bool:
        return bool((distance(self.template, embedding) > _NOVEL).all())

    def distance_to(self, embedding: np.ndarray) -> float:
        """The distance to the template's nearest view, or infinity without a template."""
        if not len(self.template):
            return np.inf
        views, own = self._views
        return float((np.linalg.norm(views - embedding, axis=1) / own).min() / scales(embedding))

    @cached_property
    def _views(self) -> tuple[np.ndarray, np.ndarray]:
        """The views and their mean, which is nearer to a new view than most of them are."""
        views = np.vstack([self.template, self.template.mean(axis=0)])
        return views, scales(views)
