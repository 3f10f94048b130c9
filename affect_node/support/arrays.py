"""Named arrays as bytes, and back. What is read back is checked, not trusted."""

import zlib
from collections.abc import Mapping

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

_LARGEST_VALUE = 1e9
_MOST_BYTES = 150_000_000


def packed(arrays: Mapping[str, np.ndarray]) -> bytes:
    """Compressed, which also gives it a checksum."""
    content = save({name: np.ascontiguousarray(array) for name, array in arrays.items()})
    return zlib.compress(content, 1)


def packed_files(files: Mapping[str, bytes]) -> bytes:
    return packed({name: np.frombuffer(content, np.uint8) for name, content in files.items()})


class Arrays:
    """Raises ValueError for anything but finite numbers of the shape that is asked for."""

    def __init__(self, safetensors: bytes) -> None:
        try:
            self._arrays = load(safetensors)
        except (SafetensorError, KeyError, TypeError) as error:
            raise ValueError("not a safetensors file") from error

    @classmethod
    def unpack(cls, content: bytes) -> "Arrays":
        reader = zlib.decompressobj()
        try:
            whole = reader.decompress(content, _MOST_BYTES)
        except zlib.error as error:
            raise ValueError("a checksum does not match") from error
        if not reader.eof:
            raise ValueError("it is cut short")
        return cls(whole)

    def files(self) -> dict[str, bytes]:
        return {name: array.tobytes() for name, array in self._arrays.items()}

    def floats(self, name: str, *shape: int | None) -> np.ndarray:
        """None stands for any length."""
        array = self._arrays.get(name, np.array(np.nan)).astype(float)
        fits = array.ndim == len(shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
        )
        if not (fits and (np.abs(array) < _LARGEST_VALUE).all()):
            raise ValueError(f"{name} is not as it was written")
        return array

    def indices(self, name: str, count: int, below: float = _LARGEST_VALUE) -> np.ndarray:
        array = self.floats(name, count)
        if not ((array >= 0) & (array < below)).all():
            raise ValueError(f"{name} is out of range")
        return array.astype(int)
