"""Tables for the terminal. Names are printed as text, never read as markup."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from bench.harness.results import Result

_COLUMNS = {
    "micro_accuracy": "micro\naccuracy",
    "macro_accuracy": "macro\naccuracy",
    "macro_f1": "macro\nF1",
    "weighted_f1": "weighted\nF1",
}


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], numeric: bool = False) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="right" if numeric and index else "left", no_wrap=not index)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, highlight=False, emoji=False).print(table)


def print_results(results: Sequence[Result]) -> None:
    """Runs on one dataset, side by side."""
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
    if counts := [f"{count:,} {name}" for name, count in first.counts.items() if count]:
        print(f"Data: {'; '.join(counts)}.")
    for result in results:
        if result.n_unanswered:
            print(f"{result.model} had no answer for {result.n_unanswered:,} mentions, which count as wrong.")
        print(f"Saved in {result.path}")
