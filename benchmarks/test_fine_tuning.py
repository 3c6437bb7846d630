"""Fine-tuning and prediction against the stock recipe, with the same encoder, rows and epochs."""

import time

import pytest

from bench.adapters.neural.text import TextClassifier
from bench.adapters.neural.token import TokenClassifier
from bench.harness.scoring import predictions_of
from bench.registry import model_cards
from bench.report.metrics import score
from bench.supervision.resources import Resources
from benchmarks.runs import knowledge_for, load, with_every
from benchmarks.stock import StockText, StockToken

ADAPTERS = {
    "text": {"default": TextClassifier, "stock": StockText},
    "token": {"default": TokenClassifier, "stock": StockToken},
}
SETTINGS = {"device": "cpu", "max_pieces": 64}


@pytest.mark.benchmark(group="fine-tuning")
@pytest.mark.parametrize("recipe", ["default", "stock"])
@pytest.mark.parametrize("kind", ["text", "token"])
def test_fine_tuning(benchmark, report, tmp_path, kind, recipe):
    """Every seventh abbreviation of `casereports`: trained on one fold's notes, and scored on the others'."""
    data, adapter = with_every(7, load("casereports")), ADAPTERS[kind][recipe]
    settings = adapter.settings_class.parse(model_cards()[f"{kind}_distilbert"].settings | SETTINGS)
    first = data.folds("supervised")[0]
    fold = first.of(0, first.test, first.labelled)
    model = adapter(settings)
    model.external_digests()  # Fetches the encoder before the clock starts.
    resources = Resources(knowledge_for(data, settings), fold.labelled, "supervised", 0, tmp_path)
    benchmark.pedantic(model.fit, (fold.labelled, resources))
    started = time.perf_counter()
    answers = model.predict(fold.shown)
    seconds = time.perf_counter() - started
    weighted_f1 = score(predictions_of(answers, model, data, fold))["weighted_f1"]
    report(predict_seconds=round(seconds, 2), mentions=len(answers), weighted_f1=round(100 * weighted_f1, 2))
