"""The cells of a sweep, and what becomes of each."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from bench.errors import UserError
from bench.harness.execution import Execution
from bench.harness.request import Request
from bench.harness.results import Failure
from bench.plugins import load_plugins
from bench.records import Track


class Outcome(BaseModel):
    model: str
    dataset: str
    track: Track
    seed: int
    status: Literal["done", "skipped", "unavailable", "failed"]
    detail: str
    """The result's folder, or the cause."""

    def __str__(self) -> str:
        return f"{self.status}: {self.model} on {self.dataset}, {self.track}, seed {self.seed}"


@dataclass(frozen=True)
class Cell:
    """One run, as plain data that any process with the same files can take up."""

    model: str
    dataset: str
    track: Track
    seed: int
    settings: Mapping[str, object]
    sources: Mapping[str, Any]
    results: Path
    plugins: tuple[Path, ...]

    def execution(self) -> Execution:
        load_plugins(self.plugins)
        options = {"track": self.track, "seed": self.seed, "overrides": self.settings, **self.sources}
        return Execution(Request.of(self.model, self.dataset, **options), self.results)

    def run(self, spread: bool = False) -> Outcome:
        try:
            execution = self.execution()
            saved = execution.saved()
            return self.ended(
                "skipped" if saved else "done", str((saved or execution.result(spread=spread)).path)
            )
        except UserError as error:
            return self.ended("unavailable", str(error))
        except Exception as error:
            return self.ended("failed", f"{type(error).__name__}: {error}")

    def ended(self, status: Literal["done", "skipped", "unavailable", "failed"], detail: str) -> Outcome:
        """A failure is recorded for the leaderboard without its cause, which may quote a note or a path."""
        names: dict[str, Any] = {
            "model": self.model,
            "dataset": Path(self.dataset).name,
            "track": self.track,
            "seed": self.seed,
        }
        failure = Failure(**names, kind=status)
        failure.forget(self.results) if status in ("done", "skipped") else failure.record(self.results)
        return Outcome(**names, status=status, detail=detail)
