"""Splitting text into words, the same way for corpora, ontologies, spellings and test notes.

Words are lower case, without accents, punctuation or possessives. A de-identification tag is one
placeholder word. Digits stay, so that "T1 weighted" is not found in "T2 weighted"; models merge them
afterwards with `merge_digits`.
"""

import re
import unicodedata
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Tokens = NDArray[np.uint32]
"""Vocabulary ids, each with two flags in its highest bits."""

TOKEN_BYTES = 4
STARTS_SENTENCE = 1 << 31
SHORT_FORM = 1 << 30
WORD_ID = SHORT_FORM - 1
DEIDENTIFIED = "deidentified"

_WORD = r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*(?:['\u2019][sS]\b)?"
_TAG = r"\[\*\*[^\]]{0,100}\*\*\]|_%#[^#\s]{0,40}#%_|_{3,}"
_BRACKETED = r"\( ?[^\W\d_][\w/&.+-]{0,9} ?\)"
_BREAK = r"(?:[.!?;]\s{1,9}(?=[A-Z])|\n[ \t\r]{0,9}\n\s{0,9})"
_BREAK_CHARACTERS = re.compile(r"[.!?;]?\s*")
_TOKEN = re.compile(f"{_WORD}|{_BREAK}{_WORD}|{_BRACKETED}|{_TAG}")
_POSSESSIVE = re.compile(r"['\u2019]s$")
_DIGITS = re.compile(r"\d+")


@lru_cache(maxsize=1 << 16)
def _word_and_flags(token: str) -> tuple[str, int]:
    if token[0] in "[_":
        return DEIDENTIFIED, 0
    plain = unicodedata.normalize("NFKD", _POSSESSIVE.sub("", token.casefold())).lower()
    word = "".join(filter(str.isalnum, plain)) or DEIDENTIFIED
    if token[0] == "(":
        return word, SHORT_FORM if len(word) <= 4 or not token.islower() else 0
    return word, 0 if token[0].isalnum() else STARTS_SENTENCE


def phrase(text: str) -> str:
    """The words of a term or spelling, joined by single spaces."""
    return " ".join(_word_and_flags(token)[0] for token in _TOKEN.findall(text))


def word_spans(text: str) -> list[tuple[int, int]]:
    """The character span of each token of `Vocabulary.encode(text)`."""
    return [
        (match.end() - len(_BREAK_CHARACTERS.sub("", match[0], count=1)), match.end())
        for match in _TOKEN.finditer(text)
    ]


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
