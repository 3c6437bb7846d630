"""Timing stages that start inside one another, as lazy resources do inside `fit`."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class Stopwatch:
    """Each second counts once, for the innermost stage."""

    def __init__(self) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self._running: list[str] = []
        self._last = perf_counter()

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        self._charge()
        self._running.append(stage)
        try:
            yield
        finally:
            self._charge()
            self._running.pop()

    def take(self) -> dict[str, float]:
        """The seconds counted since the last call."""
        seconds, self.seconds = self.seconds, defaultdict(float)
        return dict(seconds)

    def _charge(self) -> None:
        now = perf_counter()
        if self._running:
            self.seconds[self._running[-1]] += now - self._last
        self._last = now
