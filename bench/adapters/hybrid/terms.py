"""The phrases that stand for a sense, beyond the spellings that its inventory gives."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, product
from typing import Literal, NamedTuple

from bench.adapters.hybrid.reading import Reader, unit
from bench.data.content_words import stop_words
from bench.data.mining.variants import group_variants, respelled, stem
from bench.data.words import phrase
from bench.records import Sense
from bench.supervision.resources import Resources

_MOST_INFLECTIONS, _LONGEST_NAME = 100, 8
_PART_WEIGHT, _RELATIVE_WEIGHT, _USUAL_DISTANCE = 0.15, 0.03, 2


class Term(NamedTuple):
    sense: int
    phrase: str
    kind: Literal["spelling", "synonym", "relative"]
    weight: float = 1


class TermFinder:
    def __init__(self, resources: Resources, reader: Reader, long_forms: Collection[str]) -> None:
        self._resources = resources
        spellings = [spelling for sense in resources.knowledge.senses for spelling in sense.spellings]
        self._concept_of = resources.ontology.concepts_of([*spellings, *long_forms])
        self._by_stem: dict[str, list[str]] = {}
        beginnings = {word[:3] for spelling in spellings for word in spelling.split()}
        for word in reader.words:
            if word[:3] in beginnings or word[1:2] in "ae":
                self._by_stem.setdefault(stem(respelled(word)), []).append(word)

    def terms(self, short: str, long_forms: Collection[str], relatives: int) -> list[Term]:
        """`long_forms` are what the corpus defines `short` as. A synonym of two senses serves neither."""
        senses = self._resources.inventory[short]
        given = {spelling for sense in senses for spelling in sense.spellings}
        groups = group_variants(short, sorted({*given, *long_forms}), self._concept_of, {})
        synonyms = [set(self._synonyms(sense, groups)) - given - {phrase(short)} for sense in senses]
        taken = given.union(*synonyms)
        nearest = (
            self._resources.knowledge.term_space.relatives(short, senses, relatives, False)
            if relatives
            else []
        )
        terms = []
        for index, sense in enumerate(senses):
            others = set[str]().union(*synonyms[:index], *synonyms[index + 1 :])
            terms += [Term(index, spelling, "spelling") for spelling in sense.spellings]
            terms += [Term(index, synonym, "synonym") for synonym in sorted(synonyms[index] - others)]
            if relatives:
                weights = {t: _RELATIVE_WEIGHT * math.exp(_USUAL_DISTANCE - d) for t, d in nearest[index]}
                weights |= self._parts(short, sense)
                terms += [Term(index, t, "relative", weights[t]) for t in sorted(weights.keys() - taken)]
        return terms

    def _synonyms(self, sense: Sense, groups: Sequence[Sequence[str]]) -> Iterator[str]:
        """The corpus's own long forms, the ontology's terms, inflections, and words run together."""
        ontology = self._resources.ontology
        for group in groups:
            yield from group if set(group) & set(sense.spellings) else ()
        if (found := ontology.concept_of_sense(sense, self._concept_of)) and (
            concept := ontology.concept(found)
        ):
            yield from concept.terms
        for words in map(str.split, sense.spellings):
            forms = (sorted({word, *self._by_stem.get(stem(respelled(word)), ())}) for word in words)
            yield from map(" ".join, islice(product(*forms), _MOST_INFLECTIONS))
            for place in range(1, len(words)):
                yield " ".join(words[:place]) + " ".join(words[place:])

    def _parts(self, short: str, sense: Sense) -> dict[str, float]:
        """Runs of the name's words, such as "cervical" for "cervical (level) 3", by likeness to the whole."""
        vectors, weights = self._resources.vectors, dict[str, float]()
        for name in sorted({phrase(sense.name), *sense.spellings}):
            words = [word for word in name.split() if not word.isdigit() and word != phrase(short)][
                :_LONGEST_NAME
            ]
            if edges := [place for place, word in enumerate(words) if word not in stop_words()]:
                embedded = vectors.embed(words)
                for first, last in product(edges, edges):
                    if first <= last:
                        likeness = unit(embedded[first : last + 1].sum(axis=0)) @ unit(embedded.sum(axis=0))
                        weights.setdefault(
                            " ".join(words[first : last + 1]), _PART_WEIGHT * float(likeness) ** 4
                        )
        return weights
