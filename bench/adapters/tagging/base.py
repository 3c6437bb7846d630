"""What the taggers share: windows to train on, and the way from word tags to the harness's answers."""

import json
from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import NDArray

from bench.adapters.base import Model, Probabilities
from bench.adapters.labels import Labels, merged
from bench.adapters.tagging.words import Abbreviations, Tags, Window, Words
from bench.progress import tracked
from bench.records import Document, Label
from bench.settings import Settings

if TYPE_CHECKING:
    from bench.supervision.resources import Resources

_DOCUMENTS_AT_ONCE = 256


class TaggerSettings(Settings):
    label_repeats: bool = False


class Stretch(NamedTuple):
    """A window of a text, and the places in its core to train on or to answer for."""

    words: list[str]
    window: Window
    places: list[int]


class Tagger(Model):
    settings: TaggerSettings
    labels: Labels
    abbreviations: Abbreviations

    @abstractmethod
    def windows(self, words: list[str]) -> list[Window]: ...

    @abstractmethod
    def train(self, stretches: list[Stretch], targets: list[list[int]], resources: "Resources") -> None:
        """`targets` are the label numbers of each stretch's places."""

    @abstractmethod
    def logits(self, stretches: list[Stretch]) -> list[NDArray[Any]]:
        """For each stretch, a row over the labels for each of its places."""

    def best_labels(self, stretches: list[Stretch]) -> list[list[int]]:
        return [rows.argmax(axis=1).tolist() for rows in self.logits(stretches)]

    def fit(self, labelled: Sequence[Document], resources: "Resources") -> None:
        documents = merged(resources.sample())
        self.labels = Labels.seen_in(documents, with_none=True)
        self.abbreviations = Abbreviations(resources.inventory)
        stretches, targets = [], []
        for document in documents:
            words = Words(document.text)
            tags = Tags.of(document, words, self.abbreviations, self.settings.label_repeats)
            for window in self.windows(words.words):
                if not tags.labels.keys().isdisjoint(window.core):
                    places = [place for place in window.core if place not in tags.masked]
                    stretches.append(Stretch(words.words, window, places))
                    targets.append([self.labels.number[tags.labels.get(place)] for place in places])
        self.train(stretches, targets, resources)

    def predict(self, documents: Sequence[Document]) -> list[Probabilities]:
        """A mention's answer is its first word's. Windows that hold no mention are not run."""
        answers: list[Probabilities] = []
        for batch in _batches(documents, "Predicting"):
            texts = [Words(document.text) for document in batch]
            firsts = [
                [text.covered_by(m)[0] for m in d.mentions] for d, text in zip(batch, texts, strict=True)
            ]
            stretches = [
                s for text, places in zip(texts, firsts, strict=True) for s in self._over(text, places)
            ]
            rows = (row for its_rows in self.logits(stretches) for row in its_rows)
            mentions = (mention for document in batch for mention in document.mentions)
            answers += [
                self.labels.answer(m.abbreviation, row) for m, row in zip(mentions, rows, strict=True)
            ]
        return answers

    def tag(self, texts: Sequence[str]) -> Iterator[list[Label | None]]:
        """The label of every word of each text, or None for `NA_word`."""
        for batch in _batches(texts, "Tagging every word"):
            stretches = [self._over(text, range(len(text.words))) for text in map(Words, batch)]
            best = iter(self.best_labels([stretch for its in stretches for stretch in its]))
            for its_stretches in stretches:
                yield [self.labels[number] for _ in its_stretches for number in next(best)]

    def _over(self, text: Words, places: Collection[int]) -> list[Stretch]:
        """`places` are in order."""
        stretches = [Stretch(text.words, window, []) for window in self.windows(text.words)]
        index = 0
        for place in places:
            while place not in stretches[index].window.core:
                index += 1
            stretches[index].places.append(place)
        return [stretch for stretch in stretches if stretch.places]

    def save(self, folder: Path) -> None:
        self.labels.save(folder)
        (folder / "abbreviations.json").write_text(json.dumps(self.abbreviations.names))

    def load(self, folder: Path) -> None:
        self.labels = Labels.load(folder)
        self.abbreviations = Abbreviations(json.loads((folder / "abbreviations.json").read_text()))


def _batches(items: Sequence[Any], description: str) -> Iterator[Sequence[Any]]:
    starts = range(0, len(items), _DOCUMENTS_AT_ONCE)
    return (items[start : start + _DOCUMENTS_AT_ONCE] for start in tracked(starts, description, len(starts)))
