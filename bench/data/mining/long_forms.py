"""Finding the long form before a bracketed short form, with no inventory.

As in Schwartz and Hearst's algorithm, the short form's characters must appear in order, the first at the
start of a word. Theirs takes the shortest such phrase, which cuts "posterior parietal perfusion (PPP)" to
fewer words when one has two of the letters. Here the phrase whose initials fit best wins.
"""

import re
from functools import lru_cache

from bench.data.words import DEIDENTIFIED, phrase

LINKING_WORDS = frozenset(["a", "an", "and", "at", "by", "for", "in", "of", "on", "or", "the", "to", "with"])

_SHORT_FORM = re.compile(r"(?=.*[A-Z])[^\W_][\w/&+-]{1,9}")
# Panel letters, stages and references, as in "(Fig1)" and "(IIb)".
_NOT_A_SHORT_FORM = re.compile(r"[A-Z][a-z]{3,}\d*|\d+[A-Za-z]|[A-Z]\d+|I{2,3}[a-c]?|Fig\d*")
_CLAUSE = re.compile(r".*(?:[.!?;:]\s|[()\[\]=]|\n\s*\n)", re.DOTALL)
_NO_FIT = -100


def is_short_form(token: str) -> bool:
    return bool(_SHORT_FORM.fullmatch(token)) and not _NOT_A_SHORT_FORM.fullmatch(token)


def long_form(before: str, short: str) -> str | None:
    """The normalised phrase at the end of `before` that `short` abbreviates."""
    letters = _letters(short)
    clause = before[match.end() :] if (match := _CLAUSE.match(before)) else before
    words = tuple(phrase(clause).split()[-min(len(letters) + 5, 2 * len(letters) + 1) :])
    # Shortest first, so that it wins a tie.
    endings = [words[start:] for start in reversed(range(len(words))) if words[start] not in LINKING_WORDS]
    best = max(endings, key=lambda ending: _fit(letters, ending), default=())
    if (
        _fit(letters, best) <= 0
        or letters in best
        or DEIDENTIFIED in best
        or best[-1] in LINKING_WORDS - {"a"}
    ):
        return None
    return " ".join(best) if len("".join(best)) > len(letters) + 1 else None


def abbreviates(short: str, long: str) -> bool:
    return _fit(_letters(short), tuple(phrase(long).split())) > 0


def _letters(short: str) -> str:
    """A plural's "s" need not appear in the long form."""
    return phrase(re.sub(r"(?<=[A-Z]{2})s$", "", short)).replace(" ", "")


def _fit(letters: str, words: tuple[str, ...]) -> int:
    if not letters or not words or words[0][0] != letters[0]:
        return _NO_FIT
    return _alignment(letters, words)


@lru_cache(maxsize=1 << 16)
def _alignment(letters: str, words: tuple[str, ...]) -> int:
    """Four points for a word whose initial is used, one for a word used inside, less three for one unused."""
    if not words:
        return _NO_FIT if letters else 0
    word, rest = words[0], words[1:]
    best = _alignment(letters, rest) - 3 * (word not in LINKING_WORDS)
    position = 0
    for used, letter in enumerate(letters, 1):
        if not (position := word.find(letter, position) + 1):
            break
        points = 0 if word in LINKING_WORDS and word != "a" else 4 if word[0] == letters[0] else 1
        best = max(best, points + _alignment(letters[used:], rest))
    return best
