"""Users' JSON Lines files: a corpus of notes, or notes with labelled mentions."""

import io
import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from bench.data.files import opened
from bench.errors import UserError, explain, file_error
from bench.records import Dataset, Document, Mention

MAX_LINE_CHARACTERS = 10_000_000

_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Fields(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Note(_Fields):
    text: str | None
    id: str | None = None
    patient: str | None = None


class _Label(_Fields):
    start: int = Field(ge=0)
    end: int
    sense: _Name
    abbreviation: _Name | None = None
    part: str | None = None


class _LabelledNote(_Note):
    mentions: list[_Label]


Note = TypeVar("Note", bound=_Note)


def read_corpus(path: Path) -> Iterator[Document]:
    for line, note in _notes(path, _Note):
        yield _document(line, note)


def read_labelled(path: Path) -> Dataset:
    lines: dict[str, int] = {}
    documents = []
    for line, note in _notes(path, _LabelledNote):
        try:
            document = _document(line, note, _mentions(note))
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


def _mentions(note: _LabelledNote) -> tuple[Mention, ...]:
    mentions = sorted((_mention(note.text or "", label) for label in note.mentions), key=lambda m: m.start)
    for first, second in pairwise(mentions):
        if second.start < first.end:
            raise ValueError(
                f"mentions {first.start}-{first.end} and {second.start}-{second.end} overlap. Keep one."
            )
    return tuple(mentions)


def _mention(text: str, label: _Label) -> Mention:
    start, end = label.start, label.end
    remedy = "Offsets count characters from 0, and the end is exclusive."
    if not start < end <= len(text):
        raise ValueError(f"offsets {start}-{end} are no span of a {len(text)}-character text. {remedy}")
    covered = text[start:end]
    covers = f'offsets {start}-{end} cover "{covered[:20]}"'
    if label.abbreviation:
        if covered.casefold() != label.abbreviation.casefold():
            raise ValueError(f'{covers}, not "{label.abbreviation}". {remedy}')
    elif covered != covered.strip() or _splits_word(text, start) or _splits_word(text, end):
        raise ValueError(
            f'{covers}, which is not a whole word. {remedy} If it is meant, give its "abbreviation".'
        )
    return Mention(start, end, label.abbreviation or covered, label.sense, label.part)


def _splits_word(text: str, offset: int) -> bool:
    """Between two letters of one case: "pT1" and "PEs" may be cut, "RA" may not."""
    pair = text[offset - 1 : offset + 1]
    return len(pair) == 2 and pair.isalpha() and (pair.isupper() or pair.islower())


def _notes(path: Path, schema: type[Note]) -> Iterator[tuple[int, Note]]:
    with opened(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8-sig")  # type: ignore[type-var]
        try:
            for line, content in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS), ""), 1):
                if content.strip():
                    yield line, _parse(path, line, content, schema)
        except UnicodeDecodeError:
            raise UserError(f"{path} is not UTF-8 text. Save it as JSON Lines in UTF-8.") from None


def _parse(path: Path, line: int, content: str, schema: type[Note]) -> Note:
    layout = 'Each line must be one JSON object, such as {"id": "1", "text": "..."}.'
    if len(content) == MAX_LINE_CHARACTERS:
        raise file_error(path, line, f"the limit is {MAX_LINE_CHARACTERS:,} characters a line. {layout}")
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
