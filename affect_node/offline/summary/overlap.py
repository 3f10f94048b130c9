"""Counting time once, however many cameras saw it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


def counted_once(spans: pd.DataFrame, keys: Sequence[str]) -> pd.Series:
    """Each row's seconds, where rows with equal `keys` share the time in which they overlap."""
    groups = spans.groupby([*keys, "clock"], sort=False).ngroup().to_numpy()
    starts = spans["start"].to_numpy()
    edges = np.concatenate([starts, starts + spans["duration"].to_numpy()])
    order = np.lexsort((edges, np.tile(groups, 2)))
    # The number of rows that cover the time after each edge. It is 0 between two groups.
    depth = np.cumsum(np.repeat([1, -1], len(spans))[order])[:-1]
    shares = np.diff(edges[order]) * (depth > 0) / np.maximum(depth, 1)
    elapsed = np.zeros(len(edges))
    elapsed[order[1:]] = np.cumsum(shares)
    return pd.Series(elapsed[len(spans) :] - elapsed[: len(spans)], spans.index)
