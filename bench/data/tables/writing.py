"""Writing tables that a spreadsheet opens as text."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from bench.cache import write_atomically
from bench.data.files import format_of

# A spreadsheet would run a cell that starts with one of these, unless an apostrophe comes first.
_FORMULA = re.compile(r"^(?='*[=+\-@\t\r])")
_GUARD = re.compile(r"^'(?='*[=+\-@\t\r])")


def write_table(path: Path, rows: Iterable[Iterable[object]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="," if format_of(path) == ".csv" else "\t", lineterminator="\n")
    writer.writerows([guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    write_atomically(path, text.getvalue().encode())


def guarded(cell: str) -> str:
    return _FORMULA.sub("'", cell)


def unguarded(cell: str) -> str:
    """A cell as it was before `write_table` guarded it."""
    return _GUARD.sub("", cell)
