"""A user's corpus: a table, a file of notes in XML, or a folder or archive of these and of text files."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import IO

from bench.cache import cache_folder
from bench.data.corpora import xml_notes
from bench.data.corpora.archives import is_archive, members
from bench.data.files import NotText, decode, files_in, format_of, opened
from bench.data.tables import TABLE_FORMATS, Columns, MissingColumns, read_table
from bench.digests import stable_hash
from bench.errors import UserError
from bench.records import Document, Skipped

Notes = Iterator[Document | Skipped]

# The notes of i2b2 2009 have no ending.
_NOTE_FORMATS = {".txt", ".text", ".md", "", ".xml"}
_NOT_NOTES = re.compile(r"readme|licen[cs]e|sha\d+sums|changelog", re.IGNORECASE)
_NOT_A_LETTER_OR_DIGIT = re.compile(r"[\W_]+")
_MAX_FILE_MEGABYTES = 200
_MAX_ARCHIVE_DEPTH = 3


def read(path: Path, **renamed: str) -> Notes:
    """`renamed` gives the headings of a table's `text` and `patient` columns."""
    reader = _Reader(Columns(("text",), ("patient", "iserror"), renamed))
    if path.is_file() and not is_archive(path) and format_of(path) != ".xml":
        try:
            yield from reader.table(path)
        except MissingColumns as error:
            raise UserError(
                f"{error} If the notes are in another column, write {path.name}::text=COLUMN. "
                "For a note in each text file, give their folder."
            ) from None
    else:
        for file in files_in(path):
            yield from reader.file(file, 0)


class _Reader:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._seen: set[int] = set()

    def table(self, path: Path) -> Notes:
        for place, row in read_table(path, self._columns):
            if row["iserror"] in ("1", "1.0"):
                yield Skipped("notes marked as errors")
            else:
                yield Document(place, row["text"], patient=row["patient"] or None)

    def file(self, path: Path, depth: int) -> Notes:
        if is_archive(path):
            yield from self._archive(path, depth + 1)
        elif format_of(path) in TABLE_FORMATS:
            try:
                yield from self.table(path)
            except MissingColumns:
                yield Skipped("tables with no text column")
        else:
            with opened(path) as content:
                yield from self._notes(path, content)  # type: ignore[arg-type]

    def _archive(self, path: Path, depth: int) -> Notes:
        if depth > _MAX_ARCHIVE_DEPTH:
            raise UserError(f"{path.name} lies inside {_MAX_ARCHIVE_DEPTH} other archives. Unpack them.")
        with members(path) as files:
            for name, content in files:
                if is_archive(name) or format_of(name) in TABLE_FORMATS or name.suffix.lower() == ".gz":
                    yield from self._unpacked(path / name, content, depth)
                else:
                    yield from self._notes(path / name, content)

    def _unpacked(self, origin: Path, content: IO[bytes], depth: int) -> Notes:
        """For the readers that seek in a file. It is note text, so its copy goes in the private cache."""
        with TemporaryDirectory(dir=cache_folder("unpacked")) as folder:
            with (copy := Path(folder) / origin.name).open("wb") as file:
                shutil.copyfileobj(content, file)
            try:
                yield from self.file(copy, depth)
            except UserError as error:
                raise UserError(str(error).replace(str(copy), str(origin))) from None

    def _notes(self, path: PurePath, content: IO[bytes]) -> Notes:
        """The years of i2b2 share notes, some of them spaced differently, so repeats are skipped."""
        kind = format_of(path)
        if (kind not in _NOTE_FORMATS and not kind[1:].isdecimal()) or _NOT_NOTES.match(path.name):
            yield Skipped("files that are not notes")
            return
        data = content.read(_MAX_FILE_MEGABYTES << 20)
        if content.read(1):
            raise UserError(f"{path} is over {_MAX_FILE_MEGABYTES} MB. Give a file or a row for each note.")
        try:
            text = decode(data, path)
        except NotText:
            notes = []
        else:
            notes = xml_notes.notes_in(text, path.name) if kind == ".xml" else [Document(path.name, text)]
        if not notes:
            yield Skipped("files that are not notes")
        for note in notes:
            key = stable_hash(_NOT_A_LETTER_OR_DIGIT.sub("", note.text).lower())
            yield Skipped("repeated notes") if key in self._seen else note
            self._seen.add(key)
