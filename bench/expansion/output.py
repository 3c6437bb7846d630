"""What `bench expand` writes: text, a table, JSON Lines, or a file for each note."""

import csv
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import tee
from pathlib import Path
from typing import TextIO

from bench.cache import replacing, write_atomically
from bench.data.files import format_of, output_folder
from bench.data.tables.writing import guarded
from bench.errors import UserError
from bench.expansion.expander import Expander
from bench.expansion.notes import Note, Notes
from bench.expansion.records import Expansion

_Write = Callable[[Note, Expansion], object]
_SEPARATORS, _JSON_LINES, _PLAIN = {".csv": ",", ".tsv": "\t"}, (".jsonl", ".ndjson"), (".txt", ".md")


def expand_notes(
    expander: Expander, notes: Notes, out: Path | None, as_json: bool, force: bool
) -> Counter[str]:
    """Write every note, and return the counts of notes and of mentions by status."""
    counts, (behind, ahead) = Counter({"notes": 0}), tee(notes)
    with _destination(notes, out, as_json, force) as write:
        for note, expansion in zip(behind, expander.expand_all(note.text for note in ahead), strict=True):
            write(note, expansion)
            counts["notes"] += 1
            counts.update(mention["status"] for mention in expansion["mentions"])
    counts.update(notes.counts)
    return counts


@contextmanager
def _destination(notes: Notes, out: Path | None, as_json: bool, force: bool) -> Iterator[_Write]:
    if out is None:
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")  # type: ignore[union-attr]
        yield _writer(sys.stdout, "", as_json, notes)
        return
    out = out.expanduser().resolve()
    for path in (path.resolve() for path in notes.paths):
        if out.is_relative_to(path) or path.is_relative_to(out) or (out.exists() and out.samefile(path)):
            raise UserError(
                f"{out} overlaps the notes to expand, which are never overwritten. Give another --out."
            )
    if out.exists() and not force and not (out.is_dir() and not any(out.iterdir())):
        raise UserError(f"{out} exists. Give another --out, or --force to replace it.")
    if (out.is_dir() or not out.suffix) and notes.is_folder_of_texts and not as_json:
        folder = output_folder(out, [], force)
        yield lambda note, expansion: _write_file(folder / note.id.removesuffix(".gz"), expansion["text"])
        return
    allowed = (*_JSON_LINES, ".json") if as_json else (*_PLAIN, *_SEPARATORS, *_JSON_LINES)
    if out.is_dir() or out.suffix.lower() not in allowed:
        raise UserError(
            f"{out} cannot be written. Give --out a name that ends in {', '.join(allowed)}."
            + " Only a folder of text files can be written as a folder." * (not as_json)
        )
    with _private_file(out) as file:
        yield _writer(file, format_of(out), as_json, notes)


def _writer(file: TextIO, kind: str, as_json: bool, notes: Notes) -> _Write:
    if as_json:
        return lambda note, expansion: file.write(json.dumps({"id": note.id, **expansion}) + "\n")
    if kind in _SEPARATORS:
        table = csv.writer(file, delimiter=_SEPARATORS[kind])
        table.writerow(["id", "text"])
        return lambda note, expansion: table.writerow([guarded(note.id), guarded(expansion["text"])])
    if kind in _JSON_LINES:
        return lambda note, expansion: file.write(
            json.dumps({"id": note.id, "text": expansion["text"]}) + "\n"
        )
    if notes.is_one_text:
        return lambda note, expansion: file.write(expansion["text"] + "\n" * notes.is_typed)
    return lambda note, expansion: file.write(f"==> {note.id} <==\n{expansion['text']}\n\n")


def _write_file(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text.encode(errors="replace"), mode=0o600)


@contextmanager
def _private_file(out: Path) -> Iterator[TextIO]:
    with ExitStack() as stack:
        try:
            unfinished = stack.enter_context(replacing(out, 0o600))
        except OSError as error:
            raise UserError(f"{out} cannot be written: {error.strerror}. Give another --out.") from error
        yield stack.enter_context(unfinished.open("w", encoding="utf-8", errors="replace", newline=""))
