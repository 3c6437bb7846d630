"""For systems that run elsewhere: `bench export` gives the mentions, and `bench score` takes the answers."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from bench.adapters.base import Model, Probabilities
from bench.cache import write_atomically
from bench.data.files import existing_file, output_folder
from bench.data.inventories.files import write_inventory
from bench.data.inventories.senses import sense_key
from bench.data.tables import Columns, read_table
from bench.data.tables.writing import unguarded
from bench.digests import file_digest
from bench.errors import UserError, blaming
from bench.harness.benchmark import Benchmark
from bench.harness.materials import Materials
from bench.harness.results import Result
from bench.harness.runner import run
from bench.records import Document, Track, mentions_of
from bench.registry import register_model
from bench.settings import Settings
from bench.supervision.resources import Resources

MENTIONS_FILE, INVENTORY_FILE = "mentions.jsonl", "inventory.tsv"
_COLUMNS = Columns(("id", "start", "sense"))


def export(dataset: str | Path, out: str | Path, *, force: bool = False, **sources: Any) -> Path:
    """Write the notes, mentions, folds and candidates. `sources` are `run`'s data options."""
    folder = output_folder(out, [MENTIONS_FILE, INVENTORY_FILE], force)
    benchmark = Benchmark.load(Materials.of(dataset, **sources))
    # Too few groups for folds leaves the distant track.
    folds = benchmark.folds("supervised" if len(set(benchmark.groups)) > 2 else "distant")
    fold_of = {document.id: fold.number for fold in folds for document in fold.test}
    lines = (
        json.dumps(asdict(replace(note, patient=None)) | {"fold": fold_of[note.id]}) + "\n"
        for note in benchmark.documents
    )
    write_atomically(folder / MENTIONS_FILE, "".join(lines).encode(), mode=0o600)
    write_inventory(benchmark.inventory, folder / INVENTORY_FILE)
    return folder


def score(
    predictions: str | Path,
    name: str,
    dataset: str | Path,
    *,
    track: Track,
    results: str | Path = "results",
    **sources: Any,
) -> Result:
    """Save a table of answers as a run of the model `name`, marked as having unverified training data."""
    path = existing_file(predictions)
    benchmark = Benchmark.load(Materials.of(dataset, **sources))
    mentions = {(document.id, mention.start) for document, mention in mentions_of(benchmark.documents)}
    for key, (place, _) in _read_answers(path).items():
        with blaming(path, place):
            if key not in mentions:
                raise ValueError(
                    f"the dataset has no mention at {key[1]} of that id. `bench export` lists them."
                )
    register_model(name, track=track, predictions=str(path))(_Answers)
    return run(name, dataset, results=results, **sources)


def _read_answers(path: Path) -> dict[tuple[str, int], tuple[str, str]]:
    answers: dict[tuple[str, int], tuple[str, str]] = {}
    for place, row in read_table(path, _COLUMNS):
        with blaming(path, place):
            if not (start := row["start"].removesuffix(".0")).isdecimal():
                raise ValueError("start is not a whole number.")
            earlier, sense = answers.setdefault(
                (row["id"], int(start)), (place, sense_key(unguarded(row["sense"])))
            )
            if sense != sense_key(unguarded(row["sense"])):
                raise ValueError(f"{earlier} gives this mention another sense. Keep one.")
    if not answers:
        raise UserError(f"{path} has no answers. Give a row with id, start and sense for each mention.")
    return answers


class _AnswersSettings(Settings):
    predictions: str


class _Answers(Model):
    settings_class = _AnswersSettings

    def external_digests(self) -> dict[str, str]:
        return {"predictions": file_digest(Path(self.settings.predictions))}

    @cached_property
    def _answers(self) -> dict[tuple[str, int], tuple[str, str]]:
        return _read_answers(Path(self.settings.predictions))

    def fit(self, labelled: Sequence[Document], resources: Resources) -> None:
        self._inventory = resources.inventory

    def predict(self, documents: Sequence[Document]) -> list[Probabilities]:
        """A missing answer, or one that is no candidate, is no answer."""
        return [
            {
                sense.name: float(
                    sense_key(sense.name) == self._answers.get((document.id, mention.start), ("", ""))[1]
                )
                for sense in self._inventory.get(mention.abbreviation, ())
            }
            for document, mention in mentions_of(documents)
        ]
