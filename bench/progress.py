"""Progress on standard error: a bar in a terminal, a line for each stage in a log."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

Item = TypeVar("Item")

_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
_bars = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    TaskProgressColumn(),
    TimeElapsedColumn(),
    console=_console,
    transient=True,
    redirect_stdout=False,
)


def note(message: str) -> None:
    _console.print(message)


@contextmanager
def stage(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar, and give the function that advances it. Stages may nest."""
    if _console.is_terminal:
        _bars.start()
    else:
        note(description)
    task = _bars.add_task(description, total=total)
    try:
        yield lambda steps: _bars.advance(task, steps)
    finally:
        _bars.remove_task(task)
        if _console.is_terminal and not _bars.tasks:
            _bars.stop()


def tracked(items: Iterable[Item], description: str, total: float | None = None) -> Iterator[Item]:
    with stage(description, total) as advance:
        for item in items:
            yield item
            advance(1)
