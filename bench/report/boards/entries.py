"""Which saved runs are repeats of one another, and which may be ranked together."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from bench.digests import digest
from bench.errors import UserError
from bench.harness.results import Prediction, Result, load_result
from bench.report.metrics import Outcomes, Values, score

Item = TypeVar("Item")
_RESOURCES = ("corpus", "ontology")


@dataclass(frozen=True)
class Run:
    result: Result

    @cached_property
    def predictions(self) -> list[Prediction]:
        return sorted(
            self.result.predictions(), key=lambda prediction: (prediction.document, prediction.start)
        )

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes.of(self.predictions)

    @cached_property
    def protocol(self) -> str:
        """A digest of the text, mentions, folds, groups, inventory and track."""
        mentions = [(p.document, p.start, p.abbreviation, p.gold, p.fold, p.group) for p in self.predictions]
        return digest(
            mentions, self.result.track, *(self.result.digests[name] for name in ("dataset", "inventory"))
        )

    def fold_scores(self) -> list[dict[str, float]]:
        return list(map(score, grouped(self.predictions, lambda prediction: prediction.fold)))


@dataclass(frozen=True)
class Entry:
    """Runs that differ by seed alone. Its scores are their means."""

    runs: list[Run]

    @property
    def result(self) -> Result:
        return self.runs[0].result

    @property
    def resources(self) -> dict[str, str]:
        return {name: self.result.inputs[name] for name in _RESOURCES if name in self.result.inputs}

    @property
    def is_external(self) -> bool:
        return "predictions" in self.result.digests

    @cached_property
    def scores(self) -> dict[str, float]:
        return mean_of([run.outcomes.score() for run in self.runs])

    @cached_property
    def test_part_scores(self) -> dict[str, float]:
        """Empty if the dataset has no such part."""
        parts = [[p for p in run.predictions if p.part == "test"] for run in self.runs]
        return mean_of(list(map(score, parts))) if parts[0] else {}

    @cached_property
    def accuracies(self) -> Values:
        """By abbreviation."""
        return np.mean([run.outcomes.accuracies() for run in self.runs], axis=0)  # type: ignore[no-any-return]

    @property
    def notes(self) -> list[str]:
        result = self.result
        if self.is_external:
            return ["training data unverified"]
        tuned = {
            name for fold in result.folds for trial in fold.get("trials", []) for name in trial["settings"]
        }
        changed = [f"{name}={result.settings[name]}" for name in result.changed_settings if name not in tuned]
        return [*changed, *[f"tuned in {result.trials} trials"] * bool(result.trials)]


def mean_of(scores: Sequence[dict[str, Any]]) -> dict[str, Any]:
    return {name: sum(each[name] for each in scores) / len(scores) for name in scores[0]}


def grouped(items: Iterable[Item], key: Callable[[Item], object]) -> list[list[Item]]:
    groups: dict[object, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def saved_runs(folder: str | Path) -> list[Run]:
    """Newest first."""
    if not (root := Path(folder).expanduser()).is_dir():
        raise UserError(f"{folder} is not a folder of results. Run a model first, or give another --results.")
    folders = sorted(
        path.parent for path in root.rglob("result.json") if not path.parent.name.startswith(".")
    )
    return sorted(map(Run, map(load_result, folders)), key=lambda run: run.result.created, reverse=True)


def entries_of(runs: Sequence[Run]) -> list[Entry]:
    """`runs` are newest first. Where newer code has repeated a run, only its seeds count."""

    def request(run: Run) -> str:
        result = run.result
        encoder = [result.digests.get(name) for name in ("encoder", "predictions")]
        return digest(run.protocol, result.model, result.settings, result.trials, result.inputs, encoder)

    entries = []
    for repeats in grouped(runs, request):
        current = grouped(repeats, lambda run: run.result.digests["code"])[0]
        newest = [same[0] for same in grouped(current, lambda run: run.result.seed)]
        entries.append(Entry(sorted(newest, key=lambda run: run.result.seed)))
    return entries


def rankable(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Sets with one protocol, corpus and ontology. An entry that read less joins each set that agrees."""
    boards = []
    for same in grouped(entries, lambda entry: entry.runs[0].protocol):
        needs = [group[0].resources.items() for group in grouped(same, lambda entry: digest(entry.resources))]
        widest = [need for need in needs if not any(need < other for other in needs)]
        boards += [[entry for entry in same if entry.resources.items() <= need] for need in widest]
    return boards
