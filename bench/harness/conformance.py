"""`bench check`: what every model must do, tried on the bundled sample on both tracks."""

import math
import pickletools
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from bench.adapters.base import Model, Probabilities, among_candidates, sense_names
from bench.adapters.storage import load_model, save_model
from bench.data.files import files_in
from bench.harness.benchmark import Benchmark
from bench.harness.request import Request
from bench.records import Document, Mention, Track, mentions_of
from bench.stopwatch import Stopwatch
from bench.supervision.knowledge import Knowledge
from bench.supervision.resources import Resources

_NAME = "Zyqvarth"
# Half precision rounds differently in batches of another shape.
_BATCH_TOLERANCE = 0.1


def check(model: str, settings: Mapping[str, object] | None = None) -> dict[str, str | None]:
    """For each check, what went wrong, or None."""
    outcomes: dict[str, str | None] = {}
    for track in get_args(Track):
        request = Request.of(model, "sample", track=track, overrides=settings or {})
        request.adapter.build(request.settings).external_digests()
        with TemporaryDirectory() as folder:
            for name, holds in _Trial(request, Path(folder)).checks():
                try:
                    outcomes[f"{track}: {name}"] = None if holds() else "it does not"
                except Exception as error:
                    outcomes[f"{track}: {name}"] = f"{type(error).__name__}: {error}"
    return outcomes


class _Trial:
    def __init__(self, request: Request, folder: Path) -> None:
        self._request, self._folder = request, folder
        self._benchmark = Benchmark.load(request.materials)
        fold = self._benchmark.folds(request.track)[0].condensed(request.settings.content_words)
        self._shown = fold.shown
        self._labelled = [_with_name(note) for note in fold.labelled[:1]] + fold.labelled[1:]

    def checks(self) -> Iterator[tuple[str, Callable[[], bool]]]:
        yield "gives finite, non-negative scores for each mention", self._answers_well
        yield "answers alike in any order", self._ignores_order
        yield "copes with odd documents", self._copes
        yield "repeats with the same seed", lambda: self._agrees(self._fit("again").predict(self._shown))
        yield "loads as it was saved", lambda: self._agrees(load_model(self._saved).predict(self._shown))
        yield "saves no pickle", lambda: not any(map(_is_pickle, files_in(self._saved)))
        yield "saves no name from a note", self._keeps_names_out

    def _fit(self, name: str) -> Model:
        request, benchmark = self._request, self._benchmark
        sources = request.materials.corpora, request.ontologies
        knowledge = Knowledge(
            benchmark.inventory, *sources, request.settings, benchmark.withheld, Stopwatch()
        )
        (checkpoints := self._folder / name).mkdir(exist_ok=True)
        model = request.adapter.build(request.settings)
        model.fit(self._labelled, Resources(knowledge, self._labelled, request.track, 0, checkpoints))
        return model

    @cached_property
    def _model(self) -> Model:
        return self._fit("first")

    @cached_property
    def _answers(self) -> list[Probabilities]:
        return self._model.predict(self._shown)

    @cached_property
    def _saved(self) -> Path:
        save_model(self._request.model, self._model, self._folder / "saved")
        return self._folder / "saved"

    def _agrees(self, answers: Sequence[Probabilities], tolerance: float = 1e-6) -> bool:
        names = sense_names(self._benchmark.inventory)
        for (_, mention), *pair in zip(mentions_of(self._shown), self._answers, answers, strict=True):
            first, second = (among_candidates(answer, names[mention.abbreviation]) for answer in pair)
            if first.keys() != second.keys() or any(abs(first[s] - second[s]) > tolerance for s in first):
                return False
        return True

    def _answers_well(self) -> bool:
        scores = [score for answer in self._answers for score in answer.values()]
        return self._agrees(self._answers) and any(scores) and all(0 <= score < math.inf for score in scores)

    def _ignores_order(self) -> bool:
        backwards = iter(self._model.predict(self._shown[::-1]))
        by_document = [[next(backwards) for _ in document.mentions] for document in self._shown[::-1]]
        return self._agrees([answer for answers in by_document[::-1] for answer in answers], _BATCH_TOLERANCE)

    def _copes(self) -> bool:
        long = "é😀 word\r\n" * 2000
        documents = [
            Document("empty", ""),
            Document("bare", "RA", (Mention(0, 2, "RA"),)),
            Document("unknown", "a QQQ", (Mention(2, 5, "QQQ"),)),
            Document("long", f"{long}RA", (Mention(len(long), len(long) + 2, "RA"),)),
        ]
        return len(self._model.predict(documents)) == 3 and not self._model.predict([])

    def _keeps_names_out(self) -> bool:
        return not any(_NAME.lower().encode() in file.read_bytes().lower() for file in files_in(self._saved))


def _with_name(note: Document) -> Document:
    """Right after the last mention, where every model reads it."""
    end = note.mentions[-1].end
    return replace(note, text=f"{note.text[:end]} {_NAME}{note.text[end:]}")


def _is_pickle(file: Path) -> bool:
    if zipfile.is_zipfile(file):  # As torch.save writes.
        return any(name.endswith(".pkl") for name in zipfile.ZipFile(file).namelist())
    try:
        with file.open("rb") as content:
            return len(list(pickletools.genops(content))) > 2
    except (ValueError, MemoryError, OverflowError):
        return False
