"""Finding the abbreviations that a text defines as "long form (ABBR)", and their later uses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bench.data.mining.long_forms import is_short_form, long_form
from bench.data.words import phrase, whole_word, without_tags
from bench.records import Inventory, Mention, Sense

_BRACKETED = re.compile(r"\( ?([^\s()]{1,20}) ?\)")
LONG_FORM_CHARACTERS = 150


class Definition(NamedTuple):
    abbreviation: str
    sense: Sense
    uses: list[Mention]


def defined_long_forms(text: str) -> set[tuple[str, str]]:
    """Each abbreviation and long form that `text` defines, whatever they are."""
    text = without_tags(text)
    return {
        (match[1], found)
        for match in _BRACKETED.finditer(text)
        if is_short_form(match[1]) and (found := long_form(_before(text, match.start()), match[1]))
    }


def definitions(text: str, inventory: Inventory) -> Iterator[Definition]:
    """The inventory's abbreviations that `text` defines. One that it gives two meanings is left out."""
    text = without_tags(text)
    brackets: dict[str, list[re.Match[str]]] = {}
    for match in _BRACKETED.finditer(text):
        if match[1] in inventory:
            brackets.setdefault(match[1], []).append(match)
    for abbreviation, matches in brackets.items():
        senses = {sense_ending(phrase(_before(text, m.start())), inventory[abbreviation]) for m in matches}
        if len(senses) == 1 and (sense := senses.pop()):
            defining = {match.start(1) for match in matches}
            uses = [
                Mention(use.start(), use.end(), abbreviation, sense.name)
                for use in whole_word(abbreviation).finditer(text, matches[0].end())
                if use.start() not in defining
            ]
            yield Definition(abbreviation, sense, uses)


def sense_ending(words: str, senses: tuple[Sense, ...]) -> Sense | None:
    """The sense with the longest spelling that ends the phrase."""
    ending = {
        len(spelling): sense
        for sense in senses
        for spelling in sense.spellings
        if f" {words}".endswith(f" {spelling}")
    }
    return ending[max(ending)] if ending else None


def _before(text: str, bracket: int) -> str:
    return text[max(0, bracket - LONG_FORM_CHARACTERS) : bracket]
