"""Delimited tables as people save them. Every cell stays text, so `NA` is never a null."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bench.data.files import read_text
from bench.data.labels import MAX_NOTE_CHARACTERS
from bench.errors import UserError, file_error

_SEPARATORS = "\t,;|"
_TITLE_ROWS = 20


class _Header(NamedTuple):
    line: int
    names: list[str]
    separator: str
    spaced: bool
    """Whether a space follows each separator, and so is no part of a cell."""


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), verbatim: Sequence[str] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """The line and named cells of each row that is not empty. Only `verbatim` cells keep outer spaces."""
    text = read_text(path)
    header = _find_header(path, text, required)
    names = header.names
    columns = {name: names.index(name) for name in (*required, *optional) if name in names}
    if repeated := [name for name in columns if names.count(name) > 1]:
        raise file_error(path, header.line, f'two columns are named "{repeated[0]}". Keep one.')
    for line, cells in _rows(path, text, header, skip_spaces=header.spaced or not verbatim):
        cells += [""] * (len(names) - len(cells))
        trimmed = [cell.strip() for cell in cells]
        if not any(trimmed) or all(trimmed[columns[name]].lower() == name for name in required):
            continue
        if any(trimmed[len(names) :]):
            problem = (
                f'more cells than the header has. Put quotes around a cell that holds "{header.separator}".'
            )
            raise file_error(path, line, problem)
        row = {name: (cells if name in verbatim else trimmed)[index] for name, index in columns.items()}
        yield line, dict.fromkeys(optional, "") | row


def _find_header(path: Path, text: str, required: Sequence[str]) -> _Header:
    """The header is the first row that has the required names under one of the separators."""
    for line, content in enumerate(islice(io.StringIO(text, newline=""), _TITLE_ROWS), 1):
        for separator in _SEPARATORS:
            cells = csv.reader([content[:10_000]], delimiter=separator, skipinitialspace=True)
            names = _column_names(next(cells))
            if set(required) <= set(names):
                return _Header(line, names, separator, content.count(f"{separator} ") >= len(names) - 1)
    raise UserError(
        f"{path}: no header row with the columns {' and '.join(required)} in the first {_TITLE_ROWS} lines. "
        "Name the columns, and separate them with tabs, commas or semicolons."
    )


def _column_names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s_-]+", "_", cell.strip().lower()) for cell in cells]


def _rows(path: Path, text: str, header: _Header, skip_spaces: bool) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_NOTE_CHARACTERS))
    body = islice(io.StringIO(text, newline=""), header.line, None)
    reader = csv.reader(body, delimiter=header.separator, skipinitialspace=skip_spaces, strict=True)
    line = header.line + 1
    try:
        for cells in reader:
            yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise file_error(path, line, f"{error}. Check the quotation marks in this row.") from error
