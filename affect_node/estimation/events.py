"""What has just changed about a person, said once."""

from collections.abc import Iterator

from affect_node.categories import UNCERTAIN
from affect_node.estimation.averages import Debounced
from affect_node.record import Event, Person

_ARRIVAL_SECONDS = 0.3
_ABSENCE_SECONDS = 5.0  # longer than the robot takes to look elsewhere and back
_CHANGE_SECONDS = 1.0  # for which a new emotion or mood must hold


class Announcer:
    """The events of one id. `arrived` and `left` alternate, and all others lie between them."""

    def __init__(self, track: str) -> None:
        self._track = track
        self._present = Debounced(False)
        self._begin()

    def _begin(self) -> None:
        self._name: str | None = None  # the last that was announced
        self._emotion, self._mood = Debounced(UNCERTAIN), Debounced("neutral")
        self._attending = False

    def seen(self, person: Person, attending: bool, mood: str, now: float) -> Iterator[Event]:
        def event(kind: str, **details: str | float) -> Event:
            return Event(kind, self._track, person.name, details)

        if self._present.changes_to(True, now, _ARRIVAL_SECONDS):
            yield event("arrived")
        if not self._present.value:
            return
        if person.name and person.name != self._name:
            self._name = person.name
            yield event("recognised")
        if attending != self._attending:
            self._attending = attending
            yield event("attending" if attending else "looked_away")
        if person.is_picture:
            return
        # A spell of `uncertain` is no change of emotion.
        emotion = self._emotion.value if person.emotion == UNCERTAIN else person.emotion
        if self._emotion.changes_to(emotion, now, _CHANGE_SECONDS):
            yield event("emotion", emotion=emotion, confidence=person.confidence)
        if self._mood.changes_to(mood, now, _CHANGE_SECONDS):
            yield event("mood", mood=mood, **vars(person.mood))

    def missed(self, now: float, for_good: bool) -> Iterator[Event]:
        if self._present.changes_to(False, now, 0 if for_good else _ABSENCE_SECONDS):
            yield Event("left", self._track, self._name)
            self._begin()

    def drop_name(self) -> None:
        """The name has gone to another id, or is forgotten, so `left` must not give it."""
        self._name = None
