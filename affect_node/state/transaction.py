"""Reading and writing the tables, within one transaction."""

import sqlite3
from collections.abc import Callable, Mapping
from datetime import datetime, timezone

import numpy as np

from affect_node.errors import AffectError
from affect_node.learning.model import PersonalModel
from affect_node.learning.network import FaceNetwork, Factory
from affect_node.residents.resident import Resident
from affect_node.state.database import HOME
from affect_node.state.parts import PARTS, part_of
from affect_node.state.roster import MODELS_IN_USE, Roster, read_roster
from affect_node.support.arrays import Arrays, packed, packed_files

MOST_RESIDENTS = 500
_KEPT_VERSIONS, _KEPT_EVENTS = 5, 30


class Transaction:
    def __init__(self, connection: sqlite3.Connection, factory: Factory) -> None:
        self.run: Callable[..., sqlite3.Cursor] = connection.execute
        self._connection, self._factory = connection, factory

    def roster(self) -> Roster:
        """As it is now, with every other process's changes and this transaction's."""
        return read_roster(self._connection, self._factory)

    def save_resident(self, resident: Resident) -> None:
        self.run("INSERT OR IGNORE INTO owners (id) VALUES (?)", [resident.id])
        if self.run("SELECT count(*) FROM owners").fetchone()[0] > 1 + MOST_RESIDENTS:
            raise AffectError(f"there are already {MOST_RESIDENTS} residents: forget one first")
        template = packed({"template": resident.template.astype(np.float32)})
        self.run(
            "UPDATE owners SET name = ?, excluded = ?, generated = ?, template = ? WHERE id = ?",
            [resident.name, resident.excluded, resident.generated, template, resident.id],
        )
        if resident.excluded:
            self.drop_models(resident.id)

    def drop_models(self, owner: str) -> None:
        self.run("DELETE FROM models WHERE owner = ?", [owner])
        self.void_memory(owner)

    def void_memory(self, owner: str | None = None) -> None:
        """Make every node drop its readings of this owner, or of all, and rounds on them."""
        self.run(
            "UPDATE owners SET generation = hex(randomblob(8)) WHERE id = coalesce(?, id)", [owner]
        )

    def drop_what_is_shared(self) -> None:
        """The home's model, and a camera's trunk, were learned from whoever was in view.

        A network without a source is a whole retrained model from before there were residents,
        and stays while it is in use.
        """
        self.run(
            f"""DELETE FROM models WHERE owner = ? AND NOT (id IN ({MODELS_IN_USE})
            AND network IN (SELECT key FROM networks WHERE source IS NULL))""",
            [HOME],
        )
        self.run(
            """UPDATE models SET revision = hex(randomblob(8)),
            network = (SELECT plain FROM networks WHERE key = network)
            WHERE network IN (SELECT key FROM networks WHERE plain NOT NULL)"""
        )
        self.void_memory(HOME)

    def save_model(
        self, owner: str, model: PersonalModel, before: PersonalModel | None, version: int = 0
    ) -> None:
        """Write what differs from `before`. Without one, the model is a new one from `version`."""
        (row,) = self.run("SELECT max(id) FROM models WHERE owner = ?", [owner]).fetchone()
        if not (row and before):
            self.keep_network(model.network)
            row = self.run(
                "INSERT INTO models (owner, since, network) VALUES (?, ?, ?)",
                [owner, 0 if before else version, model.network.key],
            ).lastrowid
        self.run("UPDATE models SET revision = hex(randomblob(8)) WHERE id = ?", [row])
        for part in PARTS:
            if (
                part == "baseline"
                or not before
                or getattr(model, part) is not getattr(before, part)
            ):
                key = row, part, version if part == "branches" else 0
                self.run("DELETE FROM parts WHERE model = ? AND part = ? AND version = ?", key)
                if content := part_of(model, part):
                    self.run("INSERT INTO parts VALUES (?, ?, ?, ?)", [*key, content])

    def keep_network(
        self,
        network: FaceNetwork,
        files: Mapping[str, bytes] | None = None,
        plain: str | None = None,
    ) -> None:
        """Without `files`, it is the factory's, or already kept."""
        if not self.run("SELECT 1 FROM networks WHERE key = ?", [network.key]).fetchone():
            content = packed_files(files or self.files_of(network))
            source = network.source and network.source.to_bytes()
            self.run(
                "INSERT INTO networks VALUES (?, ?, ?, ?)", [network.key, plain, source, content]
            )

    def files_of(self, network: FaceNetwork) -> dict[str, bytes]:
        if network.key == self._factory.key:
            return self._factory.files()
        (files,) = self.run("SELECT files FROM networks WHERE key = ?", [network.key]).fetchone()
        return Arrays.unpack(files).files()

    def drop_unused_networks(self) -> None:
        used = "SELECT network FROM models"
        self.run(
            f"""DELETE FROM networks WHERE key NOT IN ({used})
            AND key NOT IN (SELECT plain FROM networks WHERE plain NOT NULL AND key IN ({used}))"""
        )

    def new_version(self) -> int:
        """Add a version with an unused number, and drop those too old to roll back to."""
        (number,) = self.run("SELECT next_version FROM household").fetchone()
        self.run("UPDATE household SET next_version = next_version + 1")
        self.run("INSERT INTO versions VALUES (?, ?)", [number, _now()])
        newest = self.run("SELECT number FROM versions ORDER BY 1 DESC LIMIT ?", [_KEPT_VERSIONS])
        oldest = newest.fetchall()[-1]
        self.run(
            """DELETE FROM models AS old WHERE EXISTS (SELECT 1 FROM models
            WHERE owner = old.owner AND id > old.id AND since <= ?)""",
            oldest,
        )
        self.run(
            """DELETE FROM parts AS old WHERE EXISTS (SELECT 1 FROM parts
            WHERE model = old.model AND part = old.part
            AND version > old.version AND version <= ?)""",
            oldest,
        )
        self.run(
            """DELETE FROM versions WHERE number > 0 AND number < ?
            AND number NOT IN (SELECT version FROM parts UNION SELECT since FROM models)""",
            oldest,
        )
        return number

    def history(self) -> tuple[list[tuple], list[tuple]]:
        """The versions and the log."""
        log = self.run("SELECT time, verdict, reason, version FROM log ORDER BY id")
        return self.run("SELECT * FROM versions ORDER BY number").fetchall(), log.fetchall()

    def log(self, verdict: str, reason: str) -> None:
        """Add a line to the log. It must hold no names, as it outlasts a forgotten person."""
        row = self.run(
            "INSERT INTO log VALUES (NULL, ?, ?, ?, (SELECT max(number) FROM versions))",
            [_now(), verdict, reason],
        ).lastrowid
        self.run("DELETE FROM log WHERE id <= ? - ?", [row, _KEPT_EVENTS])


def _now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")
