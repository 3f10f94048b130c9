"""Every parameter, once. The node, the command line and the docs all derive from this."""

import difflib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from affect_node.errors import AffectError


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("input should be a number")
    return value


def _regions(value: Any) -> object:
    """ROS has no empty list in a parameter file, so one region of zeros stands for none."""
    if isinstance(value, str):
        value = value.strip("[] ").replace(",", " ").split()
    try:
        corners = [float(one) for one in value or ()]
    except TypeError:
        raise ValueError("input should be a list of numbers") from None
    if len(corners) % 4:
        raise ValueError("input should be four numbers for each region: left, top, right, bottom")
    if any(corners[at] > corners[at + 2] for at in range(len(corners)) if at % 4 < 2):
        raise ValueError("a region's left and top should come before its right and bottom")
    return corners


_Choice = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
_Degrees = BeforeValidator(lambda value: int(value) if str(value).isdecimal() else value)
_Integer = Annotated[int, BeforeValidator(_not_a_flag)]
_Real = Annotated[float, BeforeValidator(_not_a_flag)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    autostart: bool = Field(default=True, description="Configure and activate at start.")
    image_transport: Annotated[Literal["raw", "compressed"], _Choice] = Field(
        default="raw", description="With `compressed`, JPEG or PNG from `<image>/compressed`."
    )
    image_reliability: Annotated[Literal["auto", "reliable", "best_effort"], _Choice] = Field(
        default="auto", description="The subscription's QoS; `auto` follows the publisher."
    )
    image_rotation: Annotated[
        Literal["auto", 0, 90, 180, 270], _Choice, _Degrees, BeforeValidator(_not_a_flag)
    ] = Field(default="auto", description="Degrees clockwise that turn the image upright.")
    camera_timeout: _Real = Field(
        default=2.0, gt=0, description="Seconds without a usable frame until the camera is silent."
    )
    max_rate: _Real = Field(
        default=0.0, ge=0, description="Frames a second to process at most; 0 is all."
    )
    ignore_regions: Annotated[
        list[Annotated[float, Field(ge=0, le=1)]], BeforeValidator(_regions)
    ] = Field(
        default=[0.0] * 4,
        description="Left, top, right and bottom of each region to ignore, as shares of the image.",
    )
    threads: _Integer = Field(default=1, ge=1, le=64, description="Threads for inference.")
    models_dir: str = Field(
        default="", description="The fetched models; empty for the user's cache folder."
    )
    face_source: Annotated[Literal["camera", "ros4hri"], _Choice] = Field(
        default="camera", alias="face.source", description="Who finds the faces."
    )
    face_model: str = Field(
        default="", alias="face.model", description="A model folder; empty for the shipped one."
    )
    face_min_size: _Integer = Field(
        default=40,
        ge=12,
        le=4096,
        alias="face.min_size",
        description="The smallest face to read, in pixels, at any resolution.",
    )
    body_source: Annotated[Literal["camera", "ros4hri", "markers", "none"], _Choice] = Field(
        default="camera", alias="body.source", description="Where skeletons come from."
    )
    body_model: str = Field(
        default="", alias="body.model", description="A model folder; empty for the shipped one."
    )
    body_interactions: bool = Field(
        default=False, alias="body.interactions", description="Classify pairs of people."
    )
    body_interaction_model: str = Field(
        default="",
        alias="body.interaction_model",
        description="A model folder; empty for the shipped one.",
    )
    ros4hri_publish: bool = Field(
        default=False,
        alias="ros4hri.publish",
        description="Publish under /humans; implied by a `ros4hri` source.",
    )
    residents_source: Annotated[Literal["face", "ros4hri"], _Choice] = Field(
        default="face", alias="residents.source", description="Who tells residents apart."
    )
    residents_strangers: Annotated[Literal["auto", "withhold", "read"], _Choice] = Field(
        default="auto",
        alias="residents.strangers",
        description="Whether the unrecognised are read; `auto` only while nobody has opted out.",
    )
    mood_low: _Real = Field(
        default=-0.28,
        ge=-1,
        lt=0,
        alias="mood.low",
        description="A mood is low below this valence.",
    )
    mood_high: _Real = Field(
        default=0.25,
        gt=0,
        le=1,
        alias="mood.high",
        description="A mood is high above this valence.",
    )
    mood_seconds: _Real = Field(
        default=30.0, gt=0, alias="mood.seconds", description="The time constant of mood's average."
    )
    learning_enabled: bool = Field(
        default=True,
        alias="learning.enabled",
        description="Remember faces and retrain on them.",
    )
    learning_method: Annotated[Literal["full", "baseline", "plain"], _Choice] = Field(
        default="full",
        alias="learning.method",
        description="`baseline` learns only the usual face; `plain` has no safeguard.",
    )
    learning_period: _Real = Field(
        default=300.0,
        gt=0,
        alias="learning.period",
        description="Seconds between rounds.",
    )
    learning_state_dir: str = Field(
        default="",
        alias="learning.state_dir",
        description="Residents and what is learned; empty for a folder under `ROS_HOME`.",
    )

    @classmethod
    def from_mapping(cls, parameters: Mapping[str, Any]) -> "Settings":
        """Take the node's parameter names, dotted or nested. A bad one is refused by name."""
        try:
            settings = cls.model_validate(dict(flattened(parameters)))
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            if problem["type"] == "extra_forbidden":
                nearest = difflib.get_close_matches(name.lower(), PARAMETERS, n=1, cutoff=0)[0]
                raise AffectError(
                    f"no parameter is named {name}: did you mean {nearest}?"
                ) from None
            rule = problem["msg"].removeprefix("Value error, ").lower()
            raise AffectError(f"parameter {name} is {problem['input']!r}, but {rule}") from None
        if settings.body_interactions and settings.body_source == "none":
            raise AffectError("body.interactions needs bodies, but body.source is none")
        if settings.residents_source == "ros4hri" and settings.face_source != "ros4hri":
            raise AffectError(
                "residents.source is ros4hri, which names only another detector's faces: "
                "set face.source to ros4hri too"
            )
        return settings

    def require_own_detectors(self) -> None:
        """For commands that have pictures and nothing else."""
        for part, source, own in (
            ("face", self.face_source, "camera"),
            ("body", self.body_source, "camera"),
            ("residents", self.residents_source, "face"),
        ):
            if source not in (own, "none"):
                raise AffectError(
                    f"{part}.source is {source}, which needs another node: "
                    f"add --set {part}.source={own}"
                )

    @property
    def uses_ros4hri(self) -> bool:
        return self.ros4hri_publish or "ros4hri" in (
            self.face_source,
            self.body_source,
            self.residents_source,
        )

    @property
    def models_folder(self) -> Path:
        return folder_named(self.models_dir) or platformdirs.user_cache_path("affect_node")

    @property
    def state_folder(self) -> Path:
        return folder_named(self.learning_state_dir) or default_state_folder()


PARAMETERS = {field.alias or name: field for name, field in Settings.model_fields.items()}


def is_meant_for_us(name: str) -> bool:
    """False for ROS's own parameters and other nodes', which a shared file passes to us too."""
    groups = {known.partition(".")[0] for known in PARAMETERS}
    lookalikes = difflib.get_close_matches(name.lower(), PARAMETERS, cutoff=0.75)
    return name.partition(".")[0].lower() in groups or bool(lookalikes)


def default_state_folder() -> Path:
    """One for all of a user's nodes, so that an opt-out holds for every camera."""
    return Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser() / "affect_node" / "affect"


def folder_named(setting: str) -> Path | None:
    return Path(setting).expanduser() if setting else None


def flattened(parameters: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in parameters.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
