"""What the reports share."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

SENSES_SHOWN = 8


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], numeric: bool = False) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="right" if numeric and index else "left", no_wrap=not index)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, highlight=False, emoji=False).print(table)


def print_counts(counts: dict[str, int]) -> None:
    if counted := [f"{count:,} {name}" for name, count in counts.items() if count]:
        print(f"Data: {'; '.join(counted)}.")
