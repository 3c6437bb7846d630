"""What a run was asked to do, with every name looked up and every setting checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from bench.adapters.base import Model
from bench.cards import ModelCard, Range
from bench.data.files import existing_file
from bench.data.sources import Names, OntologySource, listed
from bench.errors import UserError, suggest
from bench.harness.materials import Materials
from bench.records import Track
from bench.registry import adapter_of, find_card, model_cards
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
    trials: int
    """Of the search in each fold, or 0 for a run with no search."""
    space: dict[str, Range | list[Any]]

    @classmethod
    def of(
        cls,
        model: str,
        dataset: str | Path,
        *,
        data: str | Path | None = None,
        inventory: str | Path | None = None,
        corpus: Names | None = None,
        ontology: Names | None = None,
        track: Track | None = None,
        seed: int = 0,
        overrides: Mapping[str, object],
        trials: int = 0,
    ) -> "Request":
        card = find_card(model, model_cards(), "model")
        materials = Materials.of(dataset, data, inventory, corpus)
        given, track = materials.dataset.card, track or card.track
        if track not in get_args(Track):
            raise UserError(f'There is no track named "{track}". {suggest(track, get_args(Track))}')
        adapter = adapter_of(card)

        # A dataset's own settings suit its own corpus.
        defaults = ({} if corpus else given.settings) | card.settings
        overrides = _with_preset(card, overrides)
        settings = adapter.settings_class.parse({**defaults, **overrides})
        if settings.vectors:
            existing_file(settings.vectors)
        if settings.content_words and track == "distant":
            raise UserError("content_words rewrites labelled text, not the corpus. Use --track supervised.")
        space = {name: values for name, values in card.space.items() if trials and name not in overrides}
        if trials and not space:
            raise UserError(
                f'"{model}" has nothing to tune: its card has no [space], or --set fixes all of it.'
            )
        unchanged = adapter.settings_class.parse(defaults).affecting_results()
        changed = [
            n for n, value in settings.affecting_results().items() if value != unchanged[n] or n in space
        ]

        ontologies = [OntologySource(name, settings.all_terms) for name in listed(ontology or given.ontology)]
        return cls(model, adapter, materials, ontologies, track, seed, settings, changed, trials, space)

    def described(self) -> dict[str, object]:
        """The request as a result states it."""
        return {
            "model": self.model,
            "dataset": self.materials.dataset.card.name,
            "track": self.track,
            "seed": self.seed,
            "settings": self.settings.described(),
            "changed_settings": self.changed_settings,
            "corpus": [source.name for source in self.materials.corpora],
            "ontology": [source.name for source in self.ontologies],
        }


def _with_preset(card: ModelCard, overrides: Mapping[str, object]) -> dict[str, object]:
    settings = dict(overrides)
    if (preset := settings.pop("preset", None)) is None:
        return settings
    if preset not in card.presets:
        choices = suggest(str(preset), card.presets) if card.presets else "It has none."
        raise UserError(f'"{card.name}" has no preset "{preset}". {choices}')
    return card.presets[str(preset)] | settings
