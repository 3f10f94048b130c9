"""Users' text as pixels, in any script. OpenCV 4 draws only ASCII."""

import logging
import re
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

_FIRST_EAST_ASIAN = "\u2e80"
_NO_LETTER = "\U0010ffff"  # which every font draws as its box
_ASCENT = 0.85  # of the em


def legible(text: str) -> str:
    """Without the control characters that would steer a terminal or break a line."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


@lru_cache(maxsize=256)
def lettered(text: str, size: int, ink: tuple[int, ...], paper: tuple[int, ...]) -> np.ndarray:
    """One line, `size` pixels to the em, with a margin."""
    fonts = groupby(re.findall(r" *[^ ]+ *", legible(text)), _font_file)
    runs = [(_font(file, size), "".join(words)) for file, words in fonts]
    margin = round(size / 4)
    lefts = list(accumulate((font.getlength(run) for font, run in runs), initial=margin))
    label = Image.new("RGB", (round(lefts[-1]) + margin, size + 2 * margin), paper)
    baseline = margin + _ASCENT * size
    for left, (font, run) in zip(lefts, runs, strict=False):
        ImageDraw.Draw(label).text((left, baseline), run, ink, font, anchor="ls")
    return np.asarray(label)


@lru_cache(maxsize=32)
def _font(file: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size)


def _font_file(word: str) -> str:
    """DejaVu Sans if it has every letter, and else Noto's font for the word's script."""
    usual = str(_usual_font().path)
    if not (letter := next(filter(_is_missing, word), "")):
        return usual
    script = "CJK" if letter >= _FIRST_EAST_ASIAN else unicodedata.name(letter).split()[0].title()
    return _noto_file(script) or usual


@lru_cache(maxsize=4096)
def _is_missing(letter: str) -> bool:
    return bytes(_usual_font().getmask(letter)) == bytes(_usual_font().getmask(_NO_LETTER))


@cache
def _noto_file(script: str) -> str | None:
    suffix, package = ("ttc", "cjk") if script == "CJK" else ("ttf", "core")
    for style in ("Sans", "Serif"):
        with suppress(OSError):
            return str(ImageFont.truetype(f"Noto{style}{script}-Regular.{suffix}").path)
    logging.getLogger(__name__).warning(
        "%s letters are drawn as boxes: `sudo apt install fonts-noto-%s`", script, package
    )
    return None


@cache
def _usual_font() -> ImageFont.FreeTypeFont:
    matplotlib = find_spec("matplotlib")  # found, but not imported, which is slow
    assert matplotlib and matplotlib.origin
    shipped = Path(matplotlib.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"
    # Debian's matplotlib leaves its fonts to the system, where Pillow finds them by name.
    file = str(shipped) if shipped.exists() else shipped.name
    return ImageFont.truetype(file, 20, layout_engine=ImageFont.Layout.BASIC)
