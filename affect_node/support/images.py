"""Pictures from files, bytes and callers, as 8-bit BGR or grey arrays of a bounded size."""

import io
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageOps

from affect_node.errors import AffectError

IMAGE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".avif", ".gif"),
    *(".pgm", ".ppm", ".pbm", ".pnm"),
}
# Photographs that cannot be read, but must never be passed over in silence.
UNREADABLE_SUFFIXES = {
    *(".heic", ".heif", ".hif", ".jxl", ".jp2"),
    *(".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2"),
}
MAX_PIXELS = 64_000_000
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM", "AVIF", "GIF")
_NOT_IN_EVERY_OPENCV = ("AVIF", "GIF")
_DAMAGE = (OSError, ValueError, SyntaxError, RuntimeError, EOFError, Image.DecompressionBombError)
_GLINT_SHARE, _LAMP_SHARE = 0.002, 0.1


def check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise AffectError(f"an image of {width}x{height} is not within 1 to {MAX_PIXELS:,} pixels")


def checked_image(image: Any) -> np.ndarray:
    """The caller's array, if it is an image that we can read."""
    is_bytes = isinstance(image, np.ndarray) and image.dtype == np.uint8
    if not (is_bytes and image.ndim >= 2 and image.shape[2:] in ((), (3,))):
        got = f"{image.dtype} {image.shape}" if isinstance(image, np.ndarray) else repr(type(image))
        raise AffectError(f"an image must be a uint8 array, grey or BGR, not {got}")
    check_size(image.shape[1], image.shape[0])
    return image


def decode_image(data: bytes) -> np.ndarray:
    """JPEG, PNG and the like, upright, as BGR."""
    header = _header(io.BytesIO(data))
    check_size(*header.size)
    image = _by_pillow(header) if header.format in _NOT_IN_EVERY_OPENCV else _by_opencv(data)
    if image is None:
        raise AffectError(f"the image's {len(data)} bytes are damaged or cut short")
    if image.dtype.kind != "u":
        raise AffectError(f"the image's pixels are {image.dtype}, not 8 or 16 bits of light")
    return to_8_bits(image) if image.itemsize > 1 else image


def _by_opencv(data: bytes) -> np.ndarray | None:
    with suppress(cv2.error):
        return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    return None


def _by_pillow(picture: Image.Image) -> np.ndarray | None:
    with suppress(*_DAMAGE):
        rgb = ImageOps.exif_transpose(picture).convert("RGB")
        return cv2.cvtColor(np.asarray(rgb), cv2.COLOR_RGB2BGR)
    return None


def to_8_bits(pixels: np.ndarray) -> np.ndarray:
    """Many 16-bit cameras fill only the low 10 or 12 bits, so keep the top eight in use.

    Glints and lamps are not counted: a patch that is saturated at one level, or a very few pixels.
    """
    sample = pixels.ravel()[:: 1 + pixels.size // 50_000]
    unsaturated = sample[sample < 0.98 * sample.max()]
    scene = unsaturated if len(unsaturated) > (1 - _LAMP_SHARE) * len(sample) else sample
    bits = int(np.quantile(scene, 1 - _GLINT_SHARE)).bit_length()
    return np.minimum(pixels >> max(0, bits - 8), 255).astype(np.uint8)


def pictures_in(path: Path) -> int:
    """How many pictures a file holds: 0 if it is no image, and several for an animation."""
    with suppress(AffectError, TypeError, *_DAMAGE), path.open("rb") as file:
        header = _header(file)
        return 1 if header.format == "MPO" else getattr(header, "n_frames", 1)  # a phone's JPEG
    return 0


def read_image(path: Path) -> np.ndarray:
    if path.suffix.lower() in UNREADABLE_SUFFIXES:
        raise AffectError(f"{path}: {path.suffix[1:].upper()} cannot be read, so export it as JPEG")
    try:
        return decode_image(path.read_bytes())
    except OSError as error:
        raise AffectError(f"{path}: {error.strerror}") from error
    except AffectError as error:
        raise AffectError(f"{path}: {error}") from error


def _header(file: BinaryIO) -> Image.Image:
    """Read the header alone, so that a small file cannot make us allocate a huge image."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return Image.open(file, formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise AffectError(f"the image is far past the limit of {MAX_PIXELS:,} pixels") from error
    except _DAMAGE as error:
        raise AffectError(f"not an image in one of {', '.join(_FORMATS)}") from error
