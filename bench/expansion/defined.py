"""What a note itself says that its abbreviations mean: "right atrium (RA)", or "RA (right atrium)"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bench.data.mining.definitions import LONG_FORM_CHARACTERS, sense_ending
from bench.data.mining.long_forms import LINKING_WORDS, is_short_form, long_form
from bench.data.mining.variants import group_variants
from bench.data.words import phrase, word_spans
from bench.records import Inventory, Sense

_BRACKETS = re.compile(rf"[(\[] ?([^()\[\]]{{1,{LONG_FORM_CHARACTERS}}}?) ?[)\]]")
_REMARK = re.compile(r"[,;] ")
_LAST_TOKEN = re.compile(r"(?<![\w/&+-])([^\W_][\w/&+-]{1,9}) ?$")
# Shorter words hold two given letters too often: "chest (CT)" and "CT (contrast)" define nothing.
_SHORTEST_LONE_WORD = 9
_BREAK = re.compile(r"[:;]|\.\W")


class Defined(NamedTuple):
    """Where the short form stands in its definition."""

    start: int
    end: int
    sense: str


def defined_in(text: str, inventory: Inventory) -> Iterator[Defined]:
    """A sense has its name in the inventory if it has one, and is otherwise as the note writes it."""
    for brackets in _BRACKETS.finditer(text):
        opening, inside = brackets.start(), brackets[1]
        if _is_short(short := _REMARK.split(inside, 1)[0], inventory):
            before = text[max(0, opening - LONG_FORM_CHARACTERS) : opening]
            if sense := _sense(before, short, inventory, whole=False):
                yield Defined(brackets.start(1), brackets.start(1) + len(short), sense)
                continue
        token = _LAST_TOKEN.search(text, max(0, opening - 12), opening)
        if token and _is_short(token[1], inventory) and (sense := _sense(inside, token[1], inventory, True)):
            yield Defined(*token.span(1), sense)


def singular(short: str) -> str:
    return short[:-1] if short[-1] == "s" and short[-3:-1].isupper() else short


def _is_short(token: str, inventory: Inventory) -> bool:
    return token in inventory or is_short_form(token)


def _sense(text: str, short: str, inventory: Inventory, whole: bool) -> str | None:
    """What the end of `text`, or the whole of it, spells out."""
    senses, words = inventory.get(short) or inventory.get(singular(short), ()), phrase(text)
    known = _named(words, senses) if whole else sense_ending(words, senses)
    long = long_form(text, short) if is_short_form(short) else None
    if not long or (whole and long != words) or (known and sense_ending(long, (known,)) is None):
        return known.name if known else None
    if known and long in known.spellings:
        return known.name
    spellings = list(dict.fromkeys([long, *(spelling for sense in senses for spelling in sense.spellings)]))
    for variant in group_variants(short, spellings, {}, {})[0]:
        if known := _named(variant, senses):
            return known.name
    spans = word_spans(text)[-len(long.split()) :]
    written = " ".join(text[spans[0][0] : spans[-1][1]].split())
    if not _is_convincing(short, long, is_listed=bool(senses), whole=whole) or _BREAK.search(written):
        return None
    return written.lower() if written[1:].islower() and "'" not in written else written


def _is_convincing(short: str, long: str, is_listed: bool, whole: bool) -> bool:
    """Of a sense that the inventory lacks. Brackets after an abbreviation mostly hold a remark."""
    words = [word for word in long.split() if word not in LINKING_WORDS]
    if len(words) == 1 and len(long) < _SHORTEST_LONE_WORD and (is_listed or whole):
        return False
    return sum(word[0] not in short.lower() for word in words) <= (not whole)


def _named(words: str, senses: tuple[Sense, ...]) -> Sense | None:
    return next((sense for sense in senses if words in sense.spellings), None)
