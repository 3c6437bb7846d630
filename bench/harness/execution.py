"""Carrying out a request, fold by fold. Each finished piece is kept, for this process or another."""

import json
import shutil
from collections import ChainMap, Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from bench.adapters.base import PerAbbreviationModel
from bench.cache import entry_path, write_atomically
from bench.data.inventories.senses import ambiguous
from bench.digests import digest
from bench.harness.benchmark import Benchmark
from bench.harness.provenance import adapter_digest, package_versions
from bench.harness.request import Request
from bench.harness.results import Result, Shelf, Timings
from bench.harness.scoring import FoldOutcome, run_fold
from bench.machine import describe_machine
from bench.progress import note
from bench.report.metrics import score, score_parts, score_unrestricted
from bench.report.tag_metrics import score_tags
from bench.stopwatch import Stopwatch
from bench.supervision.knowledge import Knowledge
from bench.supervision.resources import Resources

_BLOCK_SIZE = 16


class Execution:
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

    def saved(self) -> Result | None:
        return next(
            (earlier for earlier in self.shelf.saved() if self.knowledge.is_current(earlier.inputs)), None
        )

    def result(self, force: bool = False, spread: bool = False) -> Result:
        """`spread` says that work found done is other processes' share, and not an interrupted run's."""
        with FileLock(self.work.with_suffix(".lock")):
            if force:
                shutil.rmtree(self.work, ignore_errors=True)
            elif earlier := self.saved():
                note("This run is already saved. Use --force to fit again.")
                return earlier
            if resumed := not spread and any(path.is_file() for path in self.work.rglob("*")):
                note("Resuming an interrupted run.")
            result = self._save([self.outcome(number) for number in range(len(self.folds))], resumed)
            shutil.rmtree(self.work)
        return result

    def blocks(self) -> list[list[str]]:
        """The abbreviations in blocks that can be fitted apart, if the model keeps a checkpoint for each."""
        adapter = self.request.adapter
        if (
            not issubclass(adapter, PerAbbreviationModel)
            or not adapter.keeps_checkpoints
            or self.request.trials
        ):
            return []
        shorts = list(ambiguous(self.benchmark.inventory))
        return [shorts[start : start + _BLOCK_SIZE] for start in range(0, len(shorts), _BLOCK_SIZE)]

    def fit_block(self, number: int, block: int) -> None:
        settings, resources = self.request.settings, self._resources(number)
        model = self.request.adapter.build(settings)
        labelled = self.folds[number].condensed(settings.content_words).labelled
        assert isinstance(model, PerAbbreviationModel)
        with self.knowledge.stopwatch.timing("fit"):
            model.fit_each(self.blocks()[block], resources.under(settings, "fit", labelled))
        seconds = json.dumps(self.knowledge.stopwatch.take())
        write_atomically(resources.checkpoints / f"{block}.seconds", seconds.encode())

    def _resources(self, number: int) -> Resources:
        (checkpoints := self.work / f"fold{number}").mkdir(parents=True, exist_ok=True)
        return Resources(
            self.knowledge, self.folds[number].labelled, self.request.track, self.request.seed, checkpoints
        )

    def outcome(self, number: int) -> FoldOutcome:
        request, fold, saved = self.request, self.folds[number], self.work / f"fold{number}.json"
        if saved.exists():
            outcome = FoldOutcome.model_validate_json(saved.read_bytes())
            if self.knowledge.is_current(outcome.inputs):
                return outcome
        if len(self.folds) > 1:
            note(f"Fold {number + 1} of {len(self.folds)}")
        resources = self._resources(number)
        tuning = self._tuning(number, resources) if request.trials else {}
        settings = request.settings.changed(tuning.get("tuned_settings", {}))
        fold = fold.condensed(settings.content_words)
        model = request.adapter.build(settings)
        outcome = run_fold(model, self.benchmark, fold, resources.under(settings, "fit", fold.labelled))
        outcome.details = outcome.details | tuning
        for block in resources.checkpoints.glob("*.seconds"):
            outcome.seconds = dict(Counter(outcome.seconds) + Counter(json.loads(block.read_bytes())))
        write_atomically(saved, outcome.model_dump_json().encode())
        return outcome

    def _tuning(self, number: int, resources: Resources) -> dict[str, Any]:
        from bench.harness.tuning import best_settings, search

        log = entry_path("studies", [self.study, number])
        with self.knowledge.stopwatch.timing("tuning"):
            trials = search(self.request, self.benchmark, self.folds[number], resources, log)
        return {"tuned_settings": best_settings(trials), "trials": trials}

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
