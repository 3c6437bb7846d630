"""A user's labelled notes, each with a list of its mentions: JSON Lines or Parquet."""

from pathlib import Path

from pydantic import AliasChoices, Field

from bench.data.labelled.labels import Fields, Label, Trimmed, in_order
from bench.data.tables.columns import HEADINGS
from bench.data.tables.objects import read_objects, with_plain_keys
from bench.errors import blaming
from bench.records import Dataset, Document


class _Note(Fields):
    text: str | None
    mentions: list[Label] | None
    id: Trimmed | None = None
    patient: Trimmed | None = Field(None, validation_alias=AliasChoices(*HEADINGS["patient"]))
    original: str | None = None


def read(path: Path) -> Dataset:
    places: dict[str, str] = {}
    documents, originals = [], []
    for place, fields in read_objects(path):
        with blaming(path, place):
            note = _Note.model_validate(with_plain_keys(fields))
            id_, text = note.id or place, note.text or ""
            if places.setdefault(id_, place) != place:
                raise ValueError(f'the id "{id_}" is also on {places[id_]}. Give each note its own.')
            if mentions := in_order(label.mention_in(text) for label in note.mentions or []):
                documents.append(Document(id_, text, mentions, note.patient or None))
                originals += [Document(id_, note.original)] if note.original else []
    counts = {"notes read": len(places), "notes without mentions": len(places) - len(documents)}
    return Dataset(documents, counts=counts, originals=originals)
