"""All that the database says at one moment. It never changes, so any thread may read it."""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from affect_node.learning.model import PersonalModel
from affect_node.learning.network import FaceNetwork, Factory
from affect_node.learning.source import Source
from affect_node.residents.distance import DIMENSIONS
from affect_node.residents.gallery import Gallery
from affect_node.residents.resident import Resident
from affect_node.state.database import HOME
from affect_node.state.parts import model_from
from affect_node.support.arrays import Arrays

MODELS_IN_USE = "SELECT max(id) FROM models GROUP BY owner"

# What the last roster of this process held, by factory and revision or key. A lesson takes time
# to fit, and `affect analyze` opens the state again for each file.
_held: dict[tuple[Factory, str], PersonalModel] = {}


@dataclass(frozen=True, eq=False)
class Roster:
    revision: str
    gallery: Gallery
    generations: Mapping[str, str]  # of every owner
    models: Mapping[str, PersonalModel]  # of those owners of whom anything was learned
    revisions: Mapping[str, str]  # of those models
    untrained: PersonalModel
    version: int
    rounds: int

    def model_of(self, owner: str) -> PersonalModel:
        return self.models.get(owner, self.untrained)

    def agrees_on(self, owner: str, other: "Roster") -> bool:
        """Whether an owner's data is the same in both rosters."""
        same_model = self.revisions.get(owner) == other.revisions.get(owner)
        return same_model and self.generations.get(owner) == other.generations[owner]

    def is_on_earlier_network(self, owner: str) -> bool:
        return self.model_of(owner).network.key != self.untrained.network.key


def read_roster(
    connection: sqlite3.Connection, factory: Factory, earlier: Roster | None = None
) -> Roster:
    global _held
    revision, rounds = connection.execute("SELECT revision, rounds FROM household").fetchone()
    if earlier and earlier.revision == revision:
        return earlier
    generations = dict(connection.execute("SELECT id, generation FROM owners"))
    columns = "id, name, template, excluded, generated"
    rows = connection.execute(f"SELECT {columns} FROM owners WHERE id != ?", [HOME])
    gallery = Gallery(
        Resident(name, _template(template), bool(excluded), bool(generated), own)
        for own, name, template, excluded, generated in rows
    )
    networks = {one.network.key: one.network for (by, _), one in _held.items() if by is factory}

    def network(key: str) -> FaceNetwork:
        if key not in networks:
            networks[key] = _network(connection, key, factory)
        return networks[key]

    models, revisions = {}, {}
    query = f"SELECT id, owner, network, revision FROM models WHERE id IN ({MODELS_IN_USE})"
    for row, owner, key, own_revision in connection.execute(query):
        query = "SELECT part, content FROM parts WHERE model = ? ORDER BY version"
        model = _held.get((factory, own_revision))
        model = model or model_from(network(key), dict(connection.execute(query, [row])))
        models[owner], revisions[owner] = model, own_revision
    untrained = PersonalModel(network(factory.key))
    _held = {(factory, revisions[owner]): model for owner, model in models.items()}
    version = connection.execute("SELECT max(number) FROM versions").fetchone()[0]
    return Roster(revision, gallery, generations, models, revisions, untrained, version, rounds)


def _template(content: bytes) -> np.ndarray:
    return Arrays.unpack(content).floats("template", None, DIMENSIONS).astype(np.float32)


def _network(connection: sqlite3.Connection, key: str, factory: Factory) -> FaceNetwork:
    row = connection.execute("SELECT source FROM networks WHERE key = ?", [key]).fetchone()
    source = Source.of(Arrays.unpack(row[0])) if row and row[0] else None
    if key == factory.key:
        return FaceNetwork(key, factory.model, source or factory.source)
    if not row:
        raise ValueError("a network is missing")
    (files,) = connection.execute("SELECT files FROM networks WHERE key = ?", [key]).fetchone()
    return FaceNetwork.from_files(key, Arrays.unpack(files).files(), source, factory.model.threads)
