"""A user's labelled table: a row for each mention, placed by offsets or by its abbreviation alone."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.data.inventories.senses import sense_key
from bench.data.labelled.labels import Label, in_order
from bench.data.tables import Columns, read_table
from bench.data.words import whole_word
from bench.errors import blaming
from bench.records import Dataset, Document, Mention

COLUMNS = Columns(("text", "sense"), ("start", "end", "abbreviation", "id", "patient", "part"))


@dataclass
class _Note:
    document: Document
    place: str
    mentions: dict[tuple[int, int], Mention] = field(default_factory=dict)


def read(path: Path) -> Dataset:
    """Rows with one id, or without ids one text and patient, are one note."""
    notes: dict[object, _Note] = {}
    n_rows = 0
    for place, row in read_table(path, COLUMNS):
        n_rows += 1
        with blaming(path, place):
            document = Document(row["id"] or place, row["text"], (), row["patient"] or None)
            note = notes.setdefault(row["id"] or (row["text"], row["patient"]), _Note(document, place))
            if replace(document, id=note.document.id) != note.document:
                raise ValueError(
                    f"{note.place} has this id with another text or patient. Give each note its own."
                )
            mention = _mention(row)
            first = note.mentions.setdefault((mention.start, mention.end), mention)
            if sense_key(first.sense or "") != sense_key(row["sense"]):
                raise ValueError(f'an earlier row labels this mention "{first.sense}". Keep one.')
    documents = []
    for note in notes.values():
        with blaming(path, note.place):
            documents.append(replace(note.document, mentions=in_order(note.mentions.values())))
    repeated = n_rows - sum(len(document.mentions) for document in documents)
    return Dataset(documents, counts={"rows read": n_rows, "repeated rows": repeated})


def _mention(row: dict[str, str]) -> Mention:
    text = row["text"]
    fields: dict[str, object] = {name: row[name] for name in Label.model_fields if row[name]}
    if not row["start"] and not row["end"]:
        fields["start"], fields["end"] = _only_use(row["abbreviation"], text)
    label = Label.model_validate(fields)
    if "\r\n" in text[: label.start] and not label.abbreviation:
        # Saving may have lengthened the line breaks, and shifted offsets can still cover some word.
        raise ValueError(
            "the text has Windows line breaks, which some programs count as one character and some as two. "
            "Add an abbreviation column, so that the offsets can be checked."
        )
    if label.abbreviation:
        starts = (label.start, _recounted(label.start, text))
        wanted, length = label.abbreviation.casefold(), label.end - label.start
        start = next((s for s in starts if text[s : s + length].casefold() == wanted), label.start)
        label = label.model_copy(update={"start": start, "end": start + length})
    return label.mention_in(text)


def _recounted(offset: int, text: str) -> int:
    """Where an offset lies if it was counted before saving turned LF into CRLF, or CRLF into LF."""
    line_break, step = ("\r\n", 1) if "\r\n" in text else ("\n", -1)
    for found in re.finditer(line_break, text):
        offset += step * (found.start() < offset)
    return offset


def _only_use(abbreviation: str, text: str) -> tuple[int, int]:
    if not abbreviation:
        raise ValueError("the row does not say where its mention is. Give start and end, or abbreviation.")
    uses = list(whole_word(abbreviation).finditer(text))
    uses = uses or list(whole_word(abbreviation, re.IGNORECASE).finditer(text))
    if len(uses) != 1:
        raise ValueError(f'the text has "{abbreviation}" {len(uses)} times as a word. Give start and end.')
    return uses[0].span()
