"""The eight emotion categories and the ways people spell them."""

from affect_node.errors import AffectError

CATEGORIES = ("neutral", "happy", "sad", "surprise", "fear", "disgust", "anger", "contempt")
UNCERTAIN = "uncertain"

_SPELLINGS = {
    "happiness": "happy",
    "joy": "happy",
    "sadness": "sad",
    "surprised": "surprise",
    "fearful": "fear",
    "scared": "fear",
    "afraid": "fear",
    "disgusted": "disgust",
    "angry": "anger",
    "contemptuous": "contempt",
} | {category: category for category in CATEGORIES}


def category_named(text: str) -> str | None:
    """The category that `text` spells, in any letter case, or None."""
    return _SPELLINGS.get(text.strip().lower())


def category_index(text: str) -> int:
    if not (category := category_named(text)):
        raise AffectError(f"{text!r} is none of {', '.join(CATEGORIES)}")
    return CATEGORIES.index(category)
