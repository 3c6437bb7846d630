"""The i2b2 mentions that Skreta et al. had labelled, in their scripts' line format or in one of ours.

A line does not name its abbreviation. The file's name gives it, or else the inventory does.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench.data.files import files_in, format_of, read_lines
from bench.data.inventories.senses import sense_key
from bench.data.labelled import casi, users
from bench.data.mining.long_forms import abbreviates
from bench.data.tables import TABLE_FORMATS, MissingColumns
from bench.errors import UserError, blaming
from bench.records import Dataset, Document, Inventory, Mention

_LAYOUT = "expansion|text without the target|text before it|left window|right window|"
_TEST_FIELDS, _TRAINING_FIELDS = 5, 7


def read(path: Path, inventory: Inventory | None) -> Dataset:
    if path.is_file() and not _has_the_authors_lines(path):
        try:
            return users.read(path)
        except MissingColumns as error:
            raise UserError(f"{error} Or give lines that read {_LAYOUT}") from None
    counts: Counter[str] = Counter()
    known = inventory or casi.listed_senses()
    rows = [row for file in files_in(path) for row in _rows(file, known, counts)]
    documents = [replace(row, id=str(number)) for number, row in enumerate(rows, 1)]
    return Dataset(documents, casi.senses_of(documents), counts=dict(counts))


def _has_the_authors_lines(path: Path) -> bool:
    return format_of(path) not in TABLE_FORMATS and next(
        filter(None, map(str.strip, read_lines(path))), ""
    ).endswith("|")


def _rows(path: Path, inventory: Inventory, counts: Counter[str]) -> Iterator[Document]:
    lines = {}
    for line, content in enumerate(read_lines(path), 1):
        if content.strip("| \t\r\n"):
            with blaming(path, line):
                lines[line] = _fields(content)
    counts["rows read"] += len(lines)
    named = _named_abbreviation(path, {fields[0] for fields in lines.values() if fields}, inventory)
    owners: dict[str, list[str]] = {}
    for short, senses in inventory.items():
        for listed in senses:
            owners.setdefault(sense_key(listed.name), []).append(short)
    for line, fields in lines.items():
        if not fields:
            counts["rows of a related concept"] += 1
            continue
        sense, whole, before, left, right = fields
        with blaming(path, line):
            abbreviation = named or _only_owner(sense, owners.get(sense_key(sense), []))
        if whole and whole.startswith(before):
            left, right = before, whole[len(before) :].strip()
        start = len(left) + bool(left)
        mention = Mention(start, start + len(abbreviation), abbreviation, sense)
        yield Document("", f"{left} {abbreviation} {right}".strip(), (mention,))


def _fields(content: str) -> list[str]:
    """The five fields of a test line, or none for a training line that a relative supplied."""
    fields = [field.strip() for field in content.strip().removesuffix("|").split("|")]
    if len(fields) not in (_TEST_FIELDS, _TRAINING_FIELDS) or not fields[0]:
        raise ValueError(f"not a labelled line. Lines read {_LAYOUT}")
    if len(fields) == _TRAINING_FIELDS and fields[1].strip("0."):
        return []
    return [fields[0], *fields[-4:]]


def _named_abbreviation(path: Path, senses: set[str], inventory: Inventory) -> str | None:
    stem = path.name.partition(".")[0].partition("_")[0]
    listed = [short for short in inventory if short.casefold() == stem.casefold()]
    if listed:
        return stem if stem in listed else listed[0]
    return stem if any(abbreviates(stem, sense) for sense in senses) else None


def _only_owner(sense: str, owners: list[str]) -> str:
    if len(owners) != 1:
        found = f"has it under {' and '.join(owners)}" if owners else "lacks it"
        raise ValueError(
            f'which abbreviation stands for "{sense[:60]}"? The inventory {found}. Give --inventory, or a '
            "folder with a file for each abbreviation, such as RA.txt."
        )
    return owners[0]
