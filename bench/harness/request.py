"""What a run was asked to do, with every name looked up and every setting checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from bench.adapters.base import Model
from bench.cards import import_object
from bench.data.files import existing_file
from bench.data.sources import CorpusSource, Input, OntologySource, resolve
from bench.errors import UserError, suggest
from bench.records import Track
from bench.registry import find_card, model_cards
from bench.settings import Settings

Names = str | Path | Sequence[str | Path]


@dataclass(frozen=True)
class Request:
    model: str
    adapter: type[Model]
    dataset: Input
    corpora: list[CorpusSource]
    ontologies: list[OntologySource]
    track: Track
    seed: int
    settings: Settings
    changed_settings: list[str]

    @classmethod
    def of(
        cls,
        model: str,
        dataset: str | Path,
        data: str | Path | None,
        corpus: Names | None,
        ontology: Names | None,
        track: Track | None,
        seed: int,
        overrides: Mapping[str, object],
    ) -> "Request":
        card, given = find_card(model, model_cards(), "model"), _dataset_input(dataset, data)
        if track is not None and track not in get_args(Track):
            raise UserError(f'There is no track named "{track}". {suggest(track, get_args(Track))}')
        adapter = import_object(card.adapter)
        if not issubclass(adapter, Model):
            raise UserError(f'The class of the model "{model}" must be a subclass of bench.Model.')

        # A dataset's own settings suit its own corpus.
        defaults = ({} if corpus else given.card.settings) | card.settings
        settings = adapter.settings_class.parse({**defaults, **overrides})
        if settings.vectors:
            existing_file(settings.vectors)
        unchanged = adapter.settings_class.parse(defaults).affecting_results()
        changed = [name for name, value in settings.affecting_results().items() if value != unchanged[name]]

        corpora = [CorpusSource(name) for name in _listed(corpus or given.card.corpus)]
        names = _listed(ontology or given.card.ontology)
        ontologies = [OntologySource(name, settings.all_terms) for name in names]
        return cls(model, adapter, given, corpora, ontologies, track or card.track, seed, settings, changed)

    def described(self) -> dict[str, object]:
        """The request as a result states it. Files go by their names, since paths can name people."""
        vectors = self.settings.vectors and Path(self.settings.vectors).name
        return {
            "model": self.model,
            "dataset": self.dataset.card.name,
            "track": self.track,
            "seed": self.seed,
            "settings": self.settings.affecting_results() | {"vectors": vectors},
            "changed_settings": self.changed_settings,
            "corpus": [source.name for source in self.corpora],
            "ontology": [source.name for source in self.ontologies],
        }


def _dataset_input(dataset: str | Path, data: str | Path | None) -> Input:
    given = resolve(dataset, "dataset")
    if data is None:
        return given
    if given.file:
        raise UserError("--data points a named dataset at a local copy, but --dataset is already a file.")
    return replace(given, file=existing_file(data))


def _listed(names: Names) -> list[str | Path]:
    return [names] if isinstance(names, str | Path) else list(dict.fromkeys(names))
