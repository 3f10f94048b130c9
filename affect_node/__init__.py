"""Facial and bodily affect for social robots."""

import importlib
import os
from typing import TYPE_CHECKING, Any

# onnxruntime's official builds report usage unless this is set before they are first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from affect_node.api import analyze, summarize
    from affect_node.errors import AffectError
    from affect_node.face.runtime import FaceModel
    from affect_node.perceiver import Perceiver
    from affect_node.settings import Settings

__all__ = ["AffectError", "FaceModel", "Perceiver", "Settings", "analyze", "summarize"]

_HOMES = {
    "AffectError": "errors",
    "FaceModel": "face.runtime",
    "Perceiver": "perceiver",
    "Settings": "settings",
    "analyze": "api",
    "summarize": "api",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `affect --help` waits for no numerical library."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
