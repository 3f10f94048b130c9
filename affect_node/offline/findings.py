"""What an analysis yields, in a form that can cross to another machine or wait on a disk."""

import json
from dataclasses import dataclass, field
from typing import Any

from affect_node.offline.recordings import Frame
from affect_node.record import Header, Result


@dataclass(frozen=True)
class Reading:
    """The result of one frame."""

    record: dict[str, Any]  # the frame record, with `source` and `frame`
    faces: dict[str, str] = field(default_factory=dict)  # crops by id, as PNG in base 64
    poses: dict[str, list[list[float]]] = field(default_factory=dict)  # x, y, confidence a joint
    shows_someone: bool = False  # reported or not
    seen: tuple[Frame, Result] | None = None  # only in the process that read it
    events: list[dict[str, Any]] = field(default_factory=list)  # as on ~/events
    landmarks: dict[str, list[list[float]]] = field(default_factory=dict)  # x and y, by id

    @property
    def source(self) -> str:
        return str(self.record["source"])

    @property
    def seconds(self) -> float:
        return round(Header(**self.record["stamp"]).seconds, 6)


@dataclass(frozen=True)
class Remark:
    text: str
    is_failure: bool = True  # something could not be read


Finding = Reading | Remark


def to_line(finding: Finding) -> bytes:
    fields = {name: value for name, value in vars(finding).items() if name != "seen"}
    return json.dumps(fields, separators=(",", ":")).encode() + b"\n"


def from_line(line: bytes) -> Finding:
    fields = json.loads(line)
    return Reading(**fields) if "record" in fields else Remark(**fields)
