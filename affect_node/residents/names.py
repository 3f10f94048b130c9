"""Residents' names, which are users' text, and go into records, tables and requests."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache

from affect_node.errors import AffectError

LONGEST_NAME = 64
_ASCII_PUNCTUATION = " _-.,'()"
_KINSHIP = re.compile(r"(?<= \w)/(?=\w )")  # "s/o", son of, and the like
_JOINERS = "\u200c\u200d"


def checked_name(text: str) -> str:
    """Composed and trimmed. No name can be taken for a path, a formula, an option or markup."""
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise AffectError(f"a name needs 1 to {LONGEST_NAME} characters")
    if not (name[0].isalnum() and all(map(_belongs_in_a_name, _KINSHIP.sub("", name)))):
        raise AffectError(
            f"{name!r} cannot be a name: start with a letter or digit, and use only those, "
            "spaces and _ - . , ' ( )"
        )
    return name


@lru_cache(256)
def name_or_none(text: str) -> str | None:
    """The checked name, or None if it is invalid: a person manager's ids must not raise."""
    with suppress(AffectError):
        return checked_name(text)
    return None


def folded(name: str) -> str:
    """A key for comparing names, which ignores letter case and Unicode spelling."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("\u2019", "'").split())


def _belongs_in_a_name(character: str) -> bool:
    """Other scripts have punctuation of their own inside names, as Hebrew and Tibetan do."""
    if character.isascii():
        return character.isalnum() or character in _ASCII_PUNCTUATION
    return unicodedata.category(character)[0] in "LMNP" or character in _JOINERS
