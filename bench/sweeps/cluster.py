"""A sweep on Dask. The workers share the cache and the results folder, and pass work on through them.

Blocks of abbreviations leave checkpoints for their fold, and folds leave outcomes for their cell. Whatever a
lost or failed task leaves undone, the cell does itself.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from threading import Lock

from bench.errors import UserError
from bench.sweeps.cells import Cell, Outcome

# Seeds and thread counts belong to a process, so a worker with several threads takes a task at a time.
_ONE_AT_A_TIME = Lock()


def on_cluster(cells: list[Cell], scheduler: str) -> Iterator[Outcome]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise UserError('--scheduler needs the extra: pip install ".[dask]"') from None
    try:
        client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    # The cluster is the parallelism, and a worker under a nanny may not start processes.
    cells = [replace(cell, settings={**cell.settings, "workers": 1}) for cell in cells]
    with client:
        plans = {client.submit(_plan, cell, pure=False): cell for cell in cells}
        finishes, waiting = {}, as_completed(plans, loop=client.loop)
        for future in waiting:
            if future in plans:
                cell, folds = plans[future], []
                for fold, n_blocks in enumerate(future.result() if future.status == "finished" else []):
                    blocks = [
                        client.submit(_block, cell, fold, block, pure=False) for block in range(n_blocks)
                    ]
                    folds.append(client.submit(_fold, cell, fold, blocks, pure=False))
                finishes[finish := client.submit(_finish, cell, folds, pure=False)] = cell
                waiting.add(finish)
            else:
                try:
                    yield future.result()
                except KilledWorker:
                    yield finishes[future].ended("failed", "Each worker that took it up died.")


def _plan(cell: Cell) -> list[int]:
    """How many blocks each fold has."""
    with _ONE_AT_A_TIME, suppress(Exception):
        execution = cell.execution()
        return [] if execution.saved() else [len(execution.blocks())] * len(execution.folds)
    return []


def _block(cell: Cell, fold: int, block: int) -> None:
    with _ONE_AT_A_TIME, suppress(Exception):
        cell.execution().fit_block(fold, block)


def _fold(cell: Cell, fold: int, _blocks: object) -> None:
    with _ONE_AT_A_TIME, suppress(Exception):
        cell.execution().outcome(fold)


def _finish(cell: Cell, _folds: object) -> Outcome:
    with _ONE_AT_A_TIME:
        return cell.run(spread=True)
