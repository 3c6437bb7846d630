"""Tables as people save them, in any format. Every cell stays text, so `NA` is never a null."""

from collections.abc import Iterator
from pathlib import Path

from bench.data.files import format_of
from bench.data.tables import delimited, objects, workbooks
from bench.data.tables.columns import Columns, MissingColumns, Row

__all__ = ["TABLE_FORMATS", "Columns", "MissingColumns", "Row", "read_table"]

TABLE_FORMATS = {".csv", ".tsv", ".jsonl", ".ndjson", *objects.COLUMNAR_FORMATS, *workbooks.FORMATS}


def read_table(path: Path, columns: Columns) -> Iterator[tuple[str, Row]]:
    """The place, such as "line 14", and the cells of each row that is not empty."""
    if format_of(path) in workbooks.FORMATS:
        return workbooks.rows(path, columns)
    if objects.holds_objects(path):
        return objects.rows(path, columns)
    return delimited.rows(path, columns)
