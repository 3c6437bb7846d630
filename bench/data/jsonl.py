"""Users' JSON Lines files: a corpus of notes, or notes with labelled mentions."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from bench.data.files import opened
from bench.data.labels import MAX_NOTE_CHARACTERS, Fields, Label, Trimmed, in_order
from bench.errors import UserError, explain, file_error
from bench.records import Dataset, Document, Mention


class _Note(Fields):
    text: str | None
    id: Trimmed | None = None
    patient: Trimmed | None = None


class _LabelledNote(_Note):
    mentions: list[Label]


Note = TypeVar("Note", bound=_Note)


def read_corpus(path: Path) -> Iterator[Document]:
    for line, note in _notes(path, _Note):
        yield _document(line, note)


def read_labelled(path: Path) -> Dataset:
    lines: dict[str, int] = {}
    documents = []
    for line, note in _notes(path, _LabelledNote):
        try:
            document = _document(
                line, note, in_order(label.mention_in(note.text or "") for label in note.mentions)
            )
        except ValueError as error:
            raise file_error(path, line, str(error)) from None
        if lines.setdefault(document.id, line) != line:
            problem = f'the id "{document.id}" is also on line {lines[document.id]}. Give each note its own.'
            raise file_error(path, line, problem)
        documents.append(document)
    labelled = [document for document in documents if document.mentions]
    counts = {"notes read": len(documents), "notes without mentions": len(documents) - len(labelled)}
    return Dataset(labelled, counts=counts)


def _document(line: int, note: _Note, mentions: tuple[Mention, ...] = ()) -> Document:
    return Document(note.id or f"line {line}", note.text or "", mentions, note.patient or None)


def _notes(path: Path, schema: type[Note]) -> Iterator[tuple[int, Note]]:
    with opened(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8-sig")  # type: ignore[type-var]
        try:
            for line, content in enumerate(iter(lambda: text.readline(MAX_NOTE_CHARACTERS), ""), 1):
                if content.strip():
                    yield line, _parse(path, line, content, schema)
        except UnicodeDecodeError:
            raise UserError(f"{path} is not UTF-8 text. Save it as JSON Lines in UTF-8.") from None


def _parse(path: Path, line: int, content: str, schema: type[Note]) -> Note:
    layout = 'Each line must be one JSON object, such as {"id": "1", "text": "..."}.'
    if len(content) == MAX_NOTE_CHARACTERS:
        raise file_error(path, line, f"the limit is {MAX_NOTE_CHARACTERS:,} characters a line. {layout}")
    try:
        fields = json.loads(content, object_pairs_hook=_with_lower_case_keys)
    except json.JSONDecodeError as error:
        raise file_error(path, line, f"not JSON ({error.msg}, column {error.colno}). {layout}") from None
    if not isinstance(fields, dict):
        raise file_error(path, line, f"not a JSON object. {layout}")
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        raise file_error(path, line, f"{explain(error)}.") from None


def _with_lower_case_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in pairs}
