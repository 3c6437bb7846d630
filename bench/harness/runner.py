"""One run: a model on a dataset, from its names to a saved result."""

import shutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

from filelock import FileLock

from bench.adapters.base import Model
from bench.cache import entry_path, write_atomically
from bench.cards import import_object
from bench.data.files import existing_file
from bench.data.sources import CorpusSource, OntologySource, resolve
from bench.digests import digest
from bench.errors import UserError, suggest
from bench.harness.benchmark import Benchmark
from bench.harness.provenance import adapter_digest, package_versions
from bench.harness.results import Result, Timings, earlier_results, result_folder
from bench.harness.scoring import FoldOutcome, run_fold
from bench.machine import describe_machine
from bench.progress import note
from bench.records import Track
from bench.registry import find_card, model_cards
from bench.report.metrics import score, score_parts
from bench.stopwatch import Stopwatch
from bench.supervision.knowledge import Knowledge
from bench.supervision.resources import Resources

Names = str | Path | Sequence[str | Path] | None


def run(
    model: str,
    dataset: str | Path,
    *,
    data: str | Path | None = None,
    inventory: str | Path | None = None,
    corpus: Names = None,
    ontology: Names = None,
    track: Track | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    results: str | Path = "results",
    force: bool = False,
) -> Result:
    """Fit, predict, score and save. The arguments are the options of `bench run`.

    A saved result of the same request, inputs and code is returned as it is, unless `force` is set.
    """
    card, given = find_card(model, model_cards(), "model"), resolve(dataset, "dataset")
    if data is not None:
        if given.file:
            raise UserError("--data points a named dataset at a local copy, but --dataset is already a file.")
        given = replace(given, file=existing_file(data))
    track = track or card.track
    if track not in get_args(Track):
        raise UserError(f'There is no track named "{track}". {suggest(track, get_args(Track))}')
    adapter: type[Model] = import_object(card.adapter)
    defaults = ({} if corpus else given.card.settings) | card.settings
    chosen = adapter.settings_class.parse({**defaults, **(settings or {})})
    corpora = [CorpusSource(name) for name in _listed(corpus or given.card.corpus)]
    ontologies = [OntologySource(name, chosen.all_terms) for name in _listed(ontology or given.card.ontology)]
    root = _results_root(results)

    stopwatch = Stopwatch()
    with stopwatch.timing("dataset"):
        benchmark = Benchmark.load(given, inventory)
    knowledge = Knowledge(benchmark.inventory, corpora, ontologies, chosen, benchmark.withheld, stopwatch)
    digests = benchmark.digests | {"code": adapter_digest(adapter)}
    packages, recorded = package_versions(), chosen.affecting_results()
    names = {
        "corpus": [source.name for source in corpora],
        "ontology": [source.name for source in ontologies],
    }
    request = digest(model, given.card.name, track, seed, recorded, digests, packages, names)

    work = entry_path("runs", request)
    with FileLock(work.with_suffix(".lock")):
        if force:
            shutil.rmtree(work, ignore_errors=True)
        else:
            for earlier in earlier_results(root, given.card.name, model, request):
                if knowledge.is_current(earlier.inputs):
                    note("This run is already saved. Use --force to fit again.")
                    return earlier
        if resumed := any(path.is_file() for path in work.rglob("*")):
            note("Resuming an interrupted run.")
        outcomes = _run_folds(lambda: adapter(chosen), benchmark, knowledge, track, seed, work)

        predictions = [prediction for outcome in outcomes for prediction in outcome.predictions]
        inputs = {name: value for outcome in outcomes for name, value in outcome.inputs.items()}
        unchanged = adapter.settings_class.parse(defaults).affecting_results()
        result = Result(
            model=model,
            dataset=given.card.name,
            track=track,
            seed=seed,
            partial=benchmark.partial,
            n_mentions=len(predictions),
            n_unanswered=sum(prediction.predicted is None for prediction in predictions),
            metrics=score(predictions),
            metrics_by_part=score_parts(predictions),
            timings=_timings(outcomes),
            resumed=resumed,
            settings=recorded | {"vectors": chosen.vectors and Path(chosen.vectors).name},
            changed_settings=[name for name in recorded if recorded[name] != unchanged[name]],
            corpus=names["corpus"] if "corpus" in inputs else [],
            ontology=names["ontology"] if "ontology" in inputs else [],
            counts=benchmark.counts | {name: n for outcome in outcomes for name, n in outcome.counts.items()},
            digests=digests
            | {name: value for outcome in outcomes for name, value in outcome.digests.items()},
            inputs=inputs,
            folds=[outcome.details for outcome in outcomes],
            packages=packages,
            hardware=describe_machine(),
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            path=result_folder(root, given.card.name, model, request, digest(inputs)),
        )
        result.save(predictions)
        shutil.rmtree(work)
    return result


def _run_folds(
    new_model: Callable[[], Model],
    benchmark: Benchmark,
    knowledge: Knowledge,
    track: Track,
    seed: int,
    work: Path,
) -> list[FoldOutcome]:
    with knowledge.stopwatch.timing("dataset"):
        folds = benchmark.folds(track)
    outcomes = []
    for fold in folds:
        saved = work / f"fold{fold.number}.json"
        outcome = FoldOutcome.model_validate_json(saved.read_bytes()) if saved.exists() else None
        if outcome is None or not knowledge.is_current(outcome.inputs):
            if len(folds) > 1:
                note(f"Fold {fold.number + 1} of {len(folds)}")
            checkpoints = saved.with_suffix("")
            checkpoints.mkdir(parents=True, exist_ok=True)
            resources = Resources(knowledge, fold.labelled, track, seed, checkpoints)
            outcome = run_fold(new_model(), benchmark, fold, resources)
            write_atomically(saved, outcome.model_dump_json().encode())
        outcomes.append(outcome)
    return outcomes


def _timings(outcomes: list[FoldOutcome]) -> Timings:
    seconds: Counter[str] = Counter()
    for outcome in outcomes:
        seconds.update(outcome.seconds)
    fit, predict = seconds.pop("fit"), seconds.pop("predict")
    return Timings(prepare=seconds.total(), fit=fit, predict=predict, prepare_stages=dict(seconds))


def _listed(names: str | Path | Sequence[str | Path]) -> list[str | Path]:
    return [names] if isinstance(names, str | Path) else list(dict.fromkeys(names))


def _results_root(results: str | Path) -> Path:
    """Made before the work, so that a bad path does not waste it."""
    root = Path(results).expanduser()
    try:
        root.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            f"Results cannot be saved in {root}: {error.strerror}. Give another --results."
        ) from error
    return root
