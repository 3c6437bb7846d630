"""One run: a model on a dataset, from its names to a saved result."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bench.data.sources import Names
from bench.errors import UserError
from bench.harness.execution import Execution
from bench.harness.request import Request
from bench.harness.results import Result
from bench.records import Track


def run(
    model: str,
    dataset: str | Path,
    *,
    data: str | Path | None = None,
    inventory: str | Path | None = None,
    corpus: Names | None = None,
    ontology: Names | None = None,
    track: Track | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    results: str | Path = "results",
    force: bool = False,
    trials: int = 0,
) -> Result:
    """Fit, predict, score and save. The arguments are the options of `bench run`.

    A saved result of the same request, inputs and code is returned as it is, unless `force` is set.
    `trials` is for `tune`.
    """
    request = Request.of(
        model,
        dataset,
        data=data,
        inventory=inventory,
        corpus=corpus,
        ontology=ontology,
        track=track,
        seed=seed,
        overrides=settings or {},
        trials=trials,
    )
    return Execution(request, Path(results)).result(force)


def tune(model: str, dataset: str | Path, *, trials: int = 20, **options: Any) -> Result:
    """`run` on the supervised track, where each fold first searches its training documents for settings."""
    if trials < 2:
        raise UserError("A search needs 2 trials or more, since the first keeps the card's settings.")
    return run(model, dataset, track="supervised", trials=trials, **options)
