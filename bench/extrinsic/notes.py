"""Notes with labels, for the downstream task."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench.data.files import existing_file
from bench.data.inputs import resolve, with_options
from bench.data.inventories.senses import sense_key
from bench.data.labelled.mtsamples import read_column
from bench.data.tables import Columns, read_table
from bench.records import Document


class LabelledNotes(NamedTuple):
    documents: list[Document]
    labels: list[set[str]]
    counts: Counter[str]


def read_notes(name: str | Path) -> LabelledNotes:
    """Each distinct note once, with the labels of all its rows."""
    notes: dict[str, tuple[Document, set[str]]] = {}
    counts = Counter[str]()
    for text, labels, patient in _mtsamples() if name == "mtsamples" else _table(name):
        counts["rows read"] += 1
        if not (key := " ".join(text.split())):
            counts["rows with no text"] += 1
            continue
        counts["rows that repeat a note"] += key in notes
        _, its = notes.setdefault(key, (Document(str(len(notes)), text, patient=patient or None), set()))
        its.update(filter(None, map(sense_key, labels.split("|"))))
    return LabelledNotes([note for note, _ in notes.values()], [its for _, its in notes.values()], counts)


def _table(name: str | Path) -> Iterator[tuple[str, str, str]]:
    name, renamed = with_options(name, ("text", "label", "patient"))
    for _, row in read_table(existing_file(name), Columns(("text", "label"), ("patient",), renamed)):
        yield row["text"], row["label"], row["patient"]


def _mtsamples() -> Iterator[tuple[str, str, str]]:
    (path,) = resolve("mtsamples", "dataset").paths
    specialties = read_column(path, "medical_specialty")
    return ((text, specialties[id_], "") for id_, text in read_column(path, "transcription").items())
