"""What is known about one frame, and its JSON form, the frame record."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from affect_node.body.skeleton import Skeleton

SCHEMA = 1
_PARTS = ("face", "body", "head", "mood")
_NOT_RECORDED = ("posture", "face_is_tracked", "landmarks", "crop")


@dataclass(frozen=True)
class Header:
    """Which image a record answers."""

    sec: int
    nanosec: int
    frame_id: str = ""

    @classmethod
    def at(cls, seconds: float) -> "Header":
        return cls(*divmod(round(seconds * 1e9), 10**9))

    @classmethod
    def of(cls, header: Any) -> "Header":
        """From a std_msgs/Header."""
        return cls(header.stamp.sec, header.stamp.nanosec, header.frame_id)

    @property
    def seconds(self) -> float:
        return self.sec + self.nanosec / 1e9


@dataclass(frozen=True)
class Face:
    """The latest reading, unsmoothed."""

    emotion: str
    confidence: float
    valence: float
    arousal: float
    disagreement: float


@dataclass(frozen=True)
class Body:
    affect: str
    affect_confidence: float
    action: str
    action_confidence: float
    arousal: float | None = None  # -1 to 1; None for someone still, or if the model has none


@dataclass(frozen=True)
class Head:
    """Degrees: positive with the nose to the image's right, up, and leaning clockwise.

    Yaw and pitch are from the line of sight to the camera, about the face's own axes.
    """

    yaw: float
    pitch: float
    roll: float


@dataclass(frozen=True)
class Mood:
    valence: float = 0.0
    arousal: float = 0.0


@dataclass(frozen=True, eq=False)
class Posture:
    """A body's latest pose."""

    id: str  # the body's own, since ROS4HRI names bodies apart from faces
    skeleton: Skeleton  # as its source gave it, but turned upright if it is flat
    keypoints: Skeleton  # ROS4HRI's eighteen, in pixels
    solid: Skeleton | None = None  # the same in metres, from a sensor that sees depth


@dataclass(frozen=True)
class Person:
    """The top-level estimate is fused from face and body, and smoothed over time."""

    id: str
    box: tuple[int, int, int, int]
    emotion: str
    confidence: float
    valence: float
    arousal: float
    probabilities: dict[str, float]
    face: Face | None = None
    body: Body | None = None
    name: str | None = None
    head: Head | None = None
    speaking: bool = False
    eyes_closed: bool = False
    is_picture: bool = False
    position: tuple[float, float, float] | None = None  # of the head: metres, optical frame
    attention: float = 0.0
    mood: Mood = Mood()
    landmarks: np.ndarray | None = field(default=None, repr=False, compare=False)  # the face mesh
    # Cuts the face out as the ensemble sees it. It keeps the whole frame in memory.
    crop: Callable[[], np.ndarray | None] | None = field(default=None, repr=False, compare=False)
    posture: Posture | None = field(default=None, repr=False, compare=False)
    face_is_tracked: bool = field(default=True, repr=False, compare=False)

    def to_record(self) -> dict[str, Any]:
        record = {name: value for name, value in vars(self).items() if name not in _NOT_RECORDED}
        parts = {name: dict(vars(record[name])) for name in _PARTS if record[name]}
        position = self.position and list(self.position)
        return record | parts | {"box": list(self.box), "position": position}


@dataclass(frozen=True)
class Interaction:
    ids: tuple[str, str]
    label: str
    confidence: float

    def to_record(self) -> dict[str, Any]:
        return vars(self) | {"ids": list(self.ids)}


@dataclass(frozen=True)
class Event:
    """Something that has just changed about a person."""

    event: str
    id: str
    name: str | None
    details: dict[str, Any] = field(default_factory=dict)

    def to_record(self, header: Header) -> dict[str, Any]:
        stamp = {"sec": header.sec, "nanosec": header.nanosec}
        return {
            "event": self.event,
            "id": self.id,
            "name": self.name,
            "stamp": stamp,
        } | self.details


@dataclass(frozen=True)
class Withheld:
    """Where someone is who may not be reported, for pictures to blank out."""

    box: tuple[int, int, int, int]  # of the face
    angle: float = 0.0  # radians, clockwise on the screen
    keypoints: Skeleton | None = None
    has_opted_out: bool = False  # and was recognised


@dataclass(frozen=True)
class Result:
    width: int
    height: int
    model_version: int
    focus: str | None
    people: list[Person]
    interactions: list[Interaction] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    blanked: list[Withheld] = field(default_factory=list, repr=False)  # never recorded

    @property
    def withheld(self) -> int:
        """How many are not reported for want of being recognised. No known opt-out counts."""
        return sum(not one.has_opted_out for one in self.blanked)

    @property
    def person_in_focus(self) -> Person | None:
        return next((person for person in self.people if person.id == self.focus), None)

    def to_record(self, header: Header) -> dict[str, Any]:
        return {
            "schema": SCHEMA,
            "stamp": {"sec": header.sec, "nanosec": header.nanosec},
            "frame_id": header.frame_id,
            "width": self.width,
            "height": self.height,
            "model_version": self.model_version,
            "focus": self.focus,
            "people": [person.to_record() for person in self.people],
            "interactions": [interaction.to_record() for interaction in self.interactions],
            "withheld": self.withheld,
        }


def figure(value: float) -> float:
    """A plain float, with no more digits than mean anything."""
    return round(float(value), 5)
