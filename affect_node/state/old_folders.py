"""State folders of formats 1 and 2, which are converted once."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from affect_node.errors import AffectError
from affect_node.face.config import CAMERA_FOLDER
from affect_node.learning.model import PersonalModel
from affect_node.learning.network import FaceNetwork, files_of, key_of
from affect_node.state.database import HOME, UnreadableState
from affect_node.state.merging import merge
from affect_node.state.old_parts import network_of, network_under, profile_from, shared_from
from affect_node.state.transaction import Transaction
from affect_node.state.transfer import Card

MARKER_FILE = "state.json"
_KEY = "[0-9a-f]" * 16
# What only we wrote, and where. Any one will do, since the others may be damaged.
_MARKS = {
    MARKER_FILE: b'"next_version"',
    "version-*/version.json": b'"parent"',
    f"residents/{_KEY}/resident.json": b'"views"',
    "kept/network-*/checksums.json": b'"model.onnx"',
}
_OURS = (
    *("version-[0-9]*", ".version-*.draft", "candidate.draft"),
    *(f"residents/{_KEY}", f"residents/.{_KEY}.draft", f"kept/*-{_KEY}", "kept/.*.draft"),
)
_DAMAGE = FileNotFoundError, ValueError, KeyError, TypeError, AffectError


def is_marked(folder: Path) -> bool:
    files = ((path, mark) for pattern, mark in _MARKS.items() for path in folder.glob(pattern))
    return any(path.is_file() and mark in path.read_bytes() for path, mark in files)


def delete(folder: Path) -> None:
    for path in (path for pattern in _OURS for path in folder.glob(pattern) if path.is_dir()):
        shutil.rmtree(path)
    for name in ("residents", "kept"):
        with suppress(OSError):  # it is gone, or holds something of the user's
            (folder / name).rmdir()


def convert(folder: Path, state: Transaction, is_own: bool) -> None:
    """`is_own` for the database's own folder, whose versions and log carry over. Of another, the
    residents are merged in, and what answers for strangers if nothing does yet."""
    summary, versions = _summary(folder), _versions(folder)
    in_use = summary.get("in_use", max(versions, default=0))
    chain, camera = [], ("", "")
    for number in sorted(versions, reverse=True):
        if number <= in_use:
            try:
                chain.append((number, _home_model(folder, number, versions[number], state)))
            except _DAMAGE:
                state.log("damaged", f"version {number} could not be converted")
                continue
            in_use = min(versions[number].get("parent", 0), number - 1)
    if chain and (contents := versions[chain[0][0]].get("contents")):
        camera = contents["network"], contents["camera"]
    if is_own:
        _carry_over(summary, versions, chain, state)
    elif chain and HOME not in state.roster().models:
        state.save_model(HOME, chain[0][1], None)
    for own in _resident_folders(folder):
        _convert_resident(folder, own, camera, state, is_own)
    state.drop_unused_networks()


def _summary(folder: Path) -> dict[str, Any]:
    with suppress(FileNotFoundError, ValueError):
        summary = dict(json.loads((folder / MARKER_FILE).read_bytes()))
        if isinstance(in_use := summary.get("in_use"), dict):  # format 1: one for each factory
            log = summary["log"]
            summary["in_use"] = log[-1]["model_version"] if log else max(in_use.values(), default=0)
        return summary
    return {}


def _versions(folder: Path) -> dict[int, dict[str, Any]]:
    versions = {}
    for file in folder.glob("version-*/version.json"):
        with suppress(ValueError):
            versions[int(file.parent.name.removeprefix("version-"))] = json.loads(file.read_bytes())
    return versions


def _home_model(folder: Path, number: int, version: dict, state: Transaction) -> PersonalModel:
    if version["format"] == 1:  # a whole retrained model
        files = files_of(folder / f"version-{number}")
        _check(files, version["checksums"])
        network = FaceNetwork.from_files(key_of(files), files, source=None)
        state.keep_network(network, files)
        return PersonalModel(network)
    contents = version["contents"]
    if not contents["network"]:
        return state.roster().untrained
    network = _network(folder, contents["network"], contents["camera"], state)
    if not contents["shared"]:
        return PersonalModel(network)
    return shared_from(network, _kept(folder, contents["shared"])["branches.safetensors"])


def _carry_over(summary: dict, versions: dict, chain: list, state: Transaction) -> None:
    for number, model in reversed(chain):
        state.run("INSERT INTO versions VALUES (?, ?)", [number, versions[number]["created"]])
        state.save_model(HOME, model, None, number)
    next_version = max(summary.get("next_version", 1), max(versions, default=0) + 1)
    state.run(
        "UPDATE household SET next_version = ?, rounds = ?",
        [next_version, summary.get("rounds", 0)],
    )
    for event in summary.get("log", [])[-30:]:
        state.run("INSERT INTO log VALUES (NULL, :time, :verdict, :reason, :model_version)", event)


def _resident_folders(folder: Path) -> Iterator[Path]:
    """Unlike `glob`, `iterdir` does not take a folder that cannot be read for an empty one."""
    if (folder / "residents").exists():
        yield from sorted(one for one in (folder / "residents").iterdir() if one.match(_KEY))


def _convert_resident(
    folder: Path, own: Path, camera: tuple[str, str], state: Transaction, is_own: bool
) -> None:
    names = {file.name for file in own.iterdir()}
    try:
        card = Card.model_validate_json((own / "resident.json").read_bytes())
    except (FileNotFoundError, ValueError, AffectError) as error:
        raise UnreadableState(folder, f"{own / 'resident.json'} is damaged") from error
    resident, history = card.resident("excluded" in names), {}
    files = (own / "profile").iterdir() if "profile" in names and not resident.excluded else ()
    if parts := {file.name: file.read_bytes() for file in files if file.name[0] != "."}:
        try:
            key = network_under(parts)
            history = profile_from(
                _network(folder, key, camera[1] * (key == camera[0]), state), parts
            )
        except _DAMAGE:
            state.log("damaged", "what was learned of a resident could not be converted")
    if not is_own:
        merge(state, resident, history[max(history)] if history else None)
        return
    state.save_resident(resident)
    before, newest = None, state.roster().version
    for version, model in sorted(history.items()):
        state.run("INSERT OR IGNORE INTO versions (number) VALUES (?)", [min(version, newest)])
        state.save_model(resident.id, model, before, min(version, newest) if before else 0)
        before = model


def _network(folder: Path, key: str, camera: str, state: Transaction) -> FaceNetwork:
    files = _kept(folder, key)
    network = network_of(files)
    state.keep_network(network, files)
    if camera:
        files |= {f"{CAMERA_FOLDER}/{name}": one for name, one in _kept(folder, camera).items()}
        plain, network = network, network_of(files)
        state.keep_network(network, files, plain.key)
    return network


def _kept(folder: Path, key: str) -> dict[str, bytes]:
    files = {file.name: file.read_bytes() for file in (folder / "kept" / key).iterdir()}
    _check(files, json.loads(files.pop("checksums.json")))
    return files


def _check(files: dict[str, bytes], checksums: dict[str, str]) -> None:
    if any(hashlib.sha256(files[name]).hexdigest() != checksums[name] for name in files):
        raise ValueError("a checksum does not match")
