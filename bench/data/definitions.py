"""Finding the abbreviations that a text defines as "long form (ABBR)", and their later uses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bench.data.words import phrase
from bench.records import Inventory, Mention, Sense

_BRACKETED = re.compile(r"\( ?([^\s()]{1,20}) ?\)")
_LONG_FORM_CHARACTERS = 150


class Definition(NamedTuple):
    abbreviation: str
    sense: Sense
    uses: list[Mention]


def definitions(text: str, inventory: Inventory) -> Iterator[Definition]:
    """The inventory's abbreviations that `text` defines. One that it gives two meanings is left out."""
    brackets: dict[str, list[re.Match[str]]] = {}
    for match in _BRACKETED.finditer(text):
        if match[1] in inventory:
            brackets.setdefault(match[1], []).append(match)
    for abbreviation, matches in brackets.items():
        senses = {_sense_before(text, match.start(), inventory[abbreviation]) for match in matches}
        if len(senses) == 1 and (sense := senses.pop()):
            defining = {match.start(1) for match in matches}
            whole_word = re.compile(rf"(?<!\w){re.escape(abbreviation)}(?!\w)")
            uses = [
                Mention(use.start(), use.end(), abbreviation, sense.name)
                for use in whole_word.finditer(text, matches[0].end())
                if use.start() not in defining
            ]
            yield Definition(abbreviation, sense, uses)


def _sense_before(text: str, bracket: int, senses: tuple[Sense, ...]) -> Sense | None:
    """The sense with the longest spelling that ends at the bracket."""
    before = " " + phrase(text[max(0, bracket - _LONG_FORM_CHARACTERS) : bracket])
    ending = {
        len(spelling): sense
        for sense in senses
        for spelling in sense.spellings
        if before.endswith(f" {spelling}")
    }
    return ending[max(ending)] if ending else None
