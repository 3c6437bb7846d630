"""The data that a command was pointed at, with every name looked up."""

from dataclasses import dataclass, replace
from pathlib import Path

from bench.data.files import existing_path
from bench.data.inputs import Input, resolve
from bench.data.sources import CorpusSource, Names, listed
from bench.errors import UserError


@dataclass(frozen=True)
class Materials:
    dataset: Input
    inventory: str | Path | None
    corpora: list[CorpusSource]
    """To train on."""
    built_from: list[CorpusSource]
    """What a dataset that is made by reverse substitution is made from."""

    @classmethod
    def of(
        cls,
        dataset: str | Path,
        data: str | Path | None = None,
        inventory: str | Path | None = None,
        corpus: Names | None = None,
    ) -> "Materials":
        given = resolve(dataset, "dataset")
        card = given.card
        if data is not None and given.file:
            raise UserError("--data points a named dataset at a local copy, but --dataset is already a file.")
        corpora = [CorpusSource(name) for name in listed(corpus or card.corpus)]
        if not card.test_share:
            return cls(
                given if data is None else replace(given, file=existing_path(data)), inventory, corpora, []
            )

        if data is not None:
            built_from = [CorpusSource(data)]
        elif card.source_of:
            built_from = [CorpusSource(replace(resolve(card.source_of, "corpus"), flag="--data"))]
        else:
            built_from = corpora
        trains_on_the_rest = card.test_share < 1 and not corpus
        return cls(given, inventory, built_from if trains_on_the_rest else corpora, built_from)
