"""The choices that go into training a body model."""

from collections.abc import Sequence
from dataclasses import dataclass

from affect_node.body.clip import Clip
from affect_node.body.config import BodyConfig, FeatureConfig, Form, Modalities
from affect_node.body.labels import vocabulary
from affect_node.errors import AffectError

MAX_LABELS = 500  # of one task


@dataclass(frozen=True)
class BodyRecipe:
    """A choice that is None follows from the data, and from `paper`."""

    tasks: tuple[str, ...]
    form: Form | None = None
    modalities: Modalities | None = None
    hidden: int | None = None
    history: int | None = None
    deep: bool = False
    paper: bool = False  # its features, sizes, contrastive divergence and bottom-up inference
    for_camera: bool = False
    steps: int | None = None
    seed: int = 0

    @property
    def augment(self) -> bool:
        return self.for_camera or not self.paper

    @property
    def augments_residuals(self) -> bool:
        """Filming varies a camera model's examples enough."""
        return not (self.for_camera or self.paper)

    def steps_for(self, config: BodyConfig) -> int:
        """Small sets are soon overfitted, so steps grow with the labels and not with the clips."""
        usual = 1500 if self.for_camera else min(max(160 * (sum(config.classes) - 3), 400), 2000)
        return self.steps or usual

    def examples_for(self, config: BodyConfig) -> int:
        return min(max(5 * self.steps_for(config), 100), 8000)

    def config_for(self, clips: Sequence[Clip]) -> BodyConfig:
        features = self._features_for(clips)
        fused = features.modalities != "whole"
        return BodyConfig(
            features=features,
            tasks={task: _labels_of(task, clips) for task in self.tasks},
            hidden=self.hidden or (30 if self.paper else 100),
            fusion_history=features.history if self.paper and fused else 0,
            deep=self.deep,
            inference="bottom-up" if self.paper else "free energy",
            for_camera=self.for_camera,
        )

    def _features_for(self, clips: Sequence[Clip]) -> FeatureConfig:
        people, dimensions = clips[0].people, 2 if self.for_camera else clips[0].dimensions
        papers_form: Form = "upper" if (people, dimensions) == (2, 3) else "body"
        form = self.form or (papers_form if self.paper else "rich")
        usual: Modalities = "people" if people == 2 else "halves" if self.for_camera else "whole"
        modalities = self.modalities or usual
        if form == "upper" and (dimensions == 2 or modalities == "halves"):
            raise AffectError("the upper-body descriptor needs 3-D clips, and has no halves")
        if modalities == "people" and people == 1:
            raise AffectError("--modalities people needs clips of two people")
        one_before_a_camera = self.for_camera and people == 1
        return FeatureConfig.model_validate(
            {
                "dimensions": dimensions,
                "people": people,
                "form": form,
                "modalities": modalities,
                "history": self.history or (10 if self.paper else 12),
                "summaries": not self.paper,
                "travel": not one_before_a_camera,
                "log_movement": one_before_a_camera and not self.paper,
            }
        )


def _labels_of(task: str, clips: Sequence[Clip]) -> tuple[str, ...]:
    labels = vocabulary(clip.labels.get(task, "") for clip in clips)
    if not labels:
        raise AffectError(f"no training clip has a label for {task}")
    if len(labels) > MAX_LABELS:
        raise AffectError(f"{task} has {len(labels)} labels, and the limit is {MAX_LABELS}")
    return labels
