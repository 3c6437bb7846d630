"""Text classification (Cevik et al., figure 7b): one label for the window around a mention."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import ClassVar

from bench.adapters.base import Probabilities
from bench.adapters.labels import Labels
from bench.adapters.neural.classifiers import EncoderModel
from bench.adapters.neural.network import Row
from bench.adapters.neural.settings import TextSettings
from bench.adapters.tagging.words import WORD
from bench.data.rewriting import excerpt
from bench.records import Document, Mention, mentions_of
from bench.supervision.resources import Resources


class TextClassifier(EncoderModel):
    settings_class: ClassVar[type[TextSettings]] = TextSettings
    settings: TextSettings

    def row(self, document: Document, mention: Mention) -> Row:
        """Separators mark the mention, so that two in one window are different inputs."""
        text, window, tokenizer = document.text, self.settings.window, self.encoder.tokenizer
        words = self.max_pieces if window == "note" else window
        first, last = excerpt(text, mention.start, mention.end, words)
        left, middle, right = (
            list(chain.from_iterable(self.encoder.pieces(WORD.findall(part))))
            for part in (
                text[first : mention.start],
                text[mention.start : mention.end],
                text[mention.end : last],
            )
        )
        middle = middle[: self.max_pieces // 4]
        room = self.max_pieces - len(middle) - 4
        left = left[max(len(left) - max(room // 2, room - len(right)), 0) :]
        separator = tokenizer.sep_token_id
        ids = [
            tokenizer.cls_token_id,
            *left,
            separator,
            *middle,
            separator,
            *right[: room - len(left)],
            separator,
        ]
        return Row(ids, [0])

    def rows(self, documents: Sequence[Document]) -> list[Row]:
        return [self.row(document, mention) for document, mention in mentions_of(documents)]

    def fit(self, labelled: Sequence[Document], resources: Resources) -> None:
        documents = resources.sample()
        self.labels = Labels.seen_in(documents, with_none=False)
        targets = [[self.labels.number[mention.label]] for _, mention in mentions_of(documents)]
        self.fine_tune(self.rows(documents), targets, resources.seed)

    def predict(self, documents: Sequence[Document]) -> list[Probabilities]:
        return [
            self.labels.answer(mention.abbreviation, logits) if self.labels else {}
            for (_, mention), (logits,) in zip(
                mentions_of(documents), self.run(self.rows(documents)), strict=True
            )
        ]

    def save(self, folder: Path) -> None:
        self.labels.save(folder)
        self.save_network(folder)

    def load(self, folder: Path) -> None:
        self.labels = Labels.load(folder)
        self.load_network(folder)
