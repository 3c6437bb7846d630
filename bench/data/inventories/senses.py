"""Inventories: the candidate senses of each abbreviation, and the phrases to search for them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bench.data.words import phrase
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


def joined(inventories: Iterable[Inventory]) -> Inventory:
    return make_inventory(
        (short, sense) for inventory in inventories for short, senses in inventory.items() for sense in senses
    )


def ambiguous(inventory: Inventory) -> Inventory:
    return {abbreviation: senses for abbreviation, senses in inventory.items() if len(senses) > 1}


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
