import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import wilcoxon
from sklearn.metrics import accuracy_score, f1_score

from bench.cards import bundled
from bench.data.tables import Columns, read_table
from bench.report import statistics
from bench.report.metrics import Outcomes
from bench.report.statistics import bootstrap, holm, interval, paired_test, wilcoxon_p_value

LABEL = st.tuples(st.sampled_from(["RA", "PT"]), st.sampled_from("abc"))


@given(st.lists(st.tuples(LABEL, st.sampled_from("abcd"), st.integers(0, 5)), min_size=1, max_size=30))
def test_a_resample_is_scikit_learns_score_with_a_weight_for_each_group(rows):
    golds, choices = [gold for gold, _, _ in rows], [(gold[0], said) for gold, said, _ in rows]
    groups = np.unique([group for *_, group in rows], return_inverse=True)[1]
    (resampled,) = bootstrap([Outcomes(golds, choices)], groups)
    shape = (groups.max() + 1, statistics.RESAMPLES)
    weights = np.random.default_rng(0).standard_exponential(shape, dtype=np.float32)[groups, 7]
    gold, said = (["".join(label) for label in side] for side in (golds, choices))
    assert resampled["micro_accuracy"][7] == pytest.approx(
        accuracy_score(gold, said, sample_weight=weights), abs=1e-4
    )
    labels = sorted(set(gold))
    f1 = f1_score(gold, said, labels=labels, average=None, sample_weight=weights)
    of_label = [weights[np.array(gold) == label] for label in labels]
    assert resampled["weighted_f1"][7] == pytest.approx(
        np.average(f1, weights=list(map(sum, of_label))), abs=1e-4
    )
    assert resampled["macro_f1"][7] == pytest.approx(
        np.average(f1, weights=list(map(np.mean, of_label))), abs=1e-4
    )


@given(st.lists(st.tuples(st.integers(0, 16), st.integers(0, 16)), min_size=1, max_size=8))
def test_the_wilcoxon_test_is_scipys(pairs):
    first, second = np.array(pairs).T / 16
    expected = wilcoxon(first, second, alternative="greater").pvalue if (first != second).any() else 1
    assert wilcoxon_p_value(first, second) == pytest.approx(expected)


def test_holm_and_the_paired_p_value():
    assert holm({"a": 0.01, "b": 0.04, "c": 0.03, "d": 0.6}) == pytest.approx(
        {"a": 0.04, "b": 0.09, "c": 0.09, "d": 0.6}
    )
    assert paired_test(480, np.arange(999)) == pytest.approx((5.9, 954.1, 0.041))
    assert paired_test(0, np.zeros(999)) == (0, 0, 1)


class Simulation:
    """Models of the `mtsamples` mentions, whose errors cluster by note and favour rare senses."""

    def __init__(self, error_rate):
        rows = [
            row
            for _, row in read_table(
                bundled("mtsamples/mentions.tsv"), Columns(("note_id", "abbreviation", "sense"))
            )
        ]
        self.golds = [(row["abbreviation"], row["sense"]) for row in rows]
        self.groups = np.unique([row["note_id"] for row in rows], return_inverse=True)[1]
        self.random = np.random.default_rng(0)
        self.wrong = [
            [g for g in sorted(set(self.golds)) if g[0] == gold[0] and g != gold] or [None]
            for gold in self.golds
        ]
        self.chance = np.array(
            [error_rate * (2 if self.golds.count(gold) < 4 else 0.8) for gold in self.golds]
        )

    def run(self):
        hardness = np.where(self.random.random(self.groups.max() + 1) < 0.25, 2.5, 0.5)[self.groups]
        errs = self.random.random(len(self.golds)) < self.chance * hardness
        picks = self.random.integers(0, 60, len(self.golds))
        rows = zip(self.golds, self.wrong, errs, picks, strict=True)
        return Outcomes(
            self.golds, [wrong[pick % len(wrong)] if err else gold for gold, wrong, err, pick in rows]
        )


def simulate(error_rate, n_pairs=1000):
    """For each metric: how often its interval covers its mean, and two equal models are called different."""
    simulation = Simulation(error_rate)
    pairs = [(simulation.run(), simulation.run()) for _ in range(n_pairs)]
    scores = [(first.score(), second.score()) for first, second in pairs]
    truth = {name: np.mean([score[name] for pair in scores for score in pair]) for name in scores[0][0]}
    outcomes = {name: [] for name in truth}
    for seed, (pair, (one, other)) in enumerate(zip(pairs, scores, strict=True)):
        ones, others = bootstrap(pair, simulation.groups, seed)
        for name, value in truth.items():
            low, high = interval(one[name], ones[name])
            test = paired_test(one[name] - other[name], ones[name] - others[name])
            outcomes[name].append((low <= value <= high, test.p_value <= 0.05))
    return {name: np.mean(found, axis=0) for name, found in outcomes.items()}


def test_intervals_cover_the_truth_and_equal_models_are_seldom_called_different():
    strong, weak = simulate(0.08), simulate(0.18)
    for name in strong:
        covered, different = (strong[name] + weak[name]) / 2
        print(name, covered, different)
        assert 0.93 <= covered <= 0.97 if "accuracy" in name else covered >= 0.88
        assert different <= 0.07 or not ("accuracy" in name or "f1" in name)


def test_our_metrics_as_an_evaluate_metric(tmp_path):
    from bench.report.evaluate_metric import AbbreviationMetric

    metric = AbbreviationMetric(cache_dir=str(tmp_path))
    scores = metric.compute(
        abbreviations=["RA", "RA", "PT"], references=["a", "b", "a"], predictions=["a", "a", "a"]
    )
    assert (scores["micro_accuracy"], scores["macro_accuracy"]) == pytest.approx((2 / 3, 3 / 4))
