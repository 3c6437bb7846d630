import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.data.phrases import PhraseMatcher
from bench.data.rewriting import abbreviate, spelled_out
from bench.data.words import WORD_ID, Vocabulary, merge_digits, phrase, word_spans
from bench.records import Mention

PIECES = [
    "right",
    "atrium",
    "Right",
    "(RA)",
    ". ",
    " ",
    " ",
    "\r\n",
    "-",
    "é",
    "e\u0301",
    "😀",
    "İ",
    "'s",
    "___",
    "½",
]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Crohn's disease, T2-weighted", "crohn disease t2 weighted"),
        ("CROHN\u2019S", "crohn"),
        ("Ménière Me\u0301nie\u0300re", "meniere meniere"),
        (
            "by _%#NAME#%_, [**Last Name (STitle) 9**] and ___.",
            "by deidentified deidentified and deidentified",
        ),
        ("interleukin (IL-6) level", "interleukin il6 level"),
        ("", ""),
    ],
)
def test_phrase(text, expected):
    assert phrase(text) == expected


def test_digits_merge_to_one_symbol():
    assert [merge_digits(word) for word in ("120", "t3n12", "mg")] == ["0", "t0n0", "mg"]


@given(texts | st.text())
def test_each_span_covers_its_word(text):
    vocabulary = Vocabulary()
    words = [vocabulary.words[token & WORD_ID] for token in vocabulary.encode(text)]
    assert [phrase(text[start:end]) for start, end in word_spans(text)] == words
    assert all(word and not set(word) & set(" \n") for word in words)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Right Atrium is large", "The RA is large"),
        ("the right\r\n   atrium is large", "the RA is large"),
        ("the right atrium (RA) is large", "the RA is large"),
        ("the right atrium (ra), and the right-atrium's wall", "the RA, and the RA wall"),
        ("the right atrium (dilated) is seen", "the RA (dilated) is seen"),
        ("Normal. Right atrium large", "Normal. RA large"),
        ("bright atrium, right atriums", "bright atrium, right atriums"),
        ("pain on the right. Atrium normal", "pain on the right. Atrium normal"),
        ("pain on the right\n\natrium normal", "pain on the right\n\natrium normal"),
    ],
)
def test_reverse_substitution(text, expected):
    assert abbreviate(text, spelled_out(text, ["right atrium"], "RA"))[0] == expected


def test_digits_tell_terms_apart():
    assert spelled_out("a T2-weighted image", ["t1 weighted"], "T1") == []


@given(texts)
def test_offsets_survive_rewriting(text):
    places = [
        Mention(p.start, p.end, "RA", "right atrium") for p in spelled_out(text, ["right atrium"], "RA")
    ]
    rewritten, mentions = abbreviate(text, places)
    assert [rewritten[m.start : m.end] for m in mentions] == ["RA"] * len(places)
    assert spelled_out(rewritten, ["right atrium"], "RA") == []


@given(
    st.lists(st.sampled_from("abc"), max_size=25),
    st.lists(st.text("abc", min_size=1, max_size=3), unique=True),
)
def test_matcher_agrees_with_a_plain_search(words, patterns):
    # Ids 1, 256 and 65,536 have the same bytes, shifted, so a match could fall between tokens.
    vocabulary = Vocabulary()
    vocabulary.ids = {"a": 1, "b": 256, "c": 65536}
    tokens = np.array([vocabulary.ids[word] for word in words], dtype=np.uint32)
    matches = PhraseMatcher([" ".join(pattern) for pattern in patterns], vocabulary).find(tokens)
    expected = {
        (index, start, start + len(pattern))
        for index, pattern in enumerate(patterns)
        for start in range(len(words))
        if "".join(words).startswith(pattern, start)
    }
    assert set(zip(*matches, strict=True)) == expected
    covered = [place for start, end in zip(*matches.merged(), strict=True) for place in range(start, end)]
    assert covered == sorted({place for _, start, end in expected for place in range(start, end)})
