"""What a run was asked to do, with every name looked up and every setting checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from bench.adapters.base import Model
from bench.cards import import_object
from bench.data.files import existing_file
from bench.data.sources import Names, OntologySource, listed
from bench.errors import UserError, suggest
from bench.harness.materials import Materials
from bench.records import Track
from bench.registry import find_card, model_cards
from bench.settings import Settings


@dataclass(frozen=True)
class Request:
    model: str
    adapter: type[Model]
    materials: Materials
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
        inventory: str | Path | None,
        corpus: Names | None,
        ontology: Names | None,
        track: Track | None,
        seed: int,
        overrides: Mapping[str, object],
    ) -> "Request":
        card = find_card(model, model_cards(), "model")
        materials = Materials.of(dataset, data, inventory, corpus)
        given = materials.dataset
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
        if settings.content_words and (track or card.track) == "distant":
            raise UserError(
                "content_words rewrites labelled text, not the corpus. Use it with --track supervised."
            )
        unchanged = adapter.settings_class.parse(defaults).affecting_results()
        changed = [name for name, value in settings.affecting_results().items() if value != unchanged[name]]

        names = listed(ontology or given.card.ontology)
        ontologies = [OntologySource(name, settings.all_terms) for name in names]
        return cls(model, adapter, materials, ontologies, track or card.track, seed, settings, changed)

    def described(self) -> dict[str, object]:
        """The request as a result states it. Files go by their names, since paths can name people."""
        vectors = self.settings.vectors and Path(self.settings.vectors).name
        return {
            "model": self.model,
            "dataset": self.materials.dataset.card.name,
            "track": self.track,
            "seed": self.seed,
            "settings": self.settings.affecting_results() | {"vectors": vectors},
            "changed_settings": self.changed_settings,
            "corpus": [source.name for source in self.materials.corpora],
            "ontology": [source.name for source in self.ontologies],
        }
