"""One run: a model on a dataset, from its names to a saved result."""

import shutil
from collections import ChainMap, Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from bench.cache import entry_path, write_atomically
from bench.data.sources import Names
from bench.digests import digest
from bench.harness.benchmark import Benchmark
from bench.harness.provenance import adapter_digest, package_versions
from bench.harness.request import Request
from bench.harness.results import Result, Shelf, Timings
from bench.harness.scoring import FoldOutcome, run_fold
from bench.machine import describe_machine
from bench.progress import note
from bench.records import Track
from bench.report.metrics import score, score_parts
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
) -> Result:
    """Fit, predict, score and save. The arguments are the options of `bench run`.

    A saved result of the same request, inputs and code is returned as it is, unless `force` is set.
    """
    request = Request.of(model, dataset, data, inventory, corpus, ontology, track, seed, settings or {})
    return _Run(request, Path(results)).result(force)


class _Run:
    def __init__(self, request: Request, results: Path) -> None:
        self.request = request
        stopwatch = Stopwatch()
        with stopwatch.timing("dataset"):
            self.benchmark = benchmark = Benchmark.load(request.materials)
            self.folds = benchmark.folds(request.track)
        sources = (request.materials.corpora, request.ontologies)
        self.knowledge = Knowledge(
            benchmark.inventory, *sources, request.settings, benchmark.withheld, stopwatch
        )
        self.digests = benchmark.digests | {"code": adapter_digest(request.adapter)}
        self.packages = package_versions()
        key = digest(request.described(), self.digests, self.packages)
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
        if max_words := request.settings.content_words:
            fold = fold.condensed(max_words)
        resources = Resources(self.knowledge, fold.labelled, request.track, request.seed, checkpoints)
        outcome = run_fold(request.adapter(request.settings), self.benchmark, fold, resources)
        write_atomically(saved, outcome.model_dump_json().encode())
        return outcome

    def _save(self, outcomes: list[FoldOutcome], resumed: bool) -> Result:
        predictions = [prediction for outcome in outcomes for prediction in outcome.predictions]
        inputs = dict(ChainMap(*(outcome.inputs for outcome in outcomes)))
        unread: dict[str, object] = {kind: [] for kind in ("corpus", "ontology") if kind not in inputs}
        result = Result(
            **(self.request.described() | unread),  # type: ignore[arg-type]
            partial=self.benchmark.partial,
            n_mentions=len(predictions),
            n_unanswered=sum(prediction.predicted is None for prediction in predictions),
            metrics=score(predictions),
            metrics_by_part=score_parts(predictions),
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
        result.save(predictions)
        return result


def _timings(outcomes: list[FoldOutcome]) -> Timings:
    seconds: Counter[str] = Counter()
    for outcome in outcomes:
        seconds.update(outcome.seconds)
    fit, predict = seconds.pop("fit"), seconds.pop("predict")
    return Timings(prepare=sum(seconds.values()), fit=fit, predict=predict, prepare_stages=dict(seconds))
