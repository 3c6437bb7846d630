"""One run: a model on a dataset, from its names to a saved result."""

import shutil
from collections import ChainMap, Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from bench.cache import entry_path, write_atomically
from bench.data.sources import Names
from bench.digests import digest
from bench.errors import UserError
from bench.harness.benchmark import Benchmark
from bench.harness.provenance import adapter_digest, package_versions
from bench.harness.request import Request
from bench.harness.results import Result, Shelf, Timings
from bench.harness.scoring import FoldOutcome, run_fold
from bench.machine import describe_machine
from bench.progress import note
from bench.records import Track
from bench.report.metrics import score, score_parts, score_unrestricted
from bench.report.tag_metrics import score_tags
from bench.stopwatch import Stopwatch
from bench.supervision.knowledge import Knowledge
from bench.supervision.resources import Resources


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
    return _Run(request, Path(results)).result(force)


def tune(model: str, dataset: str | Path, *, trials: int = 20, **options: Any) -> Result:
    """`run` on the supervised track, where each fold first searches its training documents for settings."""
    if trials < 2:
        raise UserError("A search needs 2 trials or more, since the first keeps the card's settings.")
    return run(model, dataset, track="supervised", trials=trials, **options)


class _Run:
    def __init__(self, request: Request, results: Path) -> None:
        self.request = request
        external = request.adapter.build(request.settings).external_digests()
        stopwatch = Stopwatch()
        with stopwatch.timing("dataset"):
            self.benchmark = benchmark = Benchmark.load(request.materials)
            self.folds = benchmark.folds(request.track)
        sources = (request.materials.corpora, request.ontologies)
        self.knowledge = Knowledge(
            benchmark.inventory, *sources, request.settings, benchmark.withheld, stopwatch
        )
        self.digests = benchmark.digests | external | {"code": adapter_digest(request.adapter)}
        self.packages = package_versions()
        self.study = [request.described(), self.digests, self.packages, repr(request.space)]
        key = digest(self.study, request.trials)
        self.shelf = Shelf(results, request.materials.dataset.card.name, request.model, key)
        self.work = entry_path("runs", key)

    def result(self, force: bool) -> Result:
        with FileLock(self.work.with_suffix(".lock")):
            if force:
                shutil.rmtree(self.work, ignore_errors=True)
            else:
                for earlier in self.shelf.saved():
                    if self.knowledge.is_current(earlier.inputs):
                        note("This run is already saved. Use --force to fit again.")
                        return earlier
            if resumed := any(path.is_file() for path in self.work.rglob("*")):
                note("Resuming an interrupted run.")
            result = self._save([self._outcome(number) for number in range(len(self.folds))], resumed)
            shutil.rmtree(self.work)
        return result

    def _outcome(self, number: int) -> FoldOutcome:
        request, fold, saved = self.request, self.folds[number], self.work / f"fold{number}.json"
        if saved.exists():
            outcome = FoldOutcome.model_validate_json(saved.read_bytes())
            if self.knowledge.is_current(outcome.inputs):
                return outcome
        if len(self.folds) > 1:
            note(f"Fold {number + 1} of {len(self.folds)}")
        checkpoints = saved.with_suffix("")
        checkpoints.mkdir(parents=True, exist_ok=True)
        resources = Resources(self.knowledge, fold.labelled, request.track, request.seed, checkpoints)
        settings, tuning = request.settings, {}
        if request.trials:
            from bench.harness.tuning import best_settings, search

            log = entry_path("studies", [self.study, number])
            with self.knowledge.stopwatch.timing("tuning"):
                trials = search(request, self.benchmark, fold, resources, log)
            tuning = {"tuned_settings": best_settings(trials), "trials": trials}
            settings = settings.changed(best_settings(trials))
        fold = fold.condensed(settings.content_words)
        model = request.adapter.build(settings)
        outcome = run_fold(model, self.benchmark, fold, resources.under(settings, "fit", fold.labelled))
        outcome.details = outcome.details | tuning
        write_atomically(saved, outcome.model_dump_json().encode())
        return outcome

    def _save(self, outcomes: list[FoldOutcome], resumed: bool) -> Result:
        predictions = [prediction for outcome in outcomes for prediction in outcome.predictions]
        tags = [document for outcome in outcomes for document in outcome.tags]
        extra_metrics = score_tags(tags) if tags else {}
        if any(prediction.unrestricted for prediction in predictions):
            extra_metrics["unrestricted"] = score_unrestricted(predictions)
        inputs = dict(ChainMap(*(outcome.inputs for outcome in outcomes)))
        unread: dict[str, object] = {kind: [] for kind in ("corpus", "ontology") if kind not in inputs}
        result = Result(
            **(self.request.described() | unread),  # type: ignore[arg-type]
            partial=self.benchmark.partial,
            n_mentions=len(predictions),
            n_unanswered=sum(prediction.predicted is None for prediction in predictions),
            metrics=score(predictions),
            metrics_by_part=score_parts(predictions),
            extra_metrics=extra_metrics,
            trials=self.request.trials,
            timings=_timings(outcomes),
            resumed=resumed,
            counts=dict(ChainMap(*(outcome.counts for outcome in outcomes), self.benchmark.counts)),
            digests=dict(ChainMap(*(outcome.digests for outcome in outcomes), self.digests)),
            inputs=inputs,
            folds=[outcome.details for outcome in outcomes],
            packages=self.packages,
            hardware=describe_machine(),
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            path=self.shelf.folder(digest(inputs)),
        )
        result.save(predictions, tags)
        return result


def _timings(outcomes: list[FoldOutcome]) -> Timings:
    seconds: Counter[str] = Counter()
    for outcome in outcomes:
        seconds.update(outcome.seconds)
    fit, predict = seconds.pop("fit"), seconds.pop("predict")
    return Timings(prepare=sum(seconds.values()), fit=fit, predict=predict, prepare_stages=dict(seconds))
