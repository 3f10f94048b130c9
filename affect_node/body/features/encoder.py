"""Joints in, network inputs out, a frame at a time.

Training steps many clips side by side and the node steps one, through the same code.
"""

from dataclasses import dataclass

import numpy as np

from affect_node.body.clip import RATE, side_by_side
from affect_node.body.config import FeatureConfig
from affect_node.body.features import forms
from affect_node.body.features.body_frame import BodyFrame
from affect_node.body.features.gaps import GapBridge
from affect_node.body.features.history import LogSummaries, RecentFrames, Rows, Summaries
from affect_node.body.features.upper_body import upper_body_descriptor
from affect_node.body.joints import JOINTS, NECK

_EVERY_ROW = slice(None)


@dataclass(frozen=True)
class Layout:
    """Inputs are (values, channels): the modalities' values in turn, visible channels first."""

    modality_widths: tuple[int, ...]
    channels: int
    visible_channels: int

    @property
    def shape(self) -> tuple[int, int]:
        return sum(self.modality_widths), self.channels


class Encoder:
    def __init__(self, config: FeatureConfig) -> None:
        self._config = config
        self._bridge, self._frame = GapBridge(), BodyFrame()
        summaries = LogSummaries if config.log_movement else Summaries
        self._history = (summaries if config.summaries else RecentFrames)(config.history)
        self._previous: np.ndarray | float = np.nan

    def step(self, joints: np.ndarray) -> None:
        """Take the next frame at RATE: (clips, people, 21, D) with y up and NaN where missing."""
        joints = self._bridge.step(joints)
        if not self._config.travel:
            joints = joints - joints[..., NECK, None, :]
        self.to_body = to_body = self._frame.step(joints)
        velocities = (joints - self._previous) @ to_body
        if not self._config.log_movement:  # whose floor is a jitter in metres a frame
            velocities *= RATE
        self._previous = joints
        self._parts = self._describe(joints, velocities, to_body)
        values = np.concatenate(self._parts, axis=-1, dtype=np.float32)
        self._history.push(values.reshape(len(joints), -1))

    def inputs(self, rows: Rows = _EVERY_ROW) -> np.ndarray:
        """The current frame and its history, (rows, values, channels), NaN where unknown."""
        return np.array(self._history.channels(rows)).transpose(1, 2, 0)

    def _describe(
        self, world: np.ndarray, velocities: np.ndarray, to_body: np.ndarray
    ) -> list[np.ndarray]:
        """Each half's values, (clips, people, n)."""
        joints = world @ to_body
        if self._config.form == "upper":
            return [upper_body_descriptor(joints)]
        if self._config.form == "body":
            upper, lower = forms.body_centred(joints)
        else:
            upper, lower = forms.rich(joints, velocities)
            if self._config.people == 2:
                upper += forms.toward_partner(joints, world[:, ::-1] @ to_body)
        return [np.concatenate(half, axis=-1) for half in (upper, lower)]

    @classmethod
    def layout(cls, config: FeatureConfig) -> Layout:
        encoder = cls(config)
        encoder.step(np.full((1, config.people, len(JOINTS), config.dimensions), np.nan))
        halves = tuple(part.shape[-1] for part in encoder._parts)
        widths = {
            "whole": (sum(halves) * config.people,),
            "people": (sum(halves),) * config.people,
            "halves": halves * config.people,
        }[config.modalities]
        return Layout(widths, encoder.inputs().shape[-1], encoder._history.visible_channels)


def encode_at(config: FeatureConfig, motions: list[np.ndarray], times: np.ndarray) -> np.ndarray:
    """Inputs (motions, K, values, channels) at the frames `times` (motions, K) of each motion."""
    inputs = np.empty((*times.shape, *Encoder.layout(config).shape), np.float32)
    encoder = Encoder(config)
    for time, joints in enumerate(side_by_side(motions, at_least=times.max() + 1)):
        encoder.step(joints)
        rows, places = np.nonzero(times == time)
        inputs[rows, places] = encoder.inputs(rows)
    return inputs
