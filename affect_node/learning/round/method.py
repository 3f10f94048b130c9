"""The parts of the method. The node uses them all; the benchmark takes them out one by one."""

from collections.abc import Callable
from dataclasses import dataclass

from affect_node.learning.round.labels import Evidence, Labels, confident_labels


@dataclass(frozen=True)
class Method:
    label: Callable[[Evidence], Labels] = confident_labels
    follows_tracks: bool = True
    aligns_camera: bool = True
    tunes_trunk: bool = True
    trains_branches: bool = True
    anchors: bool = True
    gated: bool = True
