"""A study's own faces and skeletons, as data sets that `affect train` reads once labelled."""

import base64
import csv
import io
import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from zipfile import ZipFile

import numpy as np

from affect_node.body.formats.data_set import write_data_set
from affect_node.body.formats.tracks import clip_of
from affect_node.body.joints import BLAZEPOSE
from affect_node.body.skeleton import Skeleton
from affect_node.errors import AffectError
from affect_node.offline.findings import Reading
from affect_node.offline.outputs import Writer
from affect_node.support.progress import note
from affect_node.support.tables import as_text

_SHORTEST_CLIP_SECONDS = 1.0
_Track = tuple[str, str]  # source and id


class _People:
    """Who each track is. A resident's name comes late, and then holds for the whole track."""

    def __init__(self) -> None:
        self._names: dict[_Track, str] = {}

    def see(self, reading: Reading) -> None:
        for person in reading.record["people"]:
            if person["name"]:
                self._names[reading.source, person["id"]] = person["name"]

    def __getitem__(self, track: _Track) -> str:
        return self._names.get(track) or _printable(":".join(track))


@contextmanager
def saving_faces(folder: Path) -> Iterator[Writer]:
    people = _People()
    faces: list[tuple[str, _Track, float]] = []
    with TemporaryFile(dir=_parent_of_unused(folder)) as spool, ZipFile(spool, "w") as archive:

        def write(reading: Reading) -> None:
            people.see(reading)
            for name, png in reading.faces.items():
                file = f"{len(faces):06}_{name}.png"
                archive.writestr(file, base64.b64decode(png))
                faces.append((file, (reading.source, name), reading.seconds))

        yield write
        if not faces:
            note(f"no face was seen, so nothing is saved in {folder}")
            return
        table = io.StringIO()
        rows = csv.writer(table, lineterminator="\n")
        rows.writerow(("path", "label", "person", "source", "time"))
        rows.writerows(
            (file, "", as_text(people[track]), as_text(_printable(track[0])), seconds)
            for file, track, seconds in faces
        )
        archive.writestr("labels.csv", table.getvalue())
        with _filling(folder) as draft:
            archive.extractall(draft)


@contextmanager
def saving_skeletons(folder: Path) -> Iterator[Writer]:
    _parent_of_unused(folder)
    people = _People()
    tracks: defaultdict[_Track, dict[float, Skeleton]] = defaultdict(dict)

    def write(reading: Reading) -> None:
        people.see(reading)
        for name, joints in reading.poses.items():
            poses, points = tracks[reading.source, name], np.array(joints, np.float32)
            if not poses or reading.seconds > next(reversed(poses)):
                poses[reading.seconds] = Skeleton(BLAZEPOSE, points[:, :2], points[:, 2])

    yield write
    clips = [
        clip_of(
            _printable(":".join(track)),
            poses,
            {"affect": "", "action": "", "actor": people[track], "source": _printable(track[0])},
        )
        for track, poses in tracks.items()
        if max(poses) - min(poses) >= _SHORTEST_CLIP_SECONDS
    ]
    if not clips:
        note(f"no body was seen for a second, so nothing is saved in {folder}")
        return
    with _filling(folder) as draft:
        write_data_set(clips, draft)


def _parent_of_unused(folder: Path) -> Path:
    """Refuse a folder that is in use, since its labels may have taken hours to fill in."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise AffectError(f"{folder} is in use: name a new or empty folder")
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise AffectError(f"{folder} cannot be made in {existing}")
    return existing


@contextmanager
def _filling(folder: Path) -> Iterator[Path]:
    """Yield a draft folder, whose files move into `folder` if the block succeeds."""
    _parent_of_unused(folder)
    draft = folder / ".draft"
    folder.mkdir(0o700, parents=True, exist_ok=True)
    draft.mkdir()
    try:
        yield draft
        for file in list(draft.iterdir()):
            file.rename(folder / file.name)
    finally:
        shutil.rmtree(draft)


def _printable(name: str) -> str:
    """A file's name need not be valid Unicode."""
    return name.encode(errors="replace").decode()
