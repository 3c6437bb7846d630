"""The notes that `bench expand` reads, and the files that it writes."""

import csv
import json
import os
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import NamedTuple, TextIO

from bench.data.files import NotText, decode, existing_path, files_in, format_of, read_text
from bench.data.inputs import with_options
from bench.data.tables import TABLE_FORMATS, Columns, MissingColumns, read_table
from bench.data.tables.writing import guarded
from bench.errors import UserError
from bench.expansion.expander import Expander
from bench.expansion.records import Expansion

_TEXT_FORMATS = {".txt", ".text", ".md", ""}
_TABLES = {*TABLE_FORMATS, ".json"}
_STANDARD_INPUT = "-"
_COLUMNS = ("text", "id")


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
                for place, row in read_table(file, Columns(("text",), ("id",), renamed)):
                    yield Note(row["id"] or f"{label}, {place}", row["text"])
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


def expand_notes(
    expander: Expander, notes: Notes, out: Path | None, as_json: bool, force: bool
) -> Counter[str]:
    """Write every note, and return the counts of notes and of mentions by status."""
    waiting: deque[Note] = deque()

    def texts() -> Iterator[str]:
        for note in notes:
            waiting.append(note)
            yield note.text

    counts = Counter({"notes": 0})
    with _output(out, notes.paths, force) as file:
        write = _writer(file, format_of(out) if out else "", as_json, notes.is_one_text)
        for expansion in expander.expand_all(texts()):
            write(waiting.popleft(), expansion)
            counts["notes"] += 1
            counts.update(mention["status"] for mention in expansion["mentions"])
    return counts + notes.counts or counts


def _writer(file: TextIO, kind: str, as_json: bool, is_one_text: bool) -> Callable[[Note, Expansion], object]:
    if as_json:
        return lambda note, expansion: file.write(json.dumps({"id": note.id, **expansion}) + "\n")
    if kind in (".csv", ".tsv"):
        table = csv.writer(file, delimiter="," if kind == ".csv" else "\t")
        table.writerow(["id", "text"])
        return lambda note, expansion: table.writerow([guarded(note.id), guarded(expansion["text"])])
    if kind in (".jsonl", ".ndjson"):
        return lambda note, expansion: file.write(
            json.dumps({"id": note.id, "text": expansion["text"]}) + "\n"
        )
    if is_one_text:
        return lambda note, expansion: file.write(expansion["text"] + "\n" * (note.id == "text"))
    return lambda note, expansion: file.write(f"==> {note.id} <==\n{expansion['text']}\n\n")


@contextmanager
def _output(out: Path | None, inputs: Iterable[Path], force: bool) -> Iterator[TextIO]:
    """A private file that appears whole or not at all."""
    if out is None:
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")  # type: ignore[union-attr]
        yield sys.stdout
        return
    out = out.expanduser().resolve()
    if any(out.is_relative_to(path.resolve()) or (out.exists() and out.samefile(path)) for path in inputs):
        raise UserError(
            f"{out} is among the notes to expand, which are never overwritten. Give another --out."
        )
    if (
        out.is_dir()
        or format_of(out) in _TABLES - {".csv", ".tsv", ".jsonl", ".ndjson"}
        or out.suffix == ".gz"
    ):
        raise UserError(f"{out} cannot be written. Give --out a .txt, .csv, .tsv or .jsonl name.")
    if out.exists() and not force:
        raise UserError(f"{out} exists. Give another --out, or --force to replace it.")
    unfinished = out.with_name(f".{out.name}.{os.getpid()}")
    with ExitStack() as stack:
        try:
            unfinished.touch(0o600)
        except OSError as error:
            raise UserError(f"{out} cannot be written: {error.strerror}. Give another --out.") from error
        stack.callback(unfinished.unlink, missing_ok=True)
        with unfinished.open("w", encoding="utf-8", errors="replace", newline="") as file:
            yield file
        unfinished.replace(out)
