"""The shape of a body model, and the files of a model folder."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from affect_node.body.arousal import are_levels
from affect_node.errors import AffectError
from affect_node.support.inference import SHIPPED_WEIGHTS

SHIPPED_MODEL = SHIPPED_WEIGHTS / "body"
CONFIG_FILE, WEIGHTS_FILE, ONNX_FILE = "model.json", "model.safetensors", "model.onnx"
GENERATOR_FILE = "generator.safetensors"
MODEL_FILES = (CONFIG_FILE, WEIGHTS_FILE, ONNX_FILE, GENERATOR_FILE)
MAX_HIDDEN, MAX_HISTORY = 2000, 60
MIN_CONFIDENCE = 0.5  # below it, a label is `uncertain`

Form = Literal["rich", "body", "upper"]
Modalities = Literal["whole", "halves", "people"]


class FeatureConfig(BaseModel, frozen=True, extra="forbid"):
    """What the network is shown. docs/body-models.md describes each choice."""

    dimensions: Literal[2, 3]
    people: Literal[1, 2]
    form: Form = "rich"
    modalities: Modalities = "whole"
    history: int = Field(default=12, ge=1, le=MAX_HISTORY)
    summaries: bool = True  # false gives the paper's history: the last frames as they were
    travel: bool = True  # false measures movement from the neck, so a camera may pan or shake
    log_movement: bool = False  # true lets a small gesture show beside a run


class BodyConfig(BaseModel, frozen=True, extra="forbid"):
    format: Literal[1] = 1
    features: FeatureConfig
    tasks: dict[str, tuple[str, ...]]  # each task's labels
    hidden: int = Field(default=200, ge=1, le=MAX_HIDDEN)
    fusion_history: int = Field(default=0, ge=0, le=MAX_HISTORY)
    deep: bool = False
    inference: Literal["free energy", "bottom-up"] = "free energy"
    for_camera: bool = False
    # Set by calibration. None if affect was not right often enough at any confidence.
    min_affect_confidence: float | None = Field(default=MIN_CONFIDENCE, ge=0, le=1)

    @property
    def classes(self) -> list[int]:
        return [len(labels) for labels in self.tasks.values()]

    @property
    def variant(self) -> str:
        """The paper's name for this configuration."""
        tasks = "MT" if len(self.tasks) > 1 else "D"
        modalities = "" if self.features.modalities == "whole" else "M"
        return f"{tasks}{modalities}-CRBM{'-Deep' if self.deep else ''}"

    @property
    def has_arousal(self) -> bool:
        return are_levels(self.tasks.get("arousal", ()))

    def is_sure(self, task: str, confidence: float) -> bool:
        """Whether a label is given at this confidence, instead of `uncertain`."""
        least = self.min_affect_confidence if task == "affect" else MIN_CONFIDENCE
        return least is not None and confidence >= least

    @classmethod
    def read(cls, folder: Path) -> "BodyConfig":
        try:
            return cls.model_validate_json((folder / CONFIG_FILE).read_bytes())
        except (OSError, ValidationError) as error:
            raise AffectError(
                f"{folder} has no readable {CONFIG_FILE} of a body model: name a folder made by "
                "`affect train body`"
            ) from error
