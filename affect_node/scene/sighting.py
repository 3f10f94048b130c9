"""One person, as far as one frame shows them."""

from dataclasses import dataclass

from affect_node.record import Posture, Withheld
from affect_node.scene.faces import TrackedFace


@dataclass(frozen=True)
class Sighting:
    id: str
    box: tuple[int, int, int, int]
    face: TrackedFace | None  # None for someone who is known by their body alone
    posture: Posture | None = None  # one object until the next pose
    name: str | None = None  # a resident's, once the household is sure of it
    may_be_still: bool = False  # no frame led up to this one, and none may follow

    def outline(self, has_opted_out: bool) -> Withheld:
        angle = self.face.place.angle if self.face and self.face.place else 0.0
        keypoints = self.posture.keypoints if self.posture else None
        return Withheld(self.box, angle, keypoints, has_opted_out)

    @property
    def ids(self) -> set[str]:
        """The person's and their body's, which lasts even if another detector renames the face."""
        return {self.id, self.posture.id} if self.posture else {self.id}
