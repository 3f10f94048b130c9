"""One moment's messages, as they pass from the subscriptions to the thread that reads them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from affect_node.body.skeleton import Skeleton
from affect_node.scene.view import ReportedFace, Reports, View
from affect_node.vision.decode import decode_message
from affect_node.vision.lens import Lens

STALE_SECONDS = 1.0  # after which a skeleton no longer says that someone is there
LensForSize = Callable[[tuple[int, int]], Lens | None]


@dataclass(frozen=True)
class FaceMessages:
    corners: tuple[float, ...] | None  # the last that were sent
    corners_are_new: bool
    crop: Image | None


@dataclass(frozen=True)
class Delivery:
    header: Header
    image: Image | CompressedImage | None
    topic: str  # the image's
    lens_for: LensForSize
    field_of_view: float  # of the nominal lens
    faces: Mapping[str, FaceMessages]
    names: Mapping[str, str]
    skeletons: Mapping[str, Skeleton]
    skeleton_frame: str

    def decoded(self) -> View:
        faces = {name: self._face(messages) for name, messages in self.faces.items()}
        reports = Reports(faces, self.skeletons, self.names)
        view = View(decode_message(self.image, self.topic) if self.image else None, reports)
        lens = self.lens_for(view.size) if self.image else None
        return replace(view, calibration=lens or Lens.nominal(*view.size, self.field_of_view))

    def _face(self, sent: FaceMessages) -> ReportedFace:
        """The image that the detector saw is better than its crop, which lacks the face's sides."""
        in_image = sent.corners_are_new and self.image and self.image.header == self.header
        picture = decode_message(sent.crop) if sent.crop and not in_image else None
        return ReportedFace(sent.corners, picture, in_sight=sent.corners_are_new or bool(sent.crop))
