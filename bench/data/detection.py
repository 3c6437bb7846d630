"""Finding an inventory's abbreviations in text as people type them, and unknown ones too."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from bench.data.content_words import stop_words
from bench.data.words import without_tags

_WORD = re.compile(r"\b[A-Za-z]{2,12}\b")
# An address or a file's name holds no abbreviation, and would be broken by an expansion.
_ADDRESS_MARKS = ("://", "www.", ".com", ".org", ".net", ".gov", ".edu", ".pdf")
_ADDRESS = re.compile(r"://|www\.|\.(?:com|org|net|gov|edu|pdf)\b|@[\w-]+\.[a-z]")
_CAPITALS = re.compile(r"[A-Z](?<!\w[A-Z])(?:[a-z]{0,2}[A-Z]|&[A-Z])[A-Z\d]{0,4}[a-z]?\b")
# Single letters joined by dots or slashes, less the first letter: starting at a mark is faster.
_CHAIN = re.compile(r"[./](?<=\b[A-Za-z][./])[A-Za-z]\b(?:[./][A-Za-z]\b)*(?:(?<=\..)\.)?")
_NO_ABBREVIATION = re.compile(r"[IVX]+[a-c]?|Ma?c[A-Z].*|(?i:e\.g|i\.e|[ap]\.m)\.?|[AP]M")
_WORD_BEFORE, _WORD_AFTER = re.compile(r"\b([A-Z]{2,})\s{1,4}\Z"), re.compile(r"\s{1,4}([A-Z]{2,})\b")
_VOWEL = re.compile("[aeiouy]")
_BLANK_MARKS = bytes(code if code < 128 and chr(code).isalnum() else 32 for code in range(256))
_LONGEST_ABBREVIATION = 6
_LONGEST_ADDRESS = 300
_MIN_DOCUMENTS = 3


class Casing(NamedTuple):
    """How words are usually written. Every list is in lower case."""

    stop: frozenset[str]
    ordinary: frozenset[str]
    never_words: frozenset[str]

    @classmethod
    def of(cls, texts: Iterable[str], abbreviations: Iterable[str]) -> "Casing":
        """Names are in no list: they are not written in lower case, and are not in the inventory."""
        documents: Counter[str] = Counter()
        for text in texts:
            documents.update(set(_WORD.findall(text)))
        common = {word for word, count in documents.items() if count >= _MIN_DOCUMENTS}
        ordinary = {w for w in common if w.islower() and 4 * documents[w] > documents[w.upper()]}
        # The corpus may lack the word "chop", but it has words that end so, and none that end as "copd" does.
        endings = {word[-length:] for word in ordinary for length in (2, 3)}
        lowered = (short.lower() for short in common.intersection(abbreviations))
        never_words = frozenset(word for word in lowered if word[1:][-3:] not in endings)
        return cls(stop_words(), stop_words() | ordinary, never_words)


Found = tuple[int, int, str | None, bool]
"""A span, its abbreviation as the inventory writes it or None if unknown, and whether it is a plural."""


class Detector:
    def __init__(self, abbreviations: Iterable[str], casing: Casing) -> None:
        self._stop, self._ordinary, self._never_words = self._casing = casing
        abbreviations = sorted(abbreviations)
        self._listed_forms = set(abbreviations)
        # Later entries win: a form as listed, then a variant, then a plural.
        forms = {form: (short, True) for short in abbreviations for form in self._plurals(short)}
        forms |= {form: (short, False) for short in abbreviations for form in self._variants(short)}
        forms |= {short: (short, False) for short in abbreviations}
        # Marks are blanked in text and patterns alike, so that only whole words reach Python.
        patterns: dict[bytes, list[tuple[str, int, str, bool]]] = {}
        for form in sorted(forms, key=len, reverse=True):
            blanked = _blanked(form)
            if blanked.strip() and not (form.istitle() and form.isalpha() and form.lower() in self._stop):
                lead = len(blanked) - len(blanked.lstrip())
                patterns.setdefault(b" %b " % blanked.strip(), []).append((form, lead, *forms[form]))
        self._automaton, self._forms = BytesAhoCorasick(patterns), list(patterns.values())

    def _variants(self, short: str) -> Iterator[str]:
        # Two letters alone mean too much else: "iv" is a numeral and "TX" a state.
        if short.islower():
            typed = [short, short.removesuffix(".")]
            if len(bare := short.replace(".", "")) > 2 and bare not in self._stop:
                typed.append(bare)
            for form in typed:
                yield from (form, form.capitalize())
                if len(form) > 2 and not self._listed_forms.issuperset(form.upper().split("/")):
                    yield form.upper()
            return
        lower = short.lower()
        if short.isupper() and short.isalpha() and len(short) > 1:
            yield from (".".join(short), ".".join(short) + ".")
        if len(short) > 2 and lower not in self._ordinary:
            if lower in self._never_words or not _VOWEL.search(lower) or not short.isalpha():
                yield lower
            if len(short) > 3:
                yield short.upper()

    def _plurals(self, short: str) -> list[str]:
        return [f"{short}s", f"{short}'s", f"{short}\u2019s"] if short.isupper() and len(short) > 1 else []

    def known(self, text: str) -> list[Found]:
        """The inventory's abbreviations, in order."""
        text = without_tags(text)
        return self._leftmost_longest(text, self._listed(text))

    def find(self, text: str, defined: Iterable[str] = ()) -> list[Found]:
        """Those, the ones that the text defines, and unknown ones."""
        text, others = without_tags(text), [short for short in defined if short not in self._listed_forms]
        found = Detector(others, self._casing)._listed(text) if others else []
        return self._leftmost_longest(text, [*found, *self._listed(text), *self._unlisted(text)])

    def candidates(self, text: str) -> list[Found]:
        """What looks like an abbreviation, whatever the inventory."""
        return self._leftmost_longest(text, list(self._unlisted(text)))

    def _listed(self, text: str) -> list[Found]:
        found: list[Found] = []
        padded, is_ascii = b" %b " % _blanked(text), text.isascii()
        for pattern, place, _ in self._automaton.find_matches_as_indexes(padded, overlapping=True):
            for form, lead, short, plural in self._forms[pattern]:
                start, end = place - lead, place - lead + len(form)
                if text.startswith(form, start):
                    if is_ascii or not _inside_word(text, start, end):
                        found.append((start, end, short, plural))
                    break
        return found

    def _unlisted(self, text: str) -> Iterator[Found]:
        for pattern, lead in ((_CAPITALS, 0), (_CHAIN, 1)):
            for match in pattern.finditer(text):
                written = text[match.start() - lead : match.end()]
                if written.lower() not in self._ordinary and not _NO_ABBREVIATION.fullmatch(written):
                    yield match.start() - lead, match.end(), None, False

    def _leftmost_longest(self, text: str, found: list[Found]) -> list[Found]:
        found.sort(key=itemgetter(1), reverse=True)
        found.sort(key=itemgetter(0))
        kept, reach = [], 0
        has_address = any(mark in text for mark in (*_ADDRESS_MARKS, "@"))
        for item in found:
            start, end, short, _ = item
            if start < reach:
                continue
            reach, written = end, text[start:end]
            could_be_word = written.isupper() and (short is None or written.lower() in self._ordinary)
            is_word = could_be_word and self._is_shouted(text, start, end)
            if not is_word and not (has_address and _in_address(text, start, end)):
                kept.append(item)
        return kept

    def _is_shouted(self, text: str, start: int, end: int) -> bool:
        """Beside an ordinary word in capitals, capitals mean nothing."""
        before, after = _WORD_BEFORE.search(text, max(start - 30, 0), start), _WORD_AFTER.match(text, end)
        words = [match[1].lower() for match in (before, after) if match]
        return any(len(word) > _LONGEST_ABBREVIATION or word in self._ordinary for word in words)


def _blanked(text: str) -> bytes:
    """A byte for each character."""
    return text.encode("ascii", "replace").translate(_BLANK_MARKS)


def _inside_word(text: str, start: int, end: int) -> bool:
    return text[start - 1 : start].isalnum() or (text[end - 1].isalnum() and text[end : end + 1].isalnum())


def _in_address(text: str, start: int, end: int) -> bool:
    before = text[max(start - _LONGEST_ADDRESS, 0) : start + 1].split()[-1]
    return bool(_ADDRESS.search(before[:-1] + text[start : end + _LONGEST_ADDRESS].split()[0]))
