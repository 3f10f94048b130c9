"""The shape of a face ensemble, and the files of a model folder."""

from pathlib import Path
from typing import Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    ValidationError,
    model_serializer,
)

from affect_node.errors import AffectError
from affect_node.support.inference import SHIPPED_WEIGHTS

Task = Literal["category", "valence", "arousal"]
TASKS: tuple[Task, ...] = ("category", "valence", "arousal")

SHIPPED_MODEL = SHIPPED_WEIGHTS / "face"
CONFIG_FILE, WEIGHTS_FILE, ONNX_FILE = "model.json", "model.safetensors", "model.onnx"
REFERENCE_FILE, SIGNATURE_FILE = "reference.safetensors", "signature.safetensors"
FINGERPRINTS_FILE = "fingerprints.safetensors"
CAMERA_FOLDER = "camera"  # in a learned version: the same ensemble, with a trunk for one camera
MODEL_FILES = (
    *(CONFIG_FILE, WEIGHTS_FILE, ONNX_FILE),
    *(REFERENCE_FILE, SIGNATURE_FILE, FINGERPRINTS_FILE, CAMERA_FOLDER),
)


class TaskConfig(BaseModel, frozen=True):
    stage: tuple[str, ...]
    branch_width: int = Field(gt=0)
    branch_kernel: int = Field(gt=0)


class FaceConfig(BaseModel):
    """Layers are named as in `network.stack`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = 1
    size: int = Field(ge=16, le=256)
    trunk: tuple[str, ...]
    tasks: dict[Task, TaskConfig]
    branches: int = Field(default=4, gt=0)
    optimizer: Literal["muon", "rmsprop"]
    # Our departures from the paper, which docs/papers.md lists. Not in the repr, by which a
    # checkpoint knows its run.
    departures: bool = Field(default=True, repr=False)

    @model_serializer(mode="wrap")
    def _without_usual_departures(self, serialize: SerializerFunctionWrapHandler) -> Any:
        """So that only the paper's models need a version that knows this field."""
        return {
            key: value
            for key, value in serialize(self).items()
            if (key, value) != ("departures", True)
        }

    @classmethod
    def read(cls, folder: Path) -> "FaceConfig":
        try:
            return cls.model_validate_json((folder / CONFIG_FILE).read_bytes())
        except (OSError, ValidationError) as error:
            raise AffectError(
                f"{folder} has no readable {CONFIG_FILE} of a face model: name a folder made by "
                "`affect train face`, or none for the shipped model"
            ) from error

    def only(self, tasks: list[Task]) -> "FaceConfig":
        return self.model_copy(update={"tasks": {task: self.tasks[task] for task in tasks}})


_PAPER_TASK = TaskConfig(stage=("conv 512", "pool"), branch_width=1024, branch_kernel=3)
_ROBOT_DIMENSION = TaskConfig(stage=("down 48",), branch_width=32, branch_kernel=1)

PRESETS = {
    "paper": FaceConfig(
        size=96,
        trunk=("conv 64", "pool", "conv 128", "pool", "conv 256", "pool"),
        tasks=dict.fromkeys(TASKS, _PAPER_TASK),
        optimizer="rmsprop",
        departures=False,
    ),
    "robot": FaceConfig(
        size=48,
        trunk=(
            *("stem 32", "conv 64", "pool"),
            *("conv 96", "residual", "pool"),
            *("conv 160", "residual", "residual"),
        ),
        tasks={
            "category": TaskConfig(stage=("down 256",), branch_width=128, branch_kernel=1),
            "valence": _ROBOT_DIMENSION,
            "arousal": _ROBOT_DIMENSION,
        },
        optimizer="muon",
    ),
}
