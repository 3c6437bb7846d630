"""One ranking: entries with their intervals, and the tests against the best."""

from collections.abc import Sequence
from statistics import fmean, stdev

from pydantic import BaseModel

from bench.report.boards.entries import Entry, mean_of
from bench.report.metrics import Values
from bench.report.statistics import (
    LEVEL,
    bootstrap,
    group_numbers,
    holm,
    interval,
    paired_test,
    wilcoxon_p_value,
)

RANKED_BY = "macro_accuracy"


class Estimate(BaseModel):
    value: float
    low: float
    high: float
    deviation: float | None
    """Over the folds of every seed."""


class Row(BaseModel):
    model: str
    encoder: str | None
    corpus: list[str]
    ontology: list[str]
    notes: list[str]
    seeds: list[int]
    metrics: dict[str, Estimate]
    test_part_macro_accuracy: float | None
    """On the mentions that no model here was developed on."""
    p_value: float | None
    """Paired bootstrap against the best, after Holm's correction. The best has none."""
    wilcoxon_p_value: float | None
    as_good_as_best: bool
    fit_seconds: float | None
    mentions_per_second: float | None


class Board(BaseModel):
    track: str
    partial: bool
    corpus: list[str]
    ontology: list[str]
    n_mentions: int
    n_groups: int
    majority_rate: float
    """Macro accuracy of the test set's own commonest senses, which no model is told."""
    rows: list[Row]


def resample(entries: Sequence[Entry]) -> list[dict[str, Values]]:
    """Each entry's metrics under the same resamples, averaged over its seeds."""
    runs = [run for entry in entries for run in entry.runs]
    resampled = iter(bootstrap([run.outcomes for run in runs], group_numbers(runs[0].predictions)))
    return [mean_of([next(resampled) for _ in entry.runs]) for entry in entries]


def ranked(entries: Sequence[Entry]) -> list[Entry]:
    return sorted(
        entries, key=lambda entry: (-round(entry.scores[RANKED_BY], 9), entry.result.model, entry.notes)
    )


def build_board(entries: Sequence[Entry]) -> Board:
    """`entries` are ranked."""
    resampled = resample(entries)
    best, first = entries[0], entries[0].runs[0]
    others = range(1, len(entries))
    gaps = {
        str(n): (
            best.scores[RANKED_BY] - entries[n].scores[RANKED_BY],
            resampled[0][RANKED_BY] - resampled[n][RANKED_BY],
        )
        for n in others
    }
    paired = holm({name: paired_test(*gap).p_value for name, gap in gaps.items()})
    signed = holm({str(n): wilcoxon_p_value(best.accuracies, entries[n].accuracies) for n in others})
    rows = [
        _row(entry, resampled[n], paired.get(str(n)), signed.get(str(n))) for n, entry in enumerate(entries)
    ]
    return Board(
        track=first.result.track,
        partial=first.result.partial,
        corpus=max((row.corpus for row in rows), key=len),
        ontology=max((row.ontology for row in rows), key=len),
        n_mentions=len(first.predictions),
        n_groups=len({prediction.group for prediction in first.predictions}),
        majority_rate=first.outcomes.majority_rate(),
        rows=rows,
    )


def _row(entry: Entry, resampled: dict[str, Values], p_value: float | None, signed_rank: float | None) -> Row:
    results = [run.result for run in entry.runs]
    folds = [scores for run in entry.runs for scores in run.fold_scores()]
    # An interrupted run's time leaves out the work that was lost.
    timed = [] if entry.is_external else [result.timings for result in results if not result.resumed]
    tuning = [timings.prepare_stages.get("tuning", 0) for timings in timed]
    metrics, test_part = {}, entry.test_part_scores.get(RANKED_BY)
    for name, value in entry.scores.items():
        low, high = interval(value, resampled[name])
        deviation = round(stdev(fold[name] for fold in folds), 6) if len(folds) > 1 else None
        metrics[name] = Estimate(
            value=round(value, 6), low=round(low, 6), high=round(high, 6), deviation=deviation
        )
    return Row(
        model=entry.result.model,
        encoder=entry.result.settings.get("encoder"),
        corpus=entry.result.corpus,
        ontology=entry.result.ontology,
        notes=entry.notes,
        seeds=[result.seed for result in results],
        metrics=metrics,
        test_part_macro_accuracy=test_part and round(test_part, 6),
        p_value=p_value and round(p_value, 6),
        wilcoxon_p_value=signed_rank and round(signed_rank, 6),
        as_good_as_best=p_value is None or p_value > LEVEL,
        fit_seconds=round(fmean(t.fit for t in timed) + fmean(tuning), 2) if timed else None,
        mentions_per_second=round(results[0].n_mentions / fmean(t.predict for t in timed)) if timed else None,
    )
