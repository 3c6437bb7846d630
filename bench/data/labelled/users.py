"""A user's labelled file, in either layout."""

from pathlib import Path

from bench.data.files import existing_file, format_of
from bench.data.labelled import notes, rows
from bench.data.tables import workbooks
from bench.data.tables.objects import holds_objects, read_objects, with_plain_keys
from bench.records import Dataset


def read(path: Path) -> Dataset:
    if format_of(existing_file(path)) not in workbooks.FORMATS and holds_objects(path):
        _, first = next(read_objects(path), ("", {}))
        if "mentions" in with_plain_keys(first) or rows.COLUMNS.find(first) is None:
            return notes.read(path)
    return rows.read(path)
