"""Whom the robot should heed: the living, then a resident, then who attends, then the nearest."""

from collections.abc import Container, Iterable

from affect_node.record import Person

_HYSTERESIS = 1.25  # how much nearer another must be to take the focus


def choose_focus(
    people: Iterable[Person], attending: Container[str], current: str | None
) -> str | None:
    def claim(person: Person) -> tuple[bool, bool, bool, float]:
        nearness = 1 / person.position[2] if person.position else 0
        loyalty = _HYSTERESIS if person.id == current else 1
        return not person.is_picture, bool(person.name), person.id in attending, nearness * loyalty

    chosen = max(people, key=claim, default=None)
    return chosen.id if chosen else None
