"""Delimited tables as people save them. Every cell stays text, so `NA` is never a null."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from bench.data.files import read_text
from bench.errors import UserError, file_error

_SEPARATORS = "\t,;|"
_TITLE_ROWS = 20


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number and the named cells of each row that is not empty."""
    text = read_text(path)
    separator, header_line, header = _find_header(path, text, required)
    columns = {name: header.index(name) for name in (*required, *optional) if name in header}
    if repeated := [name for name in columns if header.count(name) > 1]:
        raise file_error(path, header_line, f'two columns are named "{repeated[0]}". Keep one.')
    for line, cells in _rows(path, text, separator):
        if line <= header_line or not any(cells) or _column_names(cells) == header:
            continue
        if any(cells[len(header) :]):
            problem = f'more cells than the header has. Put quotes around a cell that holds "{separator}".'
            raise file_error(path, line, problem)
        cells += [""] * (len(header) - len(cells))
        yield line, dict.fromkeys(optional, "") | {name: cells[index] for name, index in columns.items()}


def _find_header(path: Path, text: str, required: Sequence[str]) -> tuple[str, int, list[str]]:
    """The header is the first row that has the required names under one of the separators."""
    for line, content in enumerate(islice(io.StringIO(text, newline=""), _TITLE_ROWS), 1):
        for separator in _SEPARATORS:
            cells = csv.reader([content[:10_000]], delimiter=separator, skipinitialspace=True)
            header = _column_names(next(cells))
            if set(required) <= set(header):
                return separator, line, header
    raise UserError(
        f"{path}: no header row with the columns {' and '.join(required)} in the first {_TITLE_ROWS} lines. "
        "Name the columns, and separate them with tabs, commas or semicolons."
    )


def _column_names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s_-]+", "_", cell.strip().lower()) for cell in cells]


def _rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise file_error(path, line, f"{error}. Check the quotation marks in this row.") from error
