"""`bench compare`: the difference between two models, and where it comes from."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from bench.errors import UserError, suggest
from bench.harness.results import load_result
from bench.records import Track
from bench.report.boards.board import resample
from bench.report.boards.entries import Entry, Run, entries_of, saved_runs
from bench.report.statistics import paired_test, wilcoxon_p_value


class Difference(BaseModel):
    first: float
    second: float
    low: float
    high: float
    p_value: float


class Confusion(BaseModel):
    abbreviation: str
    gold: str
    predicted: str | None
    first: float
    second: float
    """How often each model makes it, as a mean over seeds."""


class Comparison(BaseModel):
    first: str
    second: str
    track: str
    caveats: list[str]
    metrics: dict[str, Difference]
    wilcoxon_p_value: float
    abbreviations: dict[str, tuple[float, float]]
    """Both accuracies where they differ, the widest gap first."""
    confusions: list[Confusion]


def compare(
    first: str | Path,
    second: str | Path,
    dataset: str | Path,
    *,
    track: Track | None = None,
    results: str | Path = "results",
) -> Comparison:
    """Each of the two is a model's name or a result's folder. Differences are the first less the second."""
    pairs = [
        (one, other)
        for one in find_entries(first, dataset, track, results)
        for other in find_entries(second, dataset, track, results)
        if one.runs[0].protocol == other.runs[0].protocol
    ]
    if not pairs:
        raise UserError(
            f"{first} and {second} have no runs with the same mentions, folds, inventory and track."
        )
    one, other = only(pairs)
    ones, others = resample([one, other])
    metrics = {}
    for name, value in one.scores.items():
        test = paired_test(value - other.scores[name], ones[name] - others[name])
        metrics[name] = Difference(first=value, second=other.scores[name], **test._asdict())
    accuracies = zip(one.runs[0].outcomes.abbreviations, one.accuracies, other.accuracies, strict=True)
    shared = one.resources.keys() & other.resources.keys()
    return Comparison(
        first=one.result.model,
        second=other.result.model,
        track=one.result.track,
        caveats=[
            *(f"{entry.result.model}: {note}" for entry in (one, other) for note in entry.notes),
            *(f"another {name}" for name in sorted(shared) if one.resources[name] != other.resources[name]),
            *["partial data"] * one.result.partial,
        ],
        metrics=metrics,
        wilcoxon_p_value=wilcoxon_p_value(one.accuracies, other.accuracies),
        abbreviations={
            s: (a, b)
            for s, a, b in sorted(accuracies, key=lambda row: -abs(row[1] - row[2]))
            if abs(a - b) > 1e-9
        },
        confusions=_confusions(one, other),
    )


def _confusions(one: Entry, other: Entry) -> list[Confusion]:
    firsts, seconds = (
        Counter(
            (p.abbreviation, p.gold, p.predicted)
            for run in e.runs
            for p in run.predictions
            if p.predicted != p.gold
        )
        for e in (one, other)
    )
    found = [
        Confusion(
            abbreviation=key[0],
            gold=key[1],
            predicted=key[2],
            first=firsts[key] / len(one.runs),
            second=seconds[key] / len(other.runs),
        )
        for key in firsts | seconds
    ]
    return sorted((c for c in found if c.first != c.second), key=lambda c: -abs(c.first - c.second))


def find_entries(
    name: str | Path, dataset: str | Path, track: Track | None, results: str | Path
) -> list[Entry]:
    if (Path(name) / "result.json").is_file():
        return [Entry([Run(load_result(name))])]
    runs = [run for run in saved_runs(results) if run.result.dataset in (str(dataset), Path(dataset).name)]
    runs = [run for run in runs if track in (None, run.result.track)]
    if not (named := [run for run in runs if run.result.model == name]):
        others = suggest(str(name), {run.result.model for run in runs}) if runs else "Run it first."
        raise UserError(f'{results} has no run of "{name}" on {dataset}. {others}')
    return entries_of(named)


def only(choices: Sequence[tuple[Entry, ...]]) -> tuple[Entry, ...]:
    """The one choice, or else the one with the cards' own settings."""
    plain = [entries for entries in choices if not any(entry.notes for entry in entries)]
    if len(chosen := plain or choices) > 1:
        listed = dict.fromkeys(
            f"{e.result.path} ({', '.join([e.result.track, *e.notes])})" for es in chosen for e in es
        )
        raise UserError("Several runs match. Give --track, or a result's folder:\n" + "\n".join(listed))
    return chosen[0]
