"""The notes that `bench expand` reads."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from bench.data.files import NotText, decode, existing_path, files_in, format_of, read_text
from bench.data.inputs import with_options
from bench.data.tables import TABLE_FORMATS, Columns, MissingColumns, read_table
from bench.errors import UserError

_TEXT_FORMATS = {".txt", ".text", ".md", ""}
_TABLES = {*TABLE_FORMATS, ".json"}
_STANDARD_INPUT = "-"
_COLUMNS, _IDS = ("text", "id"), ("id", "note_id", "row_id")


class Note(NamedTuple):
    id: str
    text: str


class Notes:
    def __init__(self, names: Sequence[str], text: str | None = None) -> None:
        if text is not None and names:
            raise UserError("Give either --text or files, not both.")
        self._text, self.counts = text, Counter[str]()
        self._names = list(names) or [_STANDARD_INPUT] * (text is None)
        self.paths = [
            existing_path(with_options(name, _COLUMNS)[0]) for name in names if name != _STANDARD_INPUT
        ]

    @property
    def is_one_text(self) -> bool:
        return len(self._names) < 2 and all(p.is_file() and format_of(p) not in _TABLES for p in self.paths)

    @property
    def is_folder_of_texts(self) -> bool:
        return (
            len(self._names) == len(self.paths) == 1
            and self.paths[0].is_dir()
            and not any(format_of(file) in _TABLES for file in files_in(self.paths[0]))
        )

    @property
    def is_typed(self) -> bool:
        return self._text is not None

    def __iter__(self) -> Iterator[Note]:
        if self._text is not None:
            yield Note("text", self._text)
        for name in self._names:
            if name == _STANDARD_INPUT:
                yield Note("stdin", decode(sys.stdin.buffer.read(), PurePath("Standard input")))
                continue
            name, renamed = with_options(name, _COLUMNS)
            path = existing_path(name)
            for file in files_in(path):
                label = file.relative_to(path).as_posix() if path.is_dir() else file.name
                label = file.as_posix() if len(self._names) > 1 else label
                yield from self._file(file, label, renamed, path.is_dir())

    def _file(self, file: Path, label: str, renamed: dict[str, str], in_folder: bool) -> Iterator[Note]:
        try:
            if format_of(file) in _TABLES:
                for place, row in read_table(file, Columns(("text",), _IDS, renamed)):
                    yield Note(next(filter(None, map(row.get, _IDS)), f"{label}, {place}"), row["text"])
            elif in_folder and format_of(file) not in _TEXT_FORMATS:
                self.counts["files skipped, which are not notes"] += 1
            else:
                yield Note(label, read_text(file))
        except MissingColumns as error:
            if not in_folder:
                raise UserError(f"{error} For another column, write {file.name}::text=COLUMN.") from None
            self.counts["tables skipped, which have no text column"] += 1
        except NotText:
            if not in_folder:
                raise
            self.counts["files skipped, which are not notes"] += 1
