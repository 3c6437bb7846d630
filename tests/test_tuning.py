import json

import pytest

import bench
from bench.errors import UserError
from bench.harness.benchmark import Benchmark
from bench.harness.materials import Materials


class DialSettings(bench.Settings):
    dial: float = 0


@pytest.fixture
def fits(empty_cache):
    """Registers a model that answers only with its dial above a half, and lists what each fit was shown."""
    seen = []

    @bench.register_model("dial", space={"dial": {"low": 0.0, "high": 1.0}})
    class Dial(bench.Model):
        settings_class = DialSettings

        def fit(self, labelled, resources):
            if len(seen) == Dial.dies_at:
                raise KeyboardInterrupt
            self.inventory = resources.inventory
            self.seen = {note.id for note in [*labelled, *resources.sample()]}
            seen.append(self.seen)

        def predict(self, documents):
            assert self.seen.isdisjoint(note.id for note in documents)
            self.seen |= {note.id for note in documents}
            mentions = [mention for note in documents for mention in note.mentions]
            return [{self.inventory[m.abbreviation][0].name: self.settings.dial > 0.5} for m in mentions]

    Dial.dies_at = None
    return Dial, seen


def test_trials_see_training_folds_only_and_the_best_is_used(fits):
    result = bench.tune("dial", "sample", trials=8)
    folds = Benchmark.load(Materials.of("sample")).folds("supervised")
    for fold, details in zip(folds, result.folds, strict=True):
        assert fits[1][9 * fold.number : 9 * fold.number + 8] == [{note.id for note in fold.labelled}] * 8
        assert details["tuned_settings"]["dial"] > 0.5
        assert details["trials"][0] == {"settings": {}, "macro_accuracy": 0}
    assert (result.trials, result.changed_settings, result.n_unanswered) == (8, ["dial"], 0)
    assert bench.run("dial", "sample", track="supervised").n_unanswered == 161


def test_an_interrupted_or_lengthened_search_goes_on(fits, monkeypatch):
    adapter, seen = fits
    adapter.dies_at = 7
    with pytest.raises(KeyboardInterrupt):
        bench.tune("dial", "sample", trials=4)
    adapter.dies_at = None
    bench.tune("dial", "sample", trials=4)
    assert len(seen) == 3 * 5
    longer = bench.tune("dial", "sample", trials=7)
    assert len(seen) == 3 * 5 + 3 * 4
    monkeypatch.setenv("BENCH_CACHE", "empty")
    assert bench.tune("dial", "sample", trials=7, results="fresh").folds == longer.folds


def test_the_command_searches_what_is_not_set(cli):
    command = ["tune", "--model", "svm", "--dataset", "sample", "--trials", "3", "--set", "window=5"]
    assert "Fold 3 chose" in cli(*command)[1]
    assert list(json.loads(cli(*command, "--json")[1])["folds"][0]["trials"][1]["settings"]) == [
        "regularisation"
    ]
    with pytest.raises(UserError, match="nothing to tune"):
        bench.tune("majority", "sample")
