"""What a summary needs of each frame, whichever file it came from."""

import math
import unicodedata
from typing import NamedTuple

from affect_node.categories import CATEGORIES, UNCERTAIN

LABELS = (*CATEGORIES, UNCERTAIN)
_LAST_DATE = 2**33


class Appearance(NamedTuple):
    """One person in one frame."""

    id: str
    name: str  # empty for a stranger
    emotion: str
    valence: float
    arousal: float
    attention: float  # NaN in the results of version 0.2
    is_picture: bool
    mood: float = math.nan  # its valence; NaN in results that are too old to have it

    def checked(self) -> "Appearance":
        if self.emotion not in LABELS:
            raise ValueError(f"emotion is {self.emotion!r}, not one of {', '.join(LABELS)}")
        if not (abs(self.valence) <= 1 and abs(self.arousal) <= 1):
            raise ValueError("valence and arousal must be numbers from -1 to 1")
        if abs(self.mood) > 1:
            raise ValueError("the mood's valence must be from -1 to 1")
        if self.attention < 0 or self.attention > 1:
            raise ValueError("attention must be from 0 to 1")
        return self


NOBODY = Appearance("", "", "", math.nan, math.nan, math.nan, False)


class Moment(NamedTuple):
    source: str
    time: float
    people: list[Appearance]
    frame: float = 0  # its number, in a table: those leave out the frames with nobody in them


def checked_time(seconds: float) -> float:
    if not abs(seconds) < _LAST_DATE:
        raise ValueError(f"the time {seconds:g} is not in seconds")
    return seconds


def composed(text: str) -> str:
    """macOS spells an accented letter as two characters, where others use one."""
    return unicodedata.normalize("NFC", text)
