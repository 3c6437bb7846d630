"""Tables in text, with any usual separator and with titles above the header."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bench.data.files import MAX_NOTE_CHARACTERS, read_lines
from bench.data.tables.columns import TITLE_ROWS, Columns, MissingColumns, Row
from bench.errors import blaming, file_error

_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\x1f"


class _Header(NamedTuple):
    line: int
    positions: dict[str, int]
    width: int
    separator: str
    spaced: bool
    """Whether a space follows each separator, and so is no part of a cell."""


def rows(path: Path, columns: Columns) -> Iterator[tuple[str, Row]]:
    lines = read_lines(path)
    header = _find_header(path, lines, columns)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_NOTE_CHARACTERS))
    skip_spaces = header.spaced or "text" not in header.positions
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=skip_spaces, strict=True)
    line = header.line + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells[header.width :])):
                remedy = f'Put quotes around a cell that holds "{header.separator}".'
                raise file_error(path, line, f"more cells than the header has. {remedy}")
            row = columns.row(cells, header.positions)
            if any(map(str.strip, cells)) and not columns.repeats_header(row):
                yield f"line {line}", row
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise file_error(path, line, f"{error}. Check the quotation marks in this row.") from error


def _find_header(path: Path, lines: Iterator[str], columns: Columns) -> _Header:
    """The header is the first row that has the required names under one of the separators."""
    line = 0
    for line, content in enumerate(islice(lines, TITLE_ROWS), 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([content[:10_000]], delimiter=separator, skipinitialspace=True))
            with blaming(path, line):
                positions = columns.find(cells)
            if positions:
                spaced = 0 < len(cells) - 1 <= content.count(f"{separator} ")
                return _Header(line, positions, len(cells), separator if cells[1:] else _NO_SEPARATOR, spaced)
    if not line:
        raise MissingColumns(f"{path} is empty.")
    raise columns.missing(
        path, f"Name them in the first {TITLE_ROWS} lines, with tabs, commas or semicolons between."
    )
