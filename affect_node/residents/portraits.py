"""One person's faces, from photographs or a clip of them alone."""

import math
from dataclasses import dataclass

import numpy as np

from affect_node.errors import AffectError
from affect_node.estimation.context import Context
from affect_node.residents.chip import Chip
from affect_node.residents.distance import ALIKE, UNLIKE, distance
from affect_node.residents.model import Embedder
from affect_node.scene import Scene
from affect_node.scene.view import Reports, View
from affect_node.settings import Settings
from affect_node.vision.cues import Cues
from affect_node.vision.tracker import random_names

_VIEW_SECONDS = 0.25
_BYSTANDER = 0.5  # a face that is this much narrower than the largest is in the background


@dataclass(frozen=True)
class Portrait:
    crop: np.ndarray
    context: Context
    view: np.ndarray | None  # the embedding of a frontal face


class Portraits:
    def __init__(self, settings: Settings, crop_size: int) -> None:
        own_faces = settings.model_copy(update={"face_source": "camera", "body_source": "none"})
        self._scene = Scene(own_faces, crop_size, random_names(0))
        self._embed = Embedder(settings.models_folder)
        self._viewed_at = -math.inf
        self._cues: Cues | None = None

    def of_picture(self, image: np.ndarray, now: float, starts_anew: bool) -> Portrait | None:
        """None unless the picture shows one face."""
        if starts_anew:
            self._scene.reset()
            self._viewed_at = -math.inf
        sightings = self._scene.observe(View(image, Reports()), now)
        faces = [(seen, seen.face) for seen in sightings if seen.face and seen.face.in_sight]
        widest = max((seen.box[2] for seen, _ in faces), default=0)
        faces = [(seen, face) for seen, face in faces if seen.box[2] > _BYSTANDER * widest]
        if len(faces) != 1:
            return None
        ((seen, face),) = faces
        is_due = face.cues is not self._cues and now - self._viewed_at >= _VIEW_SECONDS
        self._cues, view = face.cues, None
        if is_due and (chip := Chip.of(face)) and chip.frontal:
            view, self._viewed_at = self._embed(chip.pixels), now
        assert face.crop is not None
        return Portrait(face.crop, Context.of(face, face.crop, seen.may_be_still), view)


def one_persons_views(views: dict[str, np.ndarray]) -> np.ndarray:
    """Join the views of several files. Drop doubtful ones, and refuse another person's file."""
    together = np.vstack(list(views.values()))
    typical = together[np.argmin([distance(together, view).sum() for view in together])]
    for file, some in views.items():
        if distance(some, typical).min() > UNLIKE:
            raise AffectError(f"{file} seems to show somebody else than the other inputs")
    return together[distance(together, typical) <= ALIKE]
