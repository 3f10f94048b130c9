"""The faces in view, by id: found in the image, or taken from another detector."""

import math
from collections.abc import Callable, Iterator, KeysView
from dataclasses import dataclass, replace
from functools import cached_property, partial

import cv2
import numpy as np

from affect_node.scene.view import ReportedFace, View
from affect_node.settings import Settings
from affect_node.vision.cues import Cues
from affect_node.vision.detector import Detection
from affect_node.vision.examiner import REORIENT_SECONDS, Examiner
from affect_node.vision.eyelids import Eyelids
from affect_node.vision.finder import FaceFinder
from affect_node.vision.follower import GRACE_SECONDS, FaceFollower
from affect_node.vision.framing import face_crop, face_filling
from affect_node.vision.history import FaceHistory
from affect_node.vision.square import Square
from affect_node.vision.tracker import FacePath
from affect_node.vision.upright import Upright

_MESH_SECONDS = 0.095  # between meshes of a reported face


@dataclass(frozen=True)
class TrackedFace:
    place: Square | None  # None if another detector has not said
    source: np.ndarray | Callable[[], np.ndarray] | None  # the crop, or what cuts it on demand
    cues: Cues | None = (
        None  # None if no mesh fits, as on a profile; one object until the next mesh
    )
    is_picture: bool = False
    # While in sight: any region, placed as the landmarks are, from the pixels that show the face.
    cut: Callable[[Square, int], np.ndarray] | None = None

    @property
    def in_sight(self) -> bool:
        """Whether it is seen in this very frame."""
        return self.source is not None

    @cached_property
    def crop(self) -> np.ndarray | None:
        """None unless it is in sight."""
        return self.source() if callable(self.source) else self.source


class FoundFaces:
    def __init__(self, follower: FaceFollower, crop_size: int) -> None:
        self._follower, self._crop_size = follower, crop_size

    @property
    def ids(self) -> KeysView[str]:
        """Of all tracks, those that wait for a face to come back too."""
        return self._follower.tracker.tracks.keys()

    @property
    def upright(self) -> float:
        """The angle of an upright person, in the image as sent."""
        return self._follower.finder.upright.angle

    def reset(self) -> None:
        self._follower.reset()

    def interrupt(self) -> None:
        """The next frame is of the same room, but does not follow on from the last."""
        self._follower.interrupt()

    def apply(self, settings: Settings) -> None:
        finder = self._follower.finder
        finder.min_size, finder.upright.rotation = settings.face_min_size, _rotation(settings)
        finder.restart()

    def update(self, view: View, now: float) -> dict[str, TrackedFace]:
        self._follower.update(view.image, now, view.focus, view.hurried)
        return {
            name: self._tracked(track, view.image if track.face_seen_at == now else None)
            for name, track in self._follower.tracker.tracks.items()
            if now - track.face_seen_at <= GRACE_SECONDS
        }

    def expect(self, name: str, head: Square, now: float) -> None:
        """Keep an id for a face that may show where this body's head is."""
        self._follower.tracker.place(name, head, now)

    def rename(self, name: str) -> str:
        return self._follower.start_anew(name)

    def _tracked(self, track: FacePath, image: np.ndarray | None) -> TrackedFace:
        history = self._follower.history(track.id)
        if image is None:
            return TrackedFace(track.face, None, None, history.is_picture)
        crop = partial(face_crop, image, track.face, self._crop_size)
        return TrackedFace(track.face, crop, history.cues, history.is_picture, partial(_cut, image))


@dataclass
class _Reported:
    history: FaceHistory
    angle: float
    cues: Cues | None = None  # in the image's pixels
    reoriented_at: float = -math.inf


class ReportedFaces:
    """Every detector frames a face its own way, so each is found again within what it sent."""

    def __init__(self, examiner: Examiner, eyelids: Eyelids, crop_size: int) -> None:
        self._examiner, self._eyelids, self._crop_size = examiner, eyelids, crop_size
        self._reported: dict[str, _Reported] = {}
        self._upright = Upright()

    @property
    def ids(self) -> KeysView[str]:
        return self._reported.keys()

    @property
    def upright(self) -> float:
        return self._upright.angle

    def reset(self) -> None:
        self._reported = {}
        self._upright.reset()

    def interrupt(self) -> None:
        """The other detector says whether its ids last."""

    def apply(self, settings: Settings) -> None:
        self._upright.rotation = _rotation(settings)

    def update(self, view: View, now: float) -> dict[str, TrackedFace]:
        self._reported = {
            name: self._reported.get(name)
            or _Reported(FaceHistory(self._eyelids, now), self.upright)
            for name in view.reports.faces
        }
        faces = {
            name: self._read(self._reported[name], face, view, now)
            for name, face in view.reports.faces.items()
        }
        self._upright.update((one.place for one in faces.values() if one.place and one.cues), now)
        return faces

    def expect(self, name: str, head: Square, now: float) -> None:
        """The other detector names its faces by itself."""

    def rename(self, name: str) -> str:
        self._reported.pop(name, None)
        return name

    def _read(self, one: _Reported, face: ReportedFace, view: View, now: float) -> TrackedFace:
        place = Square.around(*np.multiply(face.corners, view.size * 2)) if face.corners else None
        if face.in_sight and face.picture is not None:
            image = _without_bars(face.picture)
            guess = face_filling(*image.shape[1::-1])
            whole = Square.around(0, 0, *image.shape[1::-1])
        elif face.in_sight and place and view.image is not None:
            image, guess, whole = view.image, place, place
        else:
            return TrackedFace(place, None, None, one.history.is_picture)
        shown = place or whole  # `whole` in the pixels of the image, rather than of the picture
        guess, found = guess.turned(one.angle), None
        if now - one.history.read_at > _MESH_SECONDS:
            found = self._fit_mesh(one, image, guess, now)
            one.cues = one.history.cues and _mapped(one.history.cues, whole, shown)

        def crop() -> np.ndarray:
            again = None if found else self._examiner.detector.relocate(image, guess)
            return face_crop(image, again.face if again else found or guess, self._crop_size)

        def cut(region: Square, size: int) -> np.ndarray:
            x, y = whole.to_image(shown.from_image(region.centre)).tolist()
            side = region.side * whole.side / shown.side
            return _cut(image, Square(x, y, side, region.angle), size)

        turned = place and place.turned(one.angle)
        return TrackedFace(turned, crop, one.cues, one.history.is_picture, cut)

    def _fit_mesh(self, one: _Reported, image: np.ndarray, guess: Square, now: float) -> Square:
        examiner = self._examiner
        meshed = examiner.fit(
            image, examiner.detector.relocate(image, guess) or Detection(guess, 0)
        )
        if now - one.reoriented_at > REORIENT_SECONDS:
            meshed, one.reoriented_at = examiner.reoriented(image, guess, meshed) or meshed, now
        one.angle = meshed.face.angle if meshed.mesh.fits else self.upright
        one.history.read(image, meshed, self.upright, now)
        return meshed.face


def face_source(
    settings: Settings, crop_size: int, names: Iterator[str]
) -> FoundFaces | ReportedFaces:
    finder = FaceFinder.load(settings.models_folder, settings.face_min_size, settings.threads)
    eyelids = Eyelids(settings.models_folder, settings.threads)
    if settings.face_source == "camera":
        return FoundFaces(FaceFollower(finder, eyelids, names), crop_size)
    return ReportedFaces(finder.examiner, eyelids, crop_size)


def _rotation(settings: Settings) -> int | None:
    return None if settings.image_rotation == "auto" else settings.image_rotation


def _cut(image: np.ndarray, region: Square, size: int) -> np.ndarray:
    return region.cut(image, size, cv2.BORDER_REPLICATE)


def _mapped(cues: Cues, source: Square, target: Square) -> Cues:
    """From one square's pixels to another's."""
    landmarks = target.to_image(source.from_image(cues.landmarks))
    span = cues.pupil_span * target.side / source.side
    return replace(cues, landmarks=landmarks, pupil_span=span)


def _without_bars(picture: np.ndarray) -> np.ndarray:
    """ROS4HRI pads a crop to a square with black."""
    rows, columns = (np.flatnonzero(picture.any(axis=(axis, 2))) for axis in (1, 0))
    return picture[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] if len(rows) else picture
