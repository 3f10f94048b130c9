"""CSV files, read as spreadsheets save them and written so that spreadsheets open them safely."""

import csv
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from affect_node.errors import AffectError

_DELIMITERS = ",;\t"
_HEADER_SEARCH_LINES = 20


@dataclass(frozen=True)
class Row:
    """One line of a table. Column names are lower case, and cells are stripped."""

    path: Path
    line: int
    cells: dict[str, str]
    header: Sequence[str] = ()
    delimiter: str = ","

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def number(self, column: str) -> float | None:
        """The cell as a number, with a decimal point or comma, or None if it is empty."""
        if not self[column]:
            return None
        try:
            value = float(self[column].replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{column} is {self[column]!r}, not a number")
        return value

    def error(self, cause: str) -> AffectError:
        return AffectError(f"{self.path}, line {self.line}: {cause}")


def read_rows(path: Path, key_columns: Collection[str]) -> Iterator[Row]:
    """Stream the rows under the header, which is the first line to name one of `key_columns`."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            header_line, delimiter, header = _find_header(path, file, key_columns)
            reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
            for cells in reader:
                stripped = [cell.strip() for cell in cells]
                named = dict(zip(header, stripped, strict=False))
                named.pop("", None)
                row = Row(path, header_line + reader.line_num, named, header, delimiter)
                if any(stripped[len(header) :]):
                    raise row.error(f"{len(cells)} cells under {len(header)} column names")
                if any(stripped):
                    yield row
    except UnicodeDecodeError as error:
        raise AffectError(f"{path} is not UTF-8 text: save it as CSV UTF-8") from error
    except csv.Error as error:
        raise AffectError(f"{path} is not valid CSV: {error}") from error


def _find_header(
    path: Path, lines: Iterator[str], key_columns: Collection[str]
) -> tuple[int, str, list[str]]:
    for number, line in enumerate(islice(lines, _HEADER_SEARCH_LINES), start=1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            header = [cell.strip().lower() for cell in cells]
            if not set(header).isdisjoint(key_columns):
                if repeated := {name for name in header if name and header.count(name) > 1}:
                    raise AffectError(f"{path}, line {number}: two columns named {min(repeated)}")
                return number, delimiter, header
    raise AffectError(f"{path} has no header with a column named {' or '.join(key_columns)}")


def as_text(cell: str) -> str:
    """Guard a user's text, which a spreadsheet would otherwise run as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def unguarded(cell: str) -> str:
    """The text that `as_text` was given."""
    return cell[1:] if cell.startswith("'") and as_text(cell[1:]) == cell else cell
