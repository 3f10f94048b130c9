"""A DataFrame as the rows of a CSV file, so that the same code reads and checks both."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from affect_node.errors import AffectError
from affect_node.support.tables import Row


def frame_rows(frame: pd.DataFrame, title: Path) -> Iterator[Row]:
    """`title` stands for the file's name in messages. Lines count from 1."""
    header = [str(name).strip().lower() for name in frame.columns]
    if "source" not in header:
        raise AffectError(f"{title} has no column named source")
    for line, values in enumerate(frame.itertuples(index=False, name=None), start=1):
        cells = ("" if pd.isna(value) else str(value).strip() for value in values)
        yield Row(title, line, dict(zip(header, cells, strict=True)), header)
