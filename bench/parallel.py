"""Running independent jobs side by side, when there is enough work to repay starting processes."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, as_completed, wait
from itertools import chain
from threading import Thread
from time import perf_counter, sleep
from typing import Any

# Unlike multiprocessing, loky does not run the user's script again in each worker.
from loky import ProcessPoolExecutor

Job = tuple[Any, ...]

_SECONDS_WORTH_WORKERS = 10
_MAX_WORKERS = 16


def run_all(function: Callable[..., None], jobs: Iterator[Job], n_jobs: int, workers: int) -> Iterator[None]:
    """Yield as each job ends. Jobs are made only as they are needed, so few are in memory at once."""
    started = perf_counter()
    for index, job in enumerate(jobs):
        left = n_jobs - index
        # The first job pays for imports and compilation, so the pace is taken from those after it.
        if (
            workers > 1
            and index > 1
            and (perf_counter() - started) / (index - 1) * left > _SECONDS_WORTH_WORKERS
        ):
            yield from _in_workers(function, chain([job], jobs), min(workers, left, _MAX_WORKERS))
            return
        function(*job)
        yield
        if not index:
            started = perf_counter()


def _in_workers(function: Callable[..., None], jobs: Iterator[Job], workers: int) -> Iterator[None]:
    with ProcessPoolExecutor(workers, initializer=exit_with_parent) as executor:
        running: set[Future[None]] = set()
        for job in jobs:
            running.add(executor.submit(function, *job))
            if len(running) > workers:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        yield from (future.result() for future in as_completed(running))


def exit_with_parent() -> None:
    """The workers of a killed run would otherwise wait for ever."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            sleep(1)
        os._exit(1)

    Thread(target=watch, args=(os.getppid(),), daemon=True).start()
