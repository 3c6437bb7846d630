"""Finished runs."""

from collections.abc import Sequence

from bench.harness.results import Result
from bench.report.terminal.tables import print_counts, print_table

_COLUMNS = {
    "micro_accuracy": "micro\naccuracy",
    "macro_accuracy": "macro\naccuracy",
    "macro_f1": "macro\nF1",
    "weighted_f1": "weighted\nF1",
}


def print_results(results: Sequence[Result], as_json: bool) -> None:
    """Runs on one dataset, side by side."""
    if as_json:
        print("\n".join(result.model_dump_json() for result in results))
        return
    first = results[0]
    partial = " (partial)" if first.partial else ""
    print(f"{first.dataset}{partial}: {first.n_mentions:,} mentions, seed {first.seed}")
    rows = [
        [
            result.model,
            result.track,
            *(f"{100 * result.metrics[name]:.1f}" for name in _COLUMNS),
            f"{result.timings.fit:.1f}",
        ]
        for result in results
    ]
    print_table(["model", "track", *_COLUMNS.values(), "fit\n(s)"], rows, numeric=True)
    print_counts(first.counts)
    for result in results:
        _print_extras(result)
        if result.n_unanswered:
            print(f"{result.model} had no answer for {result.n_unanswered:,} mentions, which count as wrong.")
        print(f"Saved in {result.path}")


def _print_extras(result: Result) -> None:
    tuned = result.folds[0].get("tuned_settings") is not None
    if result.changed_settings and not tuned:
        changes = ", ".join(f"{name}={result.settings[name]}" for name in result.changed_settings)
        print(f"{result.model} ran with {changes}.")
    for number, fold in enumerate(result.folds if tuned else [], 1):
        changes = ", ".join(f"{name}={value}" for name, value in fold["tuned_settings"].items())
        print(f"Fold {number} chose {changes or 'the settings as they were'}.")
    titles = {"unrestricted": "without postprocessing", "token": "over every word", "span": "by span"}
    for kind, scores in result.extra_metrics.items():
        shown = [
            f"{name.replace('_', ' ')} {100 * value:.1f}" for name, value in scores.items() if "f1" in name
        ]
        print(f"{result.model} {titles[kind]}: {', '.join(shown).replace('f1', 'F1')}.")
