"""`bench tune`: a search of a card's space within a fold's training documents, which holds no test row."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from bench.cache import write_atomically
from bench.cards import Range
from bench.digests import stable_hash
from bench.harness.benchmark import Benchmark, Fold
from bench.harness.request import Request
from bench.harness.scoring import predictions_of
from bench.progress import note
from bench.report.metrics import score
from bench.supervision.resources import Resources

OBJECTIVE = "macro_accuracy"


def search(
    request: Request, benchmark: Benchmark, fold: Fold, resources: Resources, log: Path
) -> list[dict[str, Any]]:
    """The trials, each with its settings and its score on a third of the training documents.

    The first keeps the request's settings. Finished trials are kept in `log`, and each new one is seeded by
    its number, so an interrupted or lengthened search goes on as an unbroken one would.
    """
    inner_benchmark = replace(benchmark, documents=fold.labelled)
    inner = inner_benchmark.folds("supervised")[0]
    resources = resources.under(request.settings, "search", inner.labelled)
    distributions = {name: _distribution(values) for name, values in request.space.items()}
    inputs, logged = json.loads(log.read_text()) if log.exists() else ({}, [])
    trials: list[dict[str, Any]] = logged if resources.knowledge.is_current(inputs) else []
    while len(trials) < request.trials:
        note(f"Trial {len(trials) + 1} of {request.trials}")
        values = _suggest(distributions, trials[1:], stable_hash(request.seed, len(trials))) if trials else {}
        settings = request.settings.changed(values)
        seen = inner.condensed(settings.content_words)
        model = request.adapter.build(settings)
        model.fit(seen.labelled, resources.under(settings, f"trial{len(trials)}", seen.labelled))
        predictions = predictions_of(model.predict(seen.shown), model, inner_benchmark, seen)
        trials.append({"settings": values, OBJECTIVE: score(predictions)[OBJECTIVE]})
        write_atomically(log, json.dumps([resources.knowledge.used, trials]).encode())
    return trials[: request.trials]


def best_settings(trials: list[dict[str, Any]]) -> dict[str, Any]:
    return max(trials, key=lambda trial: trial[OBJECTIVE])["settings"]  # type: ignore[no-any-return]


def _suggest(
    distributions: Mapping[str, BaseDistribution], trials: list[dict[str, Any]], seed: int
) -> dict[str, Any]:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=seed % 2**32, n_startup_trials=5)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.add_trials(
        optuna.create_trial(
            params=trial["settings"], distributions=dict(distributions), value=trial[OBJECTIVE]
        )
        for trial in trials
    )
    return study.ask(dict(distributions)).params


def _distribution(values: Range | list[Any]) -> BaseDistribution:
    if isinstance(values, list):
        return CategoricalDistribution(values)
    if isinstance(values.low, int) and isinstance(values.high, int):
        return IntDistribution(values.low, values.high, values.log)
    return FloatDistribution(values.low, values.high, values.log)
