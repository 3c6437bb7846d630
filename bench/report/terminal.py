"""Tables for the terminal. Names are printed as text, never read as markup."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table

from bench.harness.results import Result

if TYPE_CHECKING:
    from bench.report.comparison import Comparison
    from bench.report.description import Description
    from bench.report.mistakes import Mistake

_SENSES_SHOWN = 8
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
    _print_counts(first.counts)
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


def print_comparison(compared: "Comparison") -> None:
    names = [compared.first, compared.second]
    print(f"{names[0]} less {names[1]}, {compared.track} track" + "".join(f"; {c}" for c in compared.caveats))
    rows = [
        [
            name.replace("_", " ").replace("f1", "F1"),
            *(f"{100 * value:.1f}" for value in (d.first, d.second)),
            f"{100 * (d.first - d.second):+.1f}",
            f"{100 * d.low:+.1f} to {100 * d.high:+.1f}",
            f"{d.p_value:.3f}",
        ]
        for name, d in compared.metrics.items()
        if "accuracy" in name or "f1" in name
    ]
    print_table(["", "first", "second", "difference", "95% interval", "p"], rows, numeric=True)
    print(
        f"Wilcoxon test over abbreviations, that the first is better: p = {compared.wilcoxon_p_value:.3g}\n"
    )
    rows = [
        [short, *(f"{100 * value:.1f}" for value in pair)] for short, pair in compared.abbreviations.items()
    ]
    print_table(["accuracy on", *names], rows[:_SENSES_SHOWN], numeric=True)
    print()
    rows = [
        [f"{c.abbreviation}: {c.gold}", c.predicted or "no answer", f"{c.first:.3g}", f"{c.second:.3g}"]
        for c in compared.confusions
    ]
    print_table(["mentions of", "taken for", "first", "second"], rows[:_SENSES_SHOWN])


def print_mistakes(mistakes: "Sequence[Mistake]", limit: int) -> None:
    for mistake in mistakes[:limit]:
        p = mistake.prediction
        said = f"{p.predicted} ({mistake.confidence:.2f})" if p.predicted else "no answer"
        context = "".join(
            c if c.isprintable() else " " for c in f"{mistake.before}[{p.abbreviation}]{mistake.after}"
        )
        print(f"{p.document}, {p.start}: {p.gold}, but got {said}\n    {' '.join(context.split())}")
    print(f"{min(limit, len(mistakes)):,} of {len(mistakes):,} mistakes.")


def print_description(described: "Description") -> None:
    print(f"{described.dataset}{' (partial)' * described.partial}")
    rows = []
    for step, size in described.steps.items():
        rows.append([step, *(f"{count:,}" for count in asdict(size).values())])
        if paper := described.published_counts.get(step):
            rows.append(
                ["  in the paper", *(f"{paper[name]:,}" if name in paper else "" for name in asdict(size))]
            )
    print_table(["step", "rows", "mentions", "abbreviations", "labels"], rows, numeric=True)
    _print_counts(described.counts)
    n_senses = Counter(map(len, described.senses.values()))
    spread = ", ".join(f"{n_senses[count]:,} with {count}" for count in sorted(n_senses))
    print(f"Senses per abbreviation: mean {sum(n_senses.elements()) / n_senses.total():.2f}; {spread}.")
    print(f"Majority rate: {described.majority_micro:.1%} micro, {described.majority_macro:.1%} macro.")
    print(
        f"Duplicates: {described.repeated_mentions:,} mentions repeat another, and "
        f"{described.conflicting_mentions:,} have a copy with another sense."
    )
    print(
        f"Groups by patient or near-copy: {described.groups:,}; the largest has {described.largest_group:,}."
    )
    _print_senses("Senses in one group, so untrained on the supervised track", described.single_group_senses)
    if described.unspelled_senses is not None:
        _print_senses("Senses that the corpus never spells out", described.unspelled_senses)
    for path in described.plots:
        print(f"Saved {path}")


def _print_counts(counts: dict[str, int]) -> None:
    if counted := [f"{count:,} {name}" for name, count in counts.items() if count]:
        print(f"Data: {'; '.join(counted)}.")


def _print_senses(title: str, senses: Sequence[tuple[str, str]]) -> None:
    names = [f"{short}: {name}" for short, name in senses[:_SENSES_SHOWN]]
    names += ["--json lists all"] * (len(senses) > _SENSES_SHOWN)
    print(f"{title}: {len(senses):,}" + (f" ({'; '.join(names)})." if names else "."))
