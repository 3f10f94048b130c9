"""Which residents are there, for a behaviour that starts late. It agrees with the events."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from affect_node.record import Event, Header, Person


@dataclass(frozen=True)
class _Announced:
    """What the events have said of one id."""

    attending: bool = False
    mood: str = "neutral"


@dataclass(frozen=True)
class _LastSeen:
    id: str | None = None  # None once they have gone
    mood: str | None = None
    at: Header | None = None


class Presence:
    def __init__(self) -> None:
        self._announced: dict[str, _Announced] = {}  # by id, from `arrived` to `left`
        self._residents: dict[str, _LastSeen] = {}  # by name

    def hear(self, event: Event) -> None:
        state = self._announced.get(event.id, _Announced())
        if event.event in ("attending", "looked_away"):
            state = replace(state, attending=event.event == "attending")
        self._announced[event.id] = replace(state, mood=event.details.get("mood", state.mood))
        if event.event == "left":
            del self._announced[event.id]

    def see(self, people: Iterable[Person], header: Header) -> None:
        """Call it after the frame's events. A photograph of a resident is not the resident."""
        names = {one.id: None if one.is_picture else one.name for one in people}
        for name, last in self._residents.items():
            if last.id in names and names[last.id] != name:
                self._residents[name] = replace(last, id=None)
        for track, shown in names.items():
            if shown and (state := self._announced.get(track)):
                self._residents[shown] = _LastSeen(track, state.mood, header)

    def records(self, names: Sequence[str], tracks: Container[str]) -> list[dict[str, Any]]:
        """Of these residents. All other names, and all ids but these `tracks`, are forgotten."""
        self._announced = {key: one for key, one in self._announced.items() if key in tracks}
        self._residents = {name: self._residents.get(name, _LastSeen()) for name in names}
        return [self._record(name, last) for name, last in self._residents.items()]

    def _record(self, name: str, last: _LastSeen) -> dict[str, Any]:
        state = self._announced.get(last.id or "")
        return {
            "name": name,
            "in_view": bool(state),
            "id": state and last.id,
            "attending": bool(state and state.attending),
            "mood": last.mood,
            "last_seen": last.at and {"sec": last.at.sec, "nanosec": last.at.nanosec},
        }
