"""Models and data by name. Cards are read on first use, and their code is imported later still.

bench.run("cnn_relatives_hp", "casi")        # the cards models/cnn_relatives_hp.toml and datasets/casi.toml

@bench.register_model("mine")                # a class with fit(labelled, resources) and predict(documents)
class Mine(bench.Model): ...

@bench.register_dataset("ward")              # a function from the `data` path, or None, to a Dataset
def ward(path): ...
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from bench.cards import AnyCard, DataCard, Kind, ModelCard, card_fields, import_object, read_card, read_cards
from bench.errors import UserError, suggest
from bench.plugins import load_installed
from bench.records import Dataset, Track

if TYPE_CHECKING:
    from bench.adapters.base import Model

Adapter = TypeVar("Adapter", bound=type)
Reader = TypeVar("Reader", bound=Callable[[Path | None], Dataset])


_registered: dict[str, dict[str, Any]] = {"models": {}, "datasets": {}}
_shipped = cache(read_cards)


def model_cards() -> dict[str, ModelCard]:
    load_installed()
    return _shipped("models", ModelCard) | _registered["models"]


def data_cards() -> dict[str, DataCard]:
    load_installed()
    return _shipped("datasets", DataCard) | _registered["datasets"]


def cards_of(kind: Kind) -> dict[str, DataCard]:
    return {
        name: card
        for card in data_cards().values()
        if card.kind == kind
        for name in (card.name, *card.aliases)
    }


def find_card(name: str, cards: dict[str, AnyCard], noun: str) -> AnyCard:
    if name not in cards:
        raise UserError(f'There is no {noun} named "{name}". {suggest(name, cards)}')
    return cards[name]


def adapter_of(card: ModelCard) -> "type[Model]":
    from bench.adapters.base import Model

    try:
        adapter = import_object(card.adapter)
    except (ImportError, AttributeError) as error:
        raise UserError(
            f'The model "{card.name}" names {card.adapter}, which cannot be imported: {error}.'
        ) from error
    if not issubclass(adapter, Model):
        raise UserError(f'The class of the model "{card.name}" must be a subclass of bench.Model.')
    return adapter  # type: ignore[no-any-return]


def register_model(
    name: str,
    *,
    track: Track = "distant",
    description: str = "",
    space: dict[str, Any] | None = None,
    **settings: Any,
) -> Callable[[Adapter], Adapter]:
    def register(adapter: Adapter) -> Adapter:
        card = ModelCard(
            name=name,
            adapter=adapter,
            track=track,
            description=description,
            settings=settings,
            space=space or {},
        )
        _add(card)
        return adapter

    return register


def register_dataset(name: str, *, description: str = "") -> Callable[[Reader], Reader]:
    def register(reader: Reader) -> Reader:
        _add(DataCard(name=name, kind="dataset", reader=reader, description=description))
        return reader

    return register


def register_card(path: Path) -> None:
    _add(read_card(path, ModelCard) if "adapter" in card_fields(path) else read_card(path, DataCard))


def _add(card: ModelCard | DataCard) -> None:
    """A registered name may be registered again, as a notebook does, but a card's name may not be taken."""
    folder = "models" if isinstance(card, ModelCard) else "datasets"
    if card.name in _shipped(folder, type(card)):
        raise UserError(f'"{card.name}" is the name of a card in {folder}/. Choose another.')
    _registered[folder][card.name] = card
