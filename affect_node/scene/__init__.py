"""Who is where: faces and bodies, each from its own source, tied into people."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from affect_node.scene.body import TrackedBody
from affect_node.scene.faces import TrackedFace, face_source
from affect_node.scene.found_bodies import FoundBodies
from affect_node.scene.reported_bodies import ReportedBodies
from affect_node.scene.sighting import Sighting
from affect_node.scene.view import View
from affect_node.settings import Settings
from affect_node.support.threads import limit_threads
from affect_node.vision.blazepose import BlazePose
from affect_node.vision.body_detector import BodyDetector
from affect_node.vision.body_search import BodySearch


class Scene:
    def __init__(self, settings: Settings, crop_size: int, names: Iterator[str]) -> None:
        limit_threads(settings.threads)
        self._faces = face_source(settings, crop_size, names)
        self._bodies = _body_source(settings, names)
        self.ids: set[str] = set()  # of everyone in view, and of those who may come back
        self._follows_on = False
        self.apply(settings)

    def reset(self) -> None:
        self._faces.reset()
        if self._bodies:
            self._bodies.reset()
        self._follows_on = False

    def interrupt(self) -> None:
        """The next frame is of the same room, but does not follow on from the last."""
        self._faces.interrupt()
        if self._bodies:
            self._bodies.interrupt()
        self._follows_on = False

    def apply(self, settings: Settings) -> None:
        """Take the settings that can change while running."""
        self._faces.apply(settings)
        regions = np.reshape(settings.ignore_regions, (-1, 4)).tolist()
        self._ignored = [one for one in regions if one[2] > one[0] and one[3] > one[1]]

    def split(self, seen: Sighting) -> Sighting:
        """End an id that has passed to another person, and give that person's sighting a new one.

        Another detector's ids stay as they are.
        """
        name = self._faces.rename(seen.id)
        if isinstance(self._bodies, FoundBodies):
            self._bodies.drop(seen.id)
            seen = replace(seen, posture=None)
        self.ids = self.ids - {seen.id} | {name}
        return replace(seen, id=name)

    def observe(self, view: View, now: float) -> list[Sighting]:
        faces = self._faces.update(view, now)
        in_sight = {
            name: face.place for name, face in faces.items() if face.place and face.in_sight
        }
        upright = self._faces.upright
        bodies = self._bodies.update(view, in_sight, upright, now) if self._bodies else {}
        for name, body in bodies.items():
            if name not in in_sight and body.seen_at == now:
                self._faces.expect(name, body.head, now)
        sightings = [
            _sighting(name, faces.get(name), bodies.get(name), view) for name in faces | bodies
        ]
        if not self._follows_on:
            sightings = [replace(seen, may_be_still=True) for seen in sightings]
        self._follows_on = True
        self.ids = set(self._faces.ids).union(*(sighting.ids for sighting in sightings))
        self.ids.update(self._bodies.ids if self._bodies else ())
        return [seen for seen in sightings if not self._is_ignored(seen, view)]

    def _is_ignored(self, seen: Sighting, view: View) -> bool:
        (left, top, width, height), size = seen.box, view.size
        x, y = (left + width / 2) / size[0], (top + height / 2) / size[1]
        return any(one[0] <= x <= one[2] and one[1] <= y <= one[3] for one in self._ignored)


def _body_source(settings: Settings, names: Iterator[str]) -> FoundBodies | ReportedBodies | None:
    if settings.body_source == "none":
        return None
    if settings.body_source == "camera":
        models = settings.models_folder, settings.threads
        return FoundBodies(BlazePose(*models), BodySearch(BodyDetector(*models)), names)
    return ReportedBodies()


def _sighting(
    name: str, face: TrackedFace | None, body: TrackedBody | None, view: View
) -> Sighting:
    place = face.place if face else None
    if body and not (face and face.in_sight):
        place = body.head
    box = place.box(*view.size) if place else (0, 0, 0, 0)
    return Sighting(name, box, face, body.posture if body else None)
