"""Two runs' differences, and one run's mistakes."""

from collections.abc import Sequence

from bench.report.comparison import Comparison
from bench.report.mistakes import Mistake
from bench.report.terminal.tables import SENSES_SHOWN, print_table


def print_comparison(compared: Comparison) -> None:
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
    print_table(["accuracy on", *names], rows[:SENSES_SHOWN], numeric=True)
    print()
    rows = [
        [f"{c.abbreviation}: {c.gold}", c.predicted or "no answer", f"{c.first:.3g}", f"{c.second:.3g}"]
        for c in compared.confusions
    ]
    print_table(["mentions of", "taken for", "first", "second"], rows[:SENSES_SHOWN])


def print_mistakes(mistakes: Sequence[Mistake], limit: int) -> None:
    for mistake in mistakes[:limit]:
        p = mistake.prediction
        said = f"{p.predicted} ({mistake.confidence:.2f})" if p.predicted else "no answer"
        context = "".join(
            c if c.isprintable() else " " for c in f"{mistake.before}[{p.abbreviation}]{mistake.after}"
        )
        print(f"{p.document}, {p.start}: {p.gold}, but got {said}\n    {' '.join(context.split())}")
    print(f"{min(limit, len(mistakes)):,} of {len(mistakes):,} mistakes.")
