"""What `bench describe` counts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from bench.report.description import Description
from bench.report.terminal.tables import SENSES_SHOWN, print_counts, print_table


def print_description(described: Description) -> None:
    print(f"{described.dataset}{' (partial)' * described.partial}")
    rows = []
    for step, size in described.steps.items():
        rows.append([step, *(f"{count:,}" for count in asdict(size).values())])
        if paper := described.published_counts.get(step):
            rows.append(
                ["  in the paper", *(f"{paper[name]:,}" if name in paper else "" for name in asdict(size))]
            )
    print_table(["step", "rows", "mentions", "abbreviations", "labels"], rows, numeric=True)
    print_counts(described.counts)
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


def _print_senses(title: str, senses: Sequence[tuple[str, str]]) -> None:
    names = [f"{short}: {name}" for short, name in senses[:SENSES_SHOWN]]
    names += ["--json lists all"] * (len(senses) > SENSES_SHOWN)
    print(f"{title}: {len(senses):,}" + (f" ({'; '.join(names)})." if names else "."))
