"""Formats whose rows are named fields: JSON, Parquet and Arrow."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from bench.data.files import format_of, opened, read_lines, read_opening, read_text
from bench.data.tables.columns import Columns, Row, heading
from bench.errors import UserError, blaming, file_error

COLUMNAR_FORMATS = (".parquet", ".pq", ".arrow")
_ROWS_AT_ONCE = 1000


def holds_objects(path: Path) -> bool:
    return (
        format_of(path) in (*COLUMNAR_FORMATS, ".jsonl", ".ndjson", ".json") or read_opening(path)[:1] == "{"
    )


def read_objects(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """The place and fields of each row."""
    if format_of(path) in COLUMNAR_FORMATS:
        return _columnar(path)
    return _json_array(path) if read_opening(path).startswith("[") else _json_lines(path)


def rows(path: Path, columns: Columns) -> Iterator[tuple[str, Row]]:
    find = cache(columns.find)
    for index, (place, fields) in enumerate(read_objects(path)):
        with blaming(path, place):
            if (positions := find(tuple(fields))) is not None:
                row = columns.row(list(fields.values()), positions)
            elif index:
                raise ValueError(f"each row needs {' and '.join(columns.required)}, as the first has.")
            else:
                raise columns.missing(path, f"Its fields are {', '.join(fields)[:200]}.")
        if any(value not in (None, "") for value in fields.values()):
            yield place, row


def with_plain_keys(value: Any) -> Any:
    """Field names at every depth as `heading` writes them."""
    if isinstance(value, dict):
        return {heading(key): with_plain_keys(item) for key, item in value.items()}
    return list(map(with_plain_keys, value)) if isinstance(value, list) else value


def _json_lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    layout = 'Each line must be one JSON object, such as {"id": "1", "text": "..."}.'
    for line, content in enumerate(read_lines(path), 1):
        if content.strip():
            try:
                fields = json.loads(content)
            except json.JSONDecodeError as error:
                problem = f"not JSON ({error.msg}, column {error.colno})."
                raise file_error(path, line, f"{problem} {layout}") from None
            if not isinstance(fields, dict):
                raise file_error(path, line, f"not a JSON object. {layout}")
            yield f"line {line}", fields


def _json_array(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        items = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise file_error(path, error.lineno, f"not JSON ({error.msg}, column {error.colno}).") from None
    for number, fields in enumerate(items, 1):
        if not isinstance(fields, dict):
            raise file_error(path, f"item {number}", "not a JSON object.")
        yield f"item {number}", fields


def _columnar(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        with opened(path) as file:
            batches = (
                pa.ipc.open_stream(file)
                if format_of(path) == ".arrow"
                else ParquetFile(file, buffer_size=1 << 20, pre_buffer=False).iter_batches(_ROWS_AT_ONCE)
            )
            for number, fields in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                yield f"row {number}", fields
    except pa.ArrowException as error:
        raise UserError(f"{path} cannot be read as a {format_of(path)} file: {error}") from error
