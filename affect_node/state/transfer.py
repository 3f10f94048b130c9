"""A resident in one file, to take to another robot. Such a file may come from anywhere."""

import base64
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, Field

from affect_node.errors import AffectError
from affect_node.estimation.context import Context
from affect_node.learning.model import PersonalModel
from affect_node.learning.network import FaceNetwork, key_of
from affect_node.learning.source import Source
from affect_node.residents.distance import DIMENSIONS
from affect_node.residents.names import checked_name
from affect_node.residents.resident import MOST_VIEWS, Resident
from affect_node.state import old_parts
from affect_node.state.parts import PARTS, model_from, part_of
from affect_node.support.arrays import Arrays, packed_files
from affect_node.support.files import replacing

LARGEST_FILE = 150_000_000  # the largest network that `affect train face` makes, in base 64
_MOST_VALUES = 2 * MOST_VIEWS * DIMENSIONS  # a parsed value takes far more memory than its text

_Embedding = Annotated[
    list[Annotated[float, Field(ge=-2, le=2)]], Field(min_length=DIMENSIONS, max_length=DIMENSIONS)
]


class Card(BaseModel):
    """The part of an export that identifies the resident."""

    format: Literal[1] = 1
    name: Annotated[str, Field(max_length=1000), AfterValidator(checked_name)]
    generated: bool = False
    views: list[_Embedding] = Field(max_length=MOST_VIEWS)

    def resident(self, excluded: bool) -> Resident:
        template = np.array(self.views, np.float32).reshape(-1, DIMENSIONS)
        return Resident(self.name, template, excluded, self.generated)


class _File(BaseModel, extra="forbid"):
    kind: Literal["affect_node resident"]
    card: Card
    excluded: bool
    profile: dict[str, str]  # in base 64
    sha256: str | None = None  # of all the rest; the first format had none

    def checksum(self) -> str:
        return hashlib.sha256(self.model_dump_json(exclude={"sha256"}).encode()).hexdigest()


@dataclass(frozen=True)
class Export:
    resident: Resident
    model: PersonalModel | None
    network_files: Mapping[str, bytes]  # so that the model works under any factory model

    def write(self, path: Path) -> None:
        resident, parts = self.resident, {}
        if (model := self.model) and model.network.source:
            parts = {name: content for name in PARTS if (content := part_of(model, name))}
            parts["source"] = model.network.source.to_bytes()
            parts["network"] = packed_files(self.network_files)
        views = resident.template.astype(float).round(4).tolist()
        file = _File(
            kind="affect_node resident",
            card=Card(name=resident.name, generated=resident.generated, views=views),
            excluded=resident.excluded,
            profile={name: base64.b64encode(content).decode() for name, content in parts.items()},
        )
        file.sha256 = file.checksum()
        with replacing(path) as draft:
            draft.touch(mode=0o600)
            draft.write_text(file.model_dump_json(), encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> "Export":
        if not path.is_file():
            raise AffectError(f"{path} is not a file")
        if path.stat().st_size > LARGEST_FILE:
            raise AffectError(f"{path} is over {LARGEST_FILE // 10**6} MB, so it is no export")
        try:
            file = _parsed(path)
            model, files = _model(file) if file.profile and not file.excluded else (None, {})
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise AffectError(
                f"{path} is damaged, or not from `affect residents export`: export it again"
            ) from error
        return cls(file.card.resident(file.excluded), model, files)


def _parsed(path: Path) -> _File:
    text = path.read_text("utf-8-sig")
    if sum(map(text.count, ",[{")) > _MOST_VALUES:
        raise ValueError("it holds too many values")
    file = _File.model_validate_json(text)
    if file.sha256 not in (None, file.checksum()):
        raise ValueError("the checksum does not match")
    return file


def _model(file: _File) -> tuple[PersonalModel, dict[str, bytes]]:
    """The exported model, after a check that it works on the network that came with it."""
    parts = {name: base64.b64decode(text, validate=True) for name, text in file.profile.items()}
    if file.sha256:
        files = Arrays.unpack(parts["network"]).files()
        source = Source.of(Arrays.unpack(parts["source"]))
        model = model_from(FaceNetwork.from_files(key_of(files), files, source), parts)
    else:
        files, network = parts, old_parts.network_of(parts)
        if old_parts.network_under(parts) != f"network-{network.key}":
            raise ValueError("its parts do not belong together")
        history = old_parts.profile_from(network, parts)
        model = history[max(history)]
    model.read(model.network.observe([np.zeros((16, 16), np.uint8)], [Context()]))
    return model, files
