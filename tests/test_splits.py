from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.data import near_copies
from bench.data.near_copies import NearCopyFinder, document_groups, word_hashes
from bench.errors import UserError
from bench.harness.folds import assign_folds
from bench.ragged import bounds_of
from bench.records import Document
from tests.helpers import filler, marked

# Notes made of a few stock passages overlap by every amount.
notes = st.lists(st.lists(st.integers(0, 7), max_size=4), min_size=1, max_size=12).map(
    lambda drawn: [
        Document(str(n), " ".join(filler(p, 4 + 3 * p) for p in parts)) for n, parts in enumerate(drawn)
    ]
)


def are_near_copies(first, second):
    def grams(document):
        words = document.text.split()
        return {tuple(words[start : start + 8]) for start in range(max(len(words) - 7, bool(words)))}

    return len(grams(first) & grams(second)) > 0.4 * min(len(grams(first)), len(grams(second)))


def plain_groups(documents):
    groups = list(range(len(documents)))
    for first, second in combinations(range(len(documents)), 2):
        if are_near_copies(documents[first], documents[second]):
            low, high = sorted((groups[first], groups[second]))
            groups = [low if group == high else group for group in groups]
    return groups


@given(notes)
def test_groups_agree_with_comparing_every_pair(documents):
    assert document_groups(documents).tolist() == plain_groups(documents)


@given(notes, notes)
def test_the_streaming_finder_agrees_with_comparing_every_pair(tests, corpus):
    words = [document.text.split() for document in corpus]
    hashes = word_hashes([word for document in words for word in document])
    found = NearCopyFinder(tests).find(hashes, bounds_of(list(map(len, words))))
    assert found.tolist() == [any(are_near_copies(document, test) for test in tests) for document in corpus]


def test_a_template_joins_its_copies_but_a_stock_sentence_joins_nothing():
    many = 3 * near_copies._MAX_HOLDERS
    copies = [Document(str(n), f"{filler('t', 40)} {filler(n, 10)}") for n in range(many)]
    others = [Document(str(n), f"{filler('t', 12)} {filler(f'o{n}', 40)}") for n in range(many)]
    assert document_groups(others + copies).tolist() == [*range(many), *[many] * many]


def test_patients_and_near_copies_chain():
    documents = [
        Document("a", filler(1), (), "p"),
        Document("b", filler(2)),
        Document("c", filler(2), (), "p"),
    ]
    assert document_groups([*documents, Document("d", filler(3))]).tolist() == [0, 0, 0, 3]


@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from("abc")), max_size=40), st.randoms())
def test_folds_keep_groups_whole_and_ignore_order(drawn, random):
    drawn = [(10, "a"), (11, "a"), (12, "b"), *drawn]
    rows = [(marked(f"{{RA={sense}}}", str(n)), group) for n, (group, sense) in enumerate(drawn)]

    def folds():
        return dict(zip(rows, assign_folds(*zip(*rows, strict=True)), strict=True))

    first = folds()
    assert len({(group, fold) for (_, group), fold in first.items()}) == len({group for _, group in rows})
    assert set(first.values()) == {0, 1, 2}
    random.shuffle(rows)
    assert folds() == first


@given(st.lists(st.sampled_from("abcd"), min_size=3, max_size=60))
def test_single_mentions_are_stratified_exactly(senses):
    documents = [marked(f"{{RA={sense}}}", str(n)) for n, sense in enumerate(senses)]
    counts = Counter(zip(senses, assign_folds(documents, range(len(senses))), strict=True))
    assert all(np.ptp([counts[sense, fold] for fold in range(3)]) <= 1 for sense in senses)


def test_too_few_groups_are_refused():
    with pytest.raises(UserError, match="needs 3 notes"):
        assign_folds([marked("{RA=a}")] * 4, [0, 0, 2, 2])
