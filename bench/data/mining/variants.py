"""Which long forms of one abbreviation are the same sense.

Two are joined only for a reason that can be named: inflection, British spelling, spacing, words that supply
no letter, a nested abbreviation, or one ontology concept. Edit distance is never used, since "nephritic" and
"nephrotic" are a letter apart.
"""

import re
from collections.abc import Mapping, Sequence

from bench.data.mining.long_forms import LINKING_WORDS
from bench.data.words import phrase

_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"[ao]e(?=\w\w)", "e"),  # oedema, haemorrhage
        (r"(?<=\w\w)our(?=s?$|al$)", "or"),  # tumour
        (r"(?<=\w{3}[iy])s(?=e[dr]?s?$|ations?$|ing$)", "z"),  # randomised
        (r"(?<=\w\w[bt])re(?=s?$)", "er"),  # fibre
        (r"(?<=\w{3})ogue(?=s?$)", "og"),
        (r"(?<=\w{3}(?:al|us))ly$", ""),  # intravenously
        (r"(?<=\w{3}us)es$", ""),  # sinuses
        (r"yses$", "ysis"),
        (r"^sulph", "sulf"),
        (r"^leuc", "leuk"),
        (r"^venous$", "vein"),
        (r"(?<=comput)er(?:ized)?$", "ed"),
        (r"^treatment$", "therapy"),
        (r"(?<=\w{3})gram(?=s?$)", "graph"),  # angiogram, angiography
        (r"(?<=\w\w)cular$", "cle"),  # ventricular
        (r"(?<=\w{3}o)(?:sis|ses)$", "tic"),  # stenosis, stenotic
    ]
]
_ENDING = re.compile(r"(?<=\w{3})(?:ic|i)?(?:als?|ums?|ous|us|ae|as?|es?|s|y|ions?|ed|ing|ar)?$")
_GENERIC_WORDS = frozenset(
    ["assay", "count", "image", "images", "imaging", "level", "levels", "scan", "test"]
)
NEGATIONS = frozenset(["no", "non", "not", "without"])


def group_variants(
    abbreviation: str, spellings: Sequence[str], concept_of: Mapping[str, str], expansions: Mapping[str, str]
) -> list[list[str]]:
    """Groups in order of their first spelling, and spellings in the order given.

    `expansions` are the usual long forms of lower-case abbreviations, for "multidetector ct (MDCT)".
    """
    from scipy.cluster.hierarchy import DisjointSet  # Slow to import, and most notes define nothing.

    letters = phrase(abbreviation).replace(" ", "")
    words: dict[str, list[str]] = {}
    holders: dict[str, str] = {}
    groups = DisjointSet(spellings)
    for spelling in spellings:
        full = " ".join(expansions.get(w, w) if len(w) > 1 and w in letters else w for w in spelling.split())
        words[spelling] = _words(full, letters)
        keys = {"".join(map(stem, words[spelling])), stem(respelled(full.replace(" ", "")))}
        for key in keys | ({f"#{concept_of[spelling]}"} if spelling in concept_of else set()):
            groups.merge(spelling, holders.setdefault(key, spelling))
    for spelling in sorted(spellings, key=lambda spelling: len(words[spelling])):
        cores = {
            groups[core] for core in spellings if _only_adds_words(words[spelling], words[core], letters)
        }
        if len(cores) == 1:  # It must not bridge two senses.
            groups.merge(spelling, cores.pop())
    members: dict[str, list[str]] = {}
    for spelling in spellings:
        members.setdefault(groups[spelling], []).append(spelling)
    return list(members.values())


def _words(spelling: str, letters: str) -> list[str]:
    words = spelling.split()
    # "Lactate level (Lac)", but not "bone scan (BS)".
    while len(words) > 1 and words[-1] in _GENERIC_WORDS and words[-1][0] != letters[-1]:
        words.pop()
    # An "a" may be a type, as in "hepatitis a".
    return [respelled(word) for word in words if word == "a" or word not in LINKING_WORDS] or words


def _only_adds_words(words: list[str], core: list[str], letters: str) -> bool:
    """As "left main coronary artery (LM)" does to "left main": none of the added words can give a letter."""
    if not 1 < len(core) < len(words):
        return False
    waiting = list(map(stem, core))
    for word in words:
        if waiting and stem(word) == waiting[0]:
            waiting.pop(0)
        elif word[0] in letters or word in NEGATIONS or len(word) < 3:
            return False
    return not waiting


def respelled(word: str) -> str:
    for pattern, replacement in _RESPELLINGS:
        word = pattern.sub(replacement, word)
    return word


def stem(word: str) -> str:
    return _ENDING.sub("", word, count=1)
