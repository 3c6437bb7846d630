"""Models with one output for each label, a pair of abbreviation and sense, of the whole inventory."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from scipy.special import softmax

from bench.adapters.base import Answer
from bench.records import Document, Label, Mention, mentions_of


class Labels(Sequence[Label | None]):
    """The labels seen in training. A tagger's first is None, the paper's `NA_word`."""

    def __init__(self, labels: Iterable[Label | None]) -> None:
        self._labels = list(labels)
        self.number = {label: number for number, label in enumerate(self._labels)}
        self._senses: dict[str, dict[str, int]] = {}
        for label, number in self.number.items():
            if label:
                self._senses.setdefault(label[0], {})[label[1]] = number

    @classmethod
    def seen_in(cls, documents: Sequence[Document], with_none: bool) -> "Labels":
        return cls([*[None] * with_none, *sorted({mention.label for _, mention in mentions_of(documents)})])

    def __len__(self) -> int:
        return len(self._labels)

    def __getitem__(self, number: Any) -> Any:
        return self._labels[number]

    def answer(self, abbreviation: str, logits: NDArray[Any]) -> Answer:
        """The paper's postprocessing: all the probability goes to the senses seen with this abbreviation."""
        senses = self._senses.get(abbreviation, {})
        chances = softmax(logits[list(senses.values())].astype(float)).tolist() if senses else []
        return Answer(zip(senses, chances, strict=True), unrestricted=self._labels[logits.argmax()])

    def save(self, folder: Path) -> None:
        (folder / "labels.json").write_text(json.dumps(self._labels))

    @classmethod
    def load(cls, folder: Path) -> "Labels":
        return cls(label and tuple(label) for label in json.loads((folder / "labels.json").read_text()))


def merged(draws: Sequence[Document]) -> list[Document]:
    """Join the draws from one text, so that it is read once. A mention drawn again starts another copy."""
    times_drawn: Counter[Document] = Counter()
    copies: dict[tuple[Document, int], list[Mention]] = {}
    for draw in draws:
        times_drawn[draw] += 1
        copies.setdefault((replace(draw, mentions=()), times_drawn[draw]), []).extend(draw.mentions)
    return [
        replace(document, mentions=tuple(sorted(mentions, key=lambda mention: mention.start)))
        for (document, _), mentions in copies.items()
    ]
