"""Writing a sense in an abbreviation's place."""

import re
from collections.abc import Iterable
from functools import lru_cache

from bench.data.words import whole_word
from bench.expansion.records import FoundMention

_SENTENCE_START = re.compile(r"(?:^|[\n.!?:])\W*$")
_SENTENCE_END = re.compile(r"\s*?(?:[\r\n]|$)|\s+[A-Z]|,[A-Z]")
_PLURALS = [
    (re.compile(ending), plural)
    for ending, plural in [
        (r"(?<=[^aeiou])y$", "ies"),
        (r"sis$", "ses"),
        (r"(?:(?<=ss|ch|sh)|(?<=x))$", "es"),
        (r"(?<=[^s])$", "s"),
    ]
]


@lru_cache(maxsize=1 << 14)
def _words(written: str, abbreviation: str, sense: str, plural: bool) -> str | None:
    if whole_word(abbreviation, re.IGNORECASE).search(sense):
        return None  # "PR interval" and "T1 (MRI)" say which is meant, but cannot stand in its place.
    if plural and not written[-2].isalnum():
        return sense + written[-2:]
    if plural:
        sense = next((ending.sub(new, sense, 1) for ending, new in _PLURALS if ending.search(sense)), sense)
    return sense


def wording(text: str, start: int, end: int, abbreviation: str, sense: str, plural: bool) -> str | None:
    words = _words(text[start:end], abbreviation, sense, plural)
    if words is None:
        return None
    is_capitalised = abbreviation.islower() and text[start].isupper() and not text[start:end].isupper()
    if is_capitalised and _SENTENCE_START.search(text, max(start - 9, 0), start):
        words = words[0].upper() + words[1:]
    if text[end - 1].isalnum():
        return words
    if text[end - 1] == "." and sense[-1] != "." and _SENTENCE_END.match(text, end):
        return words + "."
    return words + " " * text[end : end + 1].isalnum()


def rewritten(text: str, mentions: Iterable[FoundMention]) -> str:
    pieces, read = [], 0
    for mention in mentions:
        if mention["expansion"] is not None:
            pieces += [text[read : mention["start"]], mention["expansion"]]
            read = mention["end"]
    return "".join([*pieces, text[read:]])
