"""Inventories: the candidate senses of each abbreviation, and the phrases to search for them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from bench.data.tables import read_table
from bench.data.words import phrase
from bench.errors import UserError, file_error
from bench.records import Document, Inventory, Sense, mentions_of

# "(drug) AC", "tumor stage 1" and "a/b" describe a sense. Nobody writes them in its place.
_DESCRIPTION = re.compile(r"[(/]|\d$")


def sense_key(name: str) -> str:
    """Senses that differ only in case or spacing are one."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def make_sense(abbreviation: str, name: str, spellings: Sequence[str] = (), concept_id: str = "") -> Sense:
    searched = spellings if spellings and _DESCRIPTION.search(name) else [name, *spellings]
    phrases = set(map(phrase, searched)) - {"", phrase(abbreviation)}
    return Sense(" ".join(name.split()), tuple(sorted(phrases)), concept_id or None)


def make_inventory(entries: Iterable[tuple[str, Sense]]) -> Inventory:
    """Merge repeated senses, and sort, so that the order of candidates tells nothing about the labels."""
    merged: dict[str, dict[str, Sense]] = {}
    for abbreviation, sense in entries:
        senses = merged.setdefault(abbreviation, {})
        first = senses.get(sense_key(sense.name), sense)
        spellings = tuple(sorted({*first.spellings, *sense.spellings}))
        senses[sense_key(sense.name)] = Sense(first.name, spellings, first.concept_id or sense.concept_id)
    return {
        abbreviation: tuple(senses[key] for key in sorted(senses))
        for abbreviation, senses in sorted(merged.items())
    }


def read_inventory(path: Path) -> Inventory:
    entries = []
    for line, row in read_table(path, ("abbreviation", "sense"), ("spellings", "concept_id")):
        if empty := [column for column in ("abbreviation", "sense") if not row[column]]:
            raise file_error(path, line, f"the {empty[0]} is empty. Fill it in, or delete the row.")
        spellings = [spelling for spelling in row["spellings"].split("|") if spelling.strip()]
        sense = make_sense(row["abbreviation"], row["sense"], spellings, row["concept_id"])
        entries.append((row["abbreviation"], sense))
    if not entries:
        raise UserError(f"{path} has a header but no senses. Add a row for each sense.")
    return make_inventory(entries)


def own_senses(documents: Iterable[Document]) -> Inventory:
    labels = dict.fromkeys((mention.abbreviation, mention.sense) for _, mention in mentions_of(documents))
    return make_inventory(
        (abbreviation, make_sense(abbreviation, name)) for abbreviation, name in labels if name is not None
    )


def with_inventory_names(documents: Sequence[Document], inventory: Inventory) -> list[Document]:
    """Write each label as the inventory does. A label that it lacks is written as it first appears."""
    names = {
        (abbreviation, sense_key(sense.name)): sense.name
        for senses_of in (own_senses(documents), inventory)
        for abbreviation, senses in senses_of.items()
        for sense in senses
    }
    return [
        replace(
            document,
            mentions=tuple(
                replace(mention, sense=names[mention.abbreviation, sense_key(mention.sense or "")])
                for mention in document.mentions
            ),
        )
        for document in documents
    ]
