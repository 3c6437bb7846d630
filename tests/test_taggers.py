from collections import Counter

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score as span_f1
from sklearn.metrics import f1_score

import bench
from bench.adapters.labels import merged
from bench.adapters.neural.bilstm import _Body
from bench.adapters.neural.settings import BiLstmSettings
from bench.adapters.tagging.crf import Crf
from bench.adapters.tagging.words import Abbreviations, Tags, Words, windows
from bench.errors import UserError
from bench.harness.results import TaggedDocument
from bench.records import Document, Mention
from bench.report.metrics import score_unrestricted
from bench.report.tag_metrics import score_tags
from tests.helpers import filler, marked, write_labelled


@given(st.lists(st.integers(1, 6), max_size=80), st.integers(14, 40))
def test_windows_fit_and_their_cores_cover_each_word_once(costs, budget):
    margin = budget // 5
    found = windows(costs, budget, margin)
    assert [place for window in found for place in window.core] == list(range(len(costs)))
    assert len(found) <= 1 or sum(costs) > budget
    for shown, core in found:
        assert sum(costs[shown.start : shown.stop]) <= budget
        assert shown.start <= core.start < core.stop <= shown.stop
        assert shown.start == 0 or sum(costs[shown.start - 1 : core.start]) > margin


@given(st.text(max_size=20), st.sampled_from(["RA", "b.i.d.", "C&S"]), st.text(max_size=20))
def test_a_mention_covers_its_own_words(before, abbreviation, after):
    words = Words(f"{before} {abbreviation} {after}")
    covered = words.covered_by(Mention(len(before) + 1, len(before) + 1 + len(abbreviation), abbreviation))
    assert "".join(words.words[place] for place in covered) == abbreviation


def test_unlabelled_uses_are_masked_or_given_the_rows_label():
    document = marked("{RA=room air}, RA, ra and C&S")
    arguments = document, Words(document.text), Abbreviations(["RA", "C&S"])
    label = ("RA", "room air")
    assert Tags.of(*arguments) == ({0: label}, {2, 6, 7, 8})
    assert Tags.of(*arguments, label_repeats=True) == ({0: label, 2: label}, {6, 7, 8})


def test_training_sees_only_windows_with_a_label_and_no_unlabelled_use(monkeypatch):
    seen, train = [], Crf.train

    def spy(self, stretches, *arguments):
        seen.extend([s.words[place] for place in s.places] for s in stretches)
        train(self, stretches, *arguments)

    monkeypatch.setattr(Crf, "train", spy)
    texts = [f"{filler(n, 100)} on {{RA=room air}} RA now" for n in range(3)]
    result = bench.run("crf", write_labelled("notes.jsonl", texts))
    assert [words.count("RA") for words in seen] == [1] * 6
    assert [(document.n_words, [place for place, *_ in document.tags]) for document in result.tags()] == [
        (103, [101])
    ] * 3


def test_draws_from_one_text_are_joined():
    first, second = (
        Document("1", "RA PT", (m,)) for m in (Mention(0, 2, "RA", "a"), Mention(3, 5, "PT", "b"))
    )
    assert [document.mentions for document in merged([second, first, first])] == [
        first.mentions + second.mentions,
        first.mentions,
    ]


TAG = st.sampled_from([None, None, ("RA", "a"), ("RA", "b"), ("PT", "a")])


@given(st.lists(st.lists(st.tuples(TAG, TAG), max_size=12), min_size=1, max_size=4))
def test_token_and_span_scores_agree_with_the_libraries(texts):
    texts = [[(("RA", "a"), None), *pairs] for pairs in texts]
    documents = [
        TaggedDocument(
            document="", n_words=len(pairs), tags=[(n, *pair) for n, pair in enumerate(pairs) if any(pair)]
        )
        for pairs in texts
    ]
    gold, guess = (
        [["I-" + "".join(p[side]) if p[side] else "O" for p in pairs] for pairs in texts] for side in (0, 1)
    )
    flat = [[tag for tags in side for tag in tags] for side in (gold, guess)]
    labels, scores = set(flat[0]), score_tags(documents)
    assert scores["token"]["macro_f1"] == pytest.approx(f1_score(*flat, labels=list(labels), average="macro"))
    assert scores["token"]["weighted_f1"] == pytest.approx(
        f1_score(*flat, labels=list(labels - {"O"}), average="weighted")
    )
    assert scores["span"]["f1"] == pytest.approx(span_f1(gold, guess))


CUES = {"room air": "breathing", "right atrium": "dilated"}


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("crf", {}),
        ("bilstm", {"batch_size": 4, "epochs": 15}),
        ("token_minilm", {"learning_rate": 0.01, "epochs": 12}),
        ("text_minilm", {"learning_rate": 0.01, "epochs": 12}),
        ("clinicalbert_control", {"window": 1}),
    ],
)
def test_each_model_learns_two_senses_in_one_text_and_its_scores_are_rebuilt(model, settings, encoder):
    pairs = [list(CUES.items())[:: 1 if n % 2 else -1] for n in range(30)]
    texts = [
        f"{n} " + " ; ".join(f"{cue} {{RA={sense}}}" for sense, cue in pair) for n, pair in enumerate(pairs)
    ]
    settings = settings | ({} if model in ("crf", "bilstm") else {"encoder": encoder})
    result = bench.load_result(
        bench.run(model, write_labelled("n.jsonl", texts), track="supervised", settings=settings).path
    )
    assert result.metrics["micro_accuracy"] > 0.85
    rebuilt = score_tags(result.tags()) if result.tags() else {}
    rebuilt |= {"unrestricted": score_unrestricted(result.predictions())} if "clinical" not in model else {}
    assert result.extra_metrics == rebuilt
    assert ("token" in rebuilt) == (model in ("crf", "bilstm", "token_minilm"))


def test_postprocessing_keeps_to_the_candidates_seen_in_training(encoder):
    result = bench.run("text_minilm", "sample", settings={"encoder": encoder, "epochs": 1})
    predictions = result.predictions()
    assert Counter(p.unrestricted[0] == p.abbreviation for p in predictions)[False] > 50
    assert all(p.predicted == p.unrestricted[1] for p in predictions if p.unrestricted[0] == p.abbreviation)
    assert result.metrics["micro_accuracy"] > result.extra_metrics["unrestricted"]["micro_accuracy"]


def test_the_crf_refuses_many_labels_before_it_reads_a_corpus():
    texts = [f"{n} {{RA=sense {n}}}" for n in range(161)]
    with pytest.raises(UserError, match=r"has 161.*umn40 or medal40"):
        bench.run("crf", write_labelled("notes.jsonl", texts), track="distant", corpus="mimic3")


def test_the_bilstm_is_pytorchs_bidirectional_one_and_ignores_padding():
    body, reference = _Body(9, BiLstmSettings()).eval(), torch.nn.LSTM(100, 100, bidirectional=True)
    reversed_weights = {f"{name}_reverse": value for name, value in body.backwards.state_dict().items()}
    reference.load_state_dict(body.forwards.state_dict() | reversed_weights)
    ids = torch.tensor([[3, 4, 5, 0, 0]])
    expected = body.second(reference(body.embedding(ids[0, :3]))[0])[0]
    assert torch.allclose(body(ids, ids > 0)[0][0, :3], expected, atol=1e-6)


def test_the_papers_preset(encoder):
    result = bench.run(
        "token_msbert", "sample", settings={"preset": "paper", "epochs": 1, "encoder": encoder}
    )
    expected = {"learning_rate": 2e-5, "head_learning_rate": None, "content_words": 115, "epochs": 1}
    assert expected.items() <= result.settings.items()
    with pytest.raises(UserError, match="Did you mean paper"):
        bench.run("crf", "sample", settings={"preset": "papers"})


def test_a_vote_is_the_mean_of_its_members():
    members = [
        bench.run(name, "sample", track="supervised", settings={"window": 5}) for name in ("svm", "finley")
    ]
    vote = bench.run("vote", "sample", settings={"members": "svm, finley", "window": 5})
    for mean, *votes in zip(*(result.predictions() for result in (vote, *members)), strict=True):
        expected = {sense: sum(v.probabilities[sense] for v in votes) / 2 for sense in mean.probabilities}
        assert mean.probabilities == pytest.approx(expected, abs=1e-6)
    with pytest.raises(UserError, match='No member has a setting "epochs"'):
        bench.run("vote", "sample", settings={"members": "svm,finley", "member_settings": '{"epochs": 1}'})
