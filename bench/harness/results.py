"""A run's result and predictions, as they are stored. They hold ids, offsets and senses, never note text."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from bench.cache import build_folder, write_atomically
from bench.errors import UserError, explain
from bench.records import Label, Track

FORMAT_VERSION = 1


class Prediction(BaseModel):
    document: str
    start: int
    end: int
    abbreviation: str
    gold: str
    predicted: str | None
    probabilities: dict[str, float]
    fold: int
    group: str
    """The id of the first document with the same patient or nearly the same text."""
    part: str | None
    unrestricted: Label | Literal["NA_word"] | None = None
    """The choice among all labels, from a model that makes one."""


class TaggedDocument(BaseModel):
    document: str
    n_words: int
    """Those that are scored, which unlabelled uses of abbreviations are not."""
    tags: list[tuple[int, Label | None, Label | None]]
    """The place, gold label and predicted label of each word where either is not `NA_word`."""


class Timings(BaseModel):
    prepare: float
    fit: float
    predict: float
    prepare_stages: dict[str, float]


class Result(BaseModel):
    format_version: int = FORMAT_VERSION
    model: str
    dataset: str
    track: Track
    seed: int
    partial: bool
    n_mentions: int
    n_unanswered: int
    metrics: dict[str, float]
    metrics_by_part: dict[str, dict[str, float]]
    extra_metrics: dict[str, dict[str, float]] = {}
    trials: int = 0
    timings: Timings
    resumed: bool
    settings: dict[str, Any]
    changed_settings: list[str]
    corpus: list[str]
    ontology: list[str]
    counts: dict[str, int]
    digests: dict[str, str]
    inputs: dict[str, str]
    """The digests of the corpus, ontology and vectors files that the model read."""
    folds: list[dict[str, Any]]
    packages: dict[str, str]
    hardware: dict[str, str | int]
    created: str
    path: Path
    """The folder that holds this result. It is not stored, so results can be moved and published."""

    def predictions(self) -> list[Prediction]:
        with (self.path / "predictions.jsonl").open("rb") as file:
            return [Prediction.model_validate_json(line) for line in file]

    def tags(self) -> list[TaggedDocument]:
        """A tagger's labels for every word."""
        lines = (self.path / "tags.jsonl").read_bytes().splitlines() if "token" in self.extra_metrics else []
        return [TaggedDocument.model_validate_json(line) for line in lines]

    def save(self, predictions: Sequence[Prediction], tags: Sequence[TaggedDocument]) -> None:
        def write(folder: Path) -> None:
            for name, rows in (("predictions", predictions), ("tags", tags)):
                if lines := [row.model_dump_json(exclude_defaults=True) + "\n" for row in rows]:
                    (folder / f"{name}.jsonl").write_text("".join(lines), "utf-8")
            (folder / "result.json").write_text(
                self.model_dump_json(indent=1, exclude={"path"}) + "\n", "utf-8"
            )

        build_folder(self.path, write)


def load_result(folder: str | Path) -> Result:
    path = Path(folder) / "result.json"
    try:
        fields = json.loads(path.read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise UserError(
                f"{path} has format version {fields['format_version']}. Upgrade abbrbench to open it."
            )
        return Result(**fields, path=Path(folder))
    except ValidationError as error:
        raise UserError(f"{path} is not a whole result: {explain(error)}.") from error
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{path} cannot be read as a result ({error}). Delete its folder to run again."
        ) from error


class Failure(BaseModel):
    """A sweep's note that a run did not finish. It stays until a sweep finishes that run."""

    model: str
    dataset: str
    track: Track
    seed: int
    kind: str

    def record(self, root: Path) -> None:
        self._path(root).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self._path(root), self.model_dump_json().encode())

    def forget(self, root: Path) -> None:
        self._path(root).unlink(missing_ok=True)

    def _path(self, root: Path) -> Path:
        return (
            root / file_name(self.dataset) / f"{file_name(self.model)}.{self.track}.{self.seed}.failed.json"
        )


def saved_failures(root: Path) -> list[Failure]:
    return [Failure.model_validate_json(path.read_bytes()) for path in sorted(root.rglob("*.failed.json"))]


class Shelf:
    """Where one request's results go. Runs that differ in what was asked for or read never share a folder."""

    def __init__(self, root: Path, dataset: str, model: str, request_digest: str) -> None:
        self._parent = root.expanduser() / file_name(dataset)
        self._prefix = f"{file_name(model)}-{request_digest[:12]}-"
        try:  # Now, so that a bad path does not waste the run.
            self._parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            problem = f"Results cannot be saved in {self._parent}: {error.strerror}."
            raise UserError(f"{problem} Give another --results.") from error

    def folder(self, inputs_digest: str) -> Path:
        return self._parent / f"{self._prefix}{inputs_digest[:6]}"

    def saved(self) -> Iterator[Result]:
        return map(load_result, sorted(self._parent.glob(f"{self._prefix}*")))


def file_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name).strip(".")[:80] or "_"
