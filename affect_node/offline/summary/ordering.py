"""Sorting names and labels as a person would."""

import re
import unicodedata

import pandas as pd


def ranks(texts: pd.Series) -> pd.Series:
    """Numbers go by their value, and letters without regard to case or accents."""
    in_order = sorted(texts.unique(), key=lambda text: (_parts(str(text)), text))
    return texts.map({text: rank for rank, text in enumerate(in_order)})


def _parts(text: str) -> list[str | float]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    parts = re.split(r"((?:^-)?\d+(?:\.\d+)?)", plain)
    return [float(part) if place % 2 else part for place, part in enumerate(parts)]
