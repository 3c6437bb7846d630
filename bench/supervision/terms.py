"""Narrowing an ontology's terms, which may be millions, to those that a corpus could hold."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bench.cache import cached
from bench.data.ontologies.ontology import Ontology
from bench.data.words import WORD_ID
from bench.digests import scramble
from bench.ragged import Ints
from bench.supervision.corpus import Corpus

_SLOTS = 1 << 26
_TERMS_AT_ONCE = 500_000


def possible_terms(corpus: Corpus, ontology: Ontology, ontology_digest: str) -> list[str]:
    """Every term that occurs, and a few that do not: those whose words and pairs of words all seem to."""
    entry = cached(
        "terms",
        [corpus.key, ontology_digest],
        lambda folder: (folder / "terms.json").write_text(json.dumps(_narrow(corpus, ontology))),
    )
    return json.loads((entry / "terms.json").read_text())  # type: ignore[no-any-return]


def _narrow(corpus: Corpus, ontology: Ontology) -> list[str]:
    seen = np.zeros(_SLOTS, dtype=bool)
    for chunk in corpus.chunks("Choosing the terms to search for"):
        seen[_pair_slots((chunk.tokens & WORD_ID).astype(np.int64))] = True
    vocabulary = pa.array(corpus.store.vocabulary.words, pa.large_string())
    possible = set()
    for start in range(0, len(ontology.terms), _TERMS_AT_ONCE):
        terms = ontology.terms[start : start + _TERMS_AT_ONCE]
        words = pc.split_pattern(terms, " ")
        ids = np.asarray(pc.index_in(words.flatten(), vocabulary).fill_null(-1), dtype=np.int64)
        term = np.asarray(pc.list_parent_indices(words))
        absent = ids < 0
        absent[1:] |= (term[1:] == term[:-1]) & ~seen[_pair_slots(ids)]
        possible.update(terms.filter(np.bincount(term, absent) == 0).to_pylist())
    return sorted(possible)


def _pair_slots(ids: Ints) -> Ints:
    pairs = (ids[:-1] << 32 | ids[1:]).view(np.uint64)
    return (scramble(pairs) % np.uint64(_SLOTS)).view(np.int64)
