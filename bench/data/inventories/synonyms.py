"""Joining inventories that name one sense differently.

Synonyms left apart share their probability, and then neither is sure enough to be given. So this joins more
freely than mining does, though never two phrases that differ by an unrelated word.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from bench.data.inventories.senses import make_inventory, sense_key
from bench.data.mining.long_forms import LINKING_WORDS
from bench.data.mining.variants import NEGATIONS, group_variants, respelled, stem
from bench.data.ontologies.ontology import Ontology
from bench.records import Inventory, Sense

_SAME = {
    word: words.split()[0]
    for words in [
        "ultrasound ultrasonography sonography",
        "radiation radiotherapy",
        "scale score status",
        "motion movement",
        "embolism embolus",
        "internal inner",
        "carcinoma cancer",
        "uncertain unknown",
        "corpuscular cell",
        "test trial technique assay",
        "imaging mri",
        "cardiac cardiovascular",
        "transarterial transcatheter",
    ]
    for word in words.split()
}
_SHARED_LETTERS, _SHORTEST_PREFIX = 7, 4


def merged(first: Inventory, others: Sequence[Inventory], ontology: Ontology) -> Inventory:
    """Each sense of `others` joins the earliest that means the same. Those of `first` stay as they are."""
    inventories = [first, *others]
    concept_of = ontology.concepts_of(
        s
        for inventory in inventories
        for senses in inventory.values()
        for sense in senses
        for s in sense.spellings
    )
    return make_inventory(
        (short, sense)
        for short in set[str]().union(*inventories)
        for sense in _renamed(
            short, first.get(short, ()), [s for other in others for s in other.get(short, ())], concept_of
        )
    )


def _renamed(
    short: str, fixed: Sequence[Sense], further: Sequence[Sense], concept_of: Mapping[str, str]
) -> Iterator[Sense]:
    spellings = list(dict.fromkeys(s for sense in (*fixed, *further) for s in sense.spellings))
    groups = {s: group[0] for group in group_variants(short, spellings, concept_of, {}) for s in group}

    def same(earlier: Sense, later: Sense) -> bool:
        return (
            sense_key(earlier.name) == sense_key(later.name)
            or not {*map(groups.get, earlier.spellings)}.isdisjoint(map(groups.get, later.spellings))
            or (
                "(" not in earlier.name + later.name
                and any(are_alike(one, other) for one in earlier.spellings for other in later.spellings)
            )
        )

    kept = list(fixed)
    yield from fixed
    for sense in further:
        name = next((earlier.name for earlier in kept if same(earlier, sense)), sense.name)
        taken = {s for earlier in kept if earlier.name != name for s in earlier.spellings}
        kept.append(replace(sense, name=name, spellings=tuple(s for s in sense.spellings if s not in taken)))
        yield kept[-1]


def are_alike(one: str, other: str) -> bool:
    """Whether the longer phrase has the words of the shorter in order, and at most as many again."""
    fewer, more = sorted(([w for w in p.split() if w not in LINKING_WORDS] for p in (one, other)), key=len)
    rest = iter(more)
    return (
        len(more) <= 2 * len(fewer)
        and NEGATIONS.intersection(fewer) == NEGATIONS.intersection(more)
        and all(any(_same_word(word, candidate) for candidate in rest) for word in fewer)
    )


def _same_word(one: str, other: str) -> bool:
    one, other = (respelled(_SAME.get(word, word)) for word in (one, other))
    shared = min(_SHARED_LETTERS, max(_SHORTEST_PREFIX, min(len(one), len(other))))
    return stem(one) == stem(other) or one[:shared] == other[:shared]
