import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, hamming_loss

import bench
from bench.extrinsic.experiment import scores, tally
from bench.extrinsic.notes import read_notes
from tests.helpers import SHARED, filler, needs_real_data, write_table


@pytest.fixture
def model():
    rows = [["abbreviation", "sense"], ["rharth", "rheumatoid arthritis"], ["pulemb", "pulmonary embolism"]]
    bench.train("hybrid", "model", corpus="sample", inventory=write_table("senses.csv", rows))
    return "model"


def test_expansion_helps_where_only_abbreviations_tell_the_label(model, cli):
    kinds = [("rharth", "Joints"), ("pulemb", "lungs|urgent")]
    rows = [[f"{filler(n)} chest pain, {kinds[n % 2][0]}", kinds[n % 2][1]] for n in range(60)]
    write_table("notes.csv", [["Text", "Labels"], *rows, rows[0], ["", "lungs"], ["Nothing short.", "lungs"]])
    outcome = json.loads(
        cli("downstream", "--model", model, "--notes", "notes.csv", "--ontology", "sample", "--json")[1]
    )
    counted = [
        "rows read",
        "rows with no text",
        "rows that repeat a note",
        "notes with no abbreviation",
        "notes used",
    ]
    assert [outcome["counts"][name] for name in counted] == [63, 1, 1, 1, 60]
    accuracy = outcome["metrics"]["label_accuracy"]
    assert (accuracy["expanded"], accuracy["p_value"]) == (1, 0.001)
    assert accuracy["original"] < 0.7


def test_nothing_differs_where_nothing_is_expanded_and_few_notes_are_refused(model):
    rows = [[f"{filler(n)} ZQX {'pulmonary embolism' * (n % 3 == 0)}", f"kind {n % 2}"] for n in range(20)]
    outcome = bench.downstream(model, write_table("notes.csv", [["text", "label"], *rows]), ontology="sample")
    assert {(d.expanded - d.original, d.p_value) for d in outcome.metrics.values()} == {(0, 1)}
    assert "+0.00 points" in outcome.summary()
    with pytest.raises(bench.UserError, match="10 unrelated notes"):
        bench.downstream(model, write_table("few.csv", [["text", "label"], *rows[:3]]), ontology="sample")


@given(st.integers(0, 1000))
def test_the_metrics_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    gold, predicted, weights = random.random((20, 4)) < 0.4, random.random((20, 4)), random.random(20)
    accuracy, f1, _ = scores(tally(gold, predicted), weights)
    assert accuracy == pytest.approx(1 - hamming_loss(gold, predicted > 0.5, sample_weight=weights))
    assert f1 == pytest.approx(f1_score(gold, predicted > 0.5, average="micro", sample_weight=weights))


@needs_real_data
def test_each_mtsamples_note_comes_once_with_all_its_specialties(monkeypatch):
    monkeypatch.setenv("BENCH_MIRROR", str(SHARED / "mirror"))
    documents, labels, counts = read_notes("mtsamples")
    assert (
        counts["rows read"]
        == 4999
        == len(documents) + counts["rows with no text"] + counts["rows that repeat a note"]
    )
    assert len(set().union(*labels)) == 40
    assert max(map(len, labels)) > 2
