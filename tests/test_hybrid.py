import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

import bench
from bench.adapters.hybrid.agreement import agreed
from bench.adapters.hybrid.evidence import Collector
from bench.adapters.hybrid.reading import Reader
from bench.adapters.hybrid.regression import fit_regression, logits_of
from bench.adapters.hybrid.settings import HybridSettings
from bench.data.words import Vocabulary, merge_digits
from bench.records import Document, Mention
from bench.supervision.contexts import Contexts
from tests.helpers import CORPUS, answers, filler, read_jsonl, write_corpus, write_labelled, write_table

WORDS = ["", "?", "room", "air", "0", "t0", "naive", "deidentified", "ra"]


def test_the_regression_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    features, labels, weights = random.normal(size=(200, 5)), random.integers(3, size=200), random.random(200)
    features[:, 0] += labels
    masses = (np.eye(3)[labels] * weights[:, None]).astype(np.float32)
    zeros = np.zeros((3, 6), dtype=np.float32)
    ours = fit_regression(features.astype(np.float32), masses, zeros[:, :-1], 2, zeros, 200)
    theirs = LogisticRegression(C=0.5, tol=1e-8).fit(features, labels, sample_weight=weights)
    assert softmax(logits_of(ours, features), axis=1) == pytest.approx(
        theirs.predict_proba(features), abs=2e-3
    )


passages = st.lists(
    st.sampled_from(["Room", "air,", "98%", "T2-air", "naïve", "[**A B**]", "other.", "\n"])
).map(" ".join)


@given(passages, passages, passages)
def test_the_quick_reader_sees_the_words_that_the_corpus_does(before, between, after):
    reader = Reader(WORDS, np.eye(len(WORDS), dtype=np.float32), np.ones(len(WORDS), np.float32), 3)
    text = f"{before} RA {between} (RA) {after}"
    starts = [len(before) + 1, len(before) + len(between) + 6]
    document = Document("", text, tuple(Mention(start, start + 2, "RA") for start in starts))
    contexts = Contexts.around([(document, mention) for mention in document.mentions], 3, Vocabulary())
    numbers = np.array(
        [*(reader.numbers.get(merge_digits(w), 1) for w in contexts.vocabulary.words), 0], np.int32
    )
    quick = reader.windows([("air room", []), (text, [(start, start + 2) for start in starts]), ("air", [])])
    assert quick.tolist() == reader.windows_of(contexts, numbers).tolist()


def test_a_note_settles_a_doubtful_use_but_not_a_clear_one():
    logits = np.array([[6, 0], [0, 0.5], [0, 0.5], [9, 0], [9, 0], [0, 9]], dtype=np.float32)
    chances = agreed(logits, np.array([0, 0, 1, 2, 2, 2]))
    assert chances.argmax(axis=1).tolist() == [0, 0, 1, 0, 0, 1]
    assert chances[2] == pytest.approx(softmax(logits[2]))
    assert chances.sum(axis=1) == pytest.approx(1)


def test_the_evidence_has_synonyms_definitions_and_rows_for_unwritten_senses(resources_of):
    texts = [note["text"] for note in read_jsonl(CORPUS)]
    texts += [f"Bed {n}: the right atria (RA) are large. The RA has a clot." for n in range(3)]
    texts += ["The radial artery (RA) was used. The RA was patent.", "Still on RA today."]
    rows = [["abbreviation", "sense"], ["RA", "right atrium"], ["RA", "(kind of) swollen joint disorder"]]
    resources = resources_of(
        corpus=write_corpus("corpus.jsonl", texts), inventory=write_table("senses.csv", rows)
    )
    evidence = Collector(["RA"], [], resources, HybridSettings()).evidence("RA")
    assert evidence.own_rows[0] == 0 < evidence.support[0]
    assert evidence.support[1] > evidence.own_rows[1] > 0
    without = Collector(["RA"], [], resources, HybridSettings(synonyms=False)).evidence("RA")
    assert without.support[1] < evidence.support[1]
    assert np.bincount(evidence.substituted.classes, evidence.substituted.weights) == pytest.approx(
        1, abs=0.05
    )
    assert sorted(evidence.uses.defined[evidence.uses.defined >= 0]) == [1, 1, 1, 2]


@pytest.mark.parametrize(
    "settings",
    [
        {"relatives_by_need": False},
        {"name_weight": 0},
        {"frequency_weight": 0},
        {"window": 5},
    ],
)
def test_each_part_changes_the_answers(settings):
    assert answers(bench.run("hybrid", "sample", settings=settings)) != answers(bench.run("hybrid", "sample"))


def test_it_beats_the_svm_on_the_sample():
    hybrid, svm = (bench.run(model, "sample").metrics["macro_accuracy"] for model in ("hybrid", "svm"))
    assert hybrid > svm + 0.05


def test_labels_teach_senses_that_no_corpus_could():
    contexts = ["joint pain {Q=kind one} stiffness", "oxygen saturation {Q=kind two} breathing"]
    notes = write_labelled("notes.jsonl", [f"{filler(n)} {contexts[n % 2]}" for n in range(30)])
    result = bench.run("hybrid", notes, track="supervised", corpus="sample", ontology="sample")
    assert result.metrics["micro_accuracy"] == 1
