"""Splitting text into words, the same way for corpora, ontologies, spellings and test notes.

Words are lower case, without accents, punctuation or possessives. A de-identification tag is one
placeholder word. Digits stay, so that "T1 weighted" is not found in "T2 weighted"; models merge them
afterwards with `merge_digits`.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

Tokens = NDArray[np.uint32]
"""Vocabulary ids, each with two flags in its highest bits."""

TOKEN_BYTES = 4
STARTS_SENTENCE = 1 << 31
SHORT_FORM = 1 << 30
WORD_ID = SHORT_FORM - 1
DEIDENTIFIED = "deidentified"
CHARACTERS_PER_WORD_AT_MOST = 40

_WORD = r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*(?:['\u2019][sS]\b)?"
# The marks of MIMIC-III, CASI, MIMIC-IV and i2b2's notes from Pittsburgh.
_TAG = (
    r"\[\*\*[^\]]{0,100}\*\*\]|_%#[^#\s]{0,40}#%_|_{3,}"
    r"|\*\*(?:[A-Z-]{3,20}\[[^\]]{0,100}\]|(?:INSTITUTION|PLACE|ID-NUM|PHONE|INITIALS|ROOM)(?![\w*:]))"
)
_BRACKETED = r"\( ?[^\W\d_][\w/&.+-]{0,9} ?\)"
_BREAK = r"(?:[.!?;]\s{1,9}(?=[A-Z])|\n[ \t\r]{0,9}\n\s{0,9})"
_TAGS = re.compile(_TAG)
_TOKEN = re.compile(f"{_WORD}|{_BREAK}{_WORD}|{_BRACKETED}|{_TAG}")
_POSSESSIVE = re.compile(r"['\u2019]s$")
_DIGITS = re.compile(r"\d+")


@lru_cache(maxsize=1 << 16)
def _word_and_flags(token: str) -> tuple[str, int]:
    if token[0] in "[_*":
        return DEIDENTIFIED, 0
    plain = unicodedata.normalize("NFKD", _POSSESSIVE.sub("", token.casefold())).lower()
    word = "".join(filter(str.isalnum, plain)) or DEIDENTIFIED
    if token[0] == "(":
        return word, SHORT_FORM if len(word) <= 4 or not token.islower() else 0
    return word, 0 if token[0].isalnum() else STARTS_SENTENCE


def phrase(text: str) -> str:
    """The words of a term or spelling, joined by single spaces."""
    if text.isascii() and text.replace(" ", "").isalnum():  # Most of an ontology's millions of terms.
        return " ".join(text.lower().split())
    return " ".join(_word_and_flags(token)[0] for token in _TOKEN.findall(text))


def word_spans(text: str) -> list[tuple[int, int]]:
    """The character span of each token of `Vocabulary.encode(text)`."""
    return list(map(_span, _TOKEN.finditer(text)))


def word_span(text: str, index: int) -> tuple[int, int]:
    return _span(next(islice(_TOKEN.finditer(text), index, None)))


def _span(token: re.Match[str]) -> tuple[int, int]:
    return token.end() - len(token[0].lstrip(".!?;").lstrip()), token.end()


def whole_word(word: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", flags)


def without_tags(text: str) -> str:
    """Blank the de-identification tags, which hold words like "MD", and keep every offset."""
    if "**" not in text and "_%#" not in text:  # Most notes, and far quicker to tell.
        return text
    return _TAGS.sub(lambda tag: "_" * len(tag[0]), text)


def merge_digits(word: str) -> str:
    return _DIGITS.sub("0", word)


class Vocabulary(dict[str, int]):
    """Ids for words. As a dict, it remembers the code of each token as it was written."""

    _REMEMBERED_TOKENS = 300_000

    def __init__(self, words: list[str] | None = None) -> None:
        self.words = words or []
        self.ids = {word: index for index, word in enumerate(self.words)}

    def __missing__(self, token: str) -> int:
        if len(self) >= self._REMEMBERED_TOKENS:
            self.clear()
        word, flags = _word_and_flags(token)
        self[token] = code = self.add(word) | flags
        return code

    def add(self, word: str) -> int:
        if word not in self.ids:
            self.ids[word] = len(self.words)
            self.words.append(word)
        return self.ids[word]

    def encode(self, text: str) -> Tokens:
        tokens = np.fromiter(map(self.__getitem__, _TOKEN.findall(text)), dtype=np.uint32)
        tokens[:1] |= STARTS_SENTENCE
        return tokens
