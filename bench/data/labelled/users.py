"""A user's labelled file, in either layout."""

from dataclasses import replace
from pathlib import Path

from bench.data.files import existing_file, format_of
from bench.data.labelled import notes, rows
from bench.data.tables import workbooks
from bench.data.tables.objects import holds_objects, read_objects, with_plain_keys
from bench.records import Dataset, Document, Mention, mentions_of


def read(path: Path) -> Dataset:
    dataset = _read_layout(path)
    return replace(dataset, documents=_with_capitals(dataset.documents))


def _with_capitals(documents: list[Document]) -> list[Document]:
    """A row that types "ra" for the text's "RA" means the RA of the other rows."""
    typed = {mention.abbreviation for _, mention in mentions_of(documents)}

    def mended(mention: Mention, text: str) -> Mention:
        written = text[mention.start : mention.end]
        return (
            replace(mention, abbreviation=written)
            if mention.abbreviation.islower() and written in typed
            else mention
        )

    return [replace(d, mentions=tuple(mended(mention, d.text) for mention in d.mentions)) for d in documents]


def _read_layout(path: Path) -> Dataset:
    if format_of(existing_file(path)) not in workbooks.FORMATS and holds_objects(path):
        _, first = next(read_objects(path), ("", {}))
        if "mentions" in with_plain_keys(first) or rows.COLUMNS.find(first) is None:
            return notes.read(path)
    return rows.read(path)
