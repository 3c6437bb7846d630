import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

from bench.adapters.base import among_candidates
from bench.harness.results import Prediction
from bench.report.metrics import score

rows = st.tuples(
    st.sampled_from(["RA", "ra", "PT"]), st.sampled_from("abc"), st.sampled_from([*"abcd", None])
)


@given(st.lists(rows, min_size=1, max_size=50))
def test_metrics_agree_with_scikit_learn(drawn):
    unused = {"document": "", "start": 0, "end": 1, "probabilities": {}, "fold": 0, "group": "", "part": None}
    found = score(
        [Prediction(abbreviation=short, gold=gold, predicted=said, **unused) for short, gold, said in drawn]
    )

    shorts = np.array([short for short, _, _ in drawn])
    gold = np.array([f"{short} {sense}" for short, sense, _ in drawn])
    said = np.array([f"{short} {sense}" for short, _, sense in drawn])
    expected = {
        "micro_accuracy": accuracy_score(gold, said),
        "macro_accuracy": np.mean(
            [accuracy_score(gold[shorts == s], said[shorts == s]) for s in set(shorts)]
        ),
    }
    for average in ("macro", "weighted"):
        values = precision_recall_fscore_support(
            gold, said, labels=np.unique(gold), average=average, zero_division=0
        )
        expected |= {f"{average}_{n}": v for n, v in zip(("precision", "recall", "f1"), values, strict=False)}
    expected["abbreviation_macro_f1"] = np.mean(
        [
            f1_score(gold[its], said[its], labels=np.unique(gold[its]), average="macro")
            for its in (shorts == s for s in set(shorts))
        ]
    )
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ({"a": 0.1, "b": 0.3, "other": 0.6}, {"a": 0.25, "b": 0.75}),
        ({"b": 1}, {"a": 0, "b": 1}),
        ({"other": 1}, {}),
        ({"a": math.nan, "b": 1}, {}),
        ({"a": -1, "b": 2}, {}),
    ],
)
def test_answers_are_restricted_to_the_candidates(answer, expected):
    assert among_candidates(answer, ["a", "b"]) == expected
