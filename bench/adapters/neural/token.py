"""Token classification (Cevik et al., figure 7a): a label for every word, read from its first piece."""

from itertools import accumulate, chain
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from bench.adapters.neural.classifiers import EncoderModel
from bench.adapters.neural.network import Row
from bench.adapters.neural.settings import TokenSettings
from bench.adapters.tagging.base import Stretch, Tagger
from bench.adapters.tagging.words import Window, windows
from bench.supervision.resources import Resources


class TokenClassifier(EncoderModel, Tagger):
    settings_class = TokenSettings
    settings: TokenSettings

    def windows(self, words: list[str]) -> list[Window]:
        return windows(list(map(len, self.encoder.pieces(words))), self.max_pieces - 2, self.max_pieces // 5)

    def row(self, stretch: Stretch) -> Row:
        shown, tokenizer = stretch.window.words, self.encoder.tokenizer
        pieces = self.encoder.pieces(stretch.words[shown.start : shown.stop])
        firsts = list(accumulate(map(len, pieces), initial=1))
        ids = [tokenizer.cls_token_id, *chain.from_iterable(pieces), tokenizer.sep_token_id]
        return Row(ids, [firsts[place - shown.start] for place in stretch.places])

    def train(self, stretches: list[Stretch], targets: list[list[int]], resources: Resources) -> None:
        weights = [self.settings.mention_weight if label else 1 for label in self.labels]
        self.fine_tune(list(map(self.row, stretches)), targets, resources.seed, weights)

    def logits(self, stretches: list[Stretch]) -> list[NDArray[Any]]:
        return self.run(list(map(self.row, stretches)))

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.save_network(folder)

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.load_network(folder)
