"""Cards: the TOML files in `models/` and `datasets/`. They name code without importing it."""

import importlib
import sys
import tomllib
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from bench.errors import UserError, explain
from bench.records import Track

_PACKAGE = Path(__file__).parent
# A wheel carries the cards inside the package; a checkout keeps them beside it.
CARDS = _PACKAGE / "_cards" if (_PACKAGE / "_cards").is_dir() else _PACKAGE.parent

Kind = Literal["dataset", "corpus", "ontology", "inventory"]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Source(_Strict):
    """A file to download, and how to tell that it is the right one."""

    file: str
    url: str
    page: str | None = None
    size: int | None = None
    """In bytes, for a file large enough that users should be told."""
    sha256: str | None = None
    check: str | None = None
    """A `module:function` that reads the file through, and raises `UserError` if it cannot."""
    content_sha256: str | None = None
    """What `check` must return."""


class Card(_Strict):
    name: str
    description: str = ""
    citation: str = ""


class Range(_Strict):
    low: int | float
    high: int | float
    log: bool = False


class ModelCard(Card):
    adapter: str | type
    track: Track = "distant"
    settings: dict[str, Any] = {}
    presets: dict[str, dict[str, Any]] = {}
    space: dict[str, Range | list[Any]] = {}
    """What `bench tune` searches."""


class PublishedFigure(_Strict):
    work: str
    model: str
    metric: str
    value: float
    protocol: str


class DataCard(Card):
    kind: Kind
    aliases: list[str] = []
    """Names that a card of another kind has taken, which mean this one where its kind is asked for."""
    reader: Any
    options: dict[str, Any] = {}
    """Keywords for the reader."""
    takes_inventory: bool = False
    """Whether the reader is also given the user's inventory, or None."""
    test_share: float | None = None
    """Set for a dataset that is built from this share of a corpus. Any rest is its training corpus."""
    source: Source | None = None
    source_of: str | None = None
    """The card whose file this one reads."""
    bundled: str | None = None
    files: list[str] = []
    """The publisher's names for its files or folder, under which `BENCH_MIRROR` is searched."""
    parts: str | None = None
    """A `module:function` that lists the files that are read under a path, if those are not all of them."""
    hub: str | None = None
    config: str | None = None
    split: str | None = None
    access: str | None = None
    """How to apply for data that is never downloaded."""
    licence: str = ""
    protocol: str = ""
    corpus: str = "multiclinsum"
    ontology: str = "mesh"
    settings: dict[str, Any] = {}
    """What models should use on this data unless their card or the user says otherwise."""
    leaderboard: bool = True
    published_counts: dict[str, dict[str, int]] = {}
    """What the paper had left after each of the reader's steps."""
    published: list[PublishedFigure] = []


AnyCard = TypeVar("AnyCard", bound=Card)


def read_card(path: Path, schema: type[AnyCard]) -> AnyCard:
    try:
        return schema(name=path.stem, **card_fields(path))
    except ValidationError as error:
        raise UserError(f"{path}: {explain(error)}.") from error


def read_cards(folder: str, schema: type[AnyCard]) -> dict[str, AnyCard]:
    """A broken card names itself and spares the rest."""
    cards = {}
    for path in sorted((CARDS / folder).glob("*.toml")):
        try:
            cards[path.stem] = read_card(path, schema)
        except UserError as error:
            print(f"{error} It is left out.", file=sys.stderr)
    return cards


def card_fields(path: Path) -> dict[str, Any]:
    """A card that `extends` another has its fields and settings, except those that it gives itself."""
    try:
        fields = tomllib.loads(path.read_text(encoding="utf-8"))
        base = card_fields(_extended(path, fields.pop("extends"))) if "extends" in fields else {}
    except (tomllib.TOMLDecodeError, OSError, RecursionError) as error:
        raise UserError(f"{path} is not a card in TOML: {error}.") from error
    return base | fields | {"settings": base.get("settings", {}) | fields.get("settings", {})}


def _extended(path: Path, name: str) -> Path:
    """A card beside this one, or else one of ours."""
    places = (folder / f"{name}.toml" for folder in (path.parent, CARDS / "models", CARDS / "datasets"))
    return next(filter(Path.exists, places), path.with_stem(name))


def bundled(name: str) -> Path:
    return CARDS / "datasets" / name


def import_object(target: Any) -> Any:
    """What a `module:name` string names. Anything else is returned as it is."""
    if not isinstance(target, str):
        return target
    module, _, name = target.partition(":")
    return getattr(importlib.import_module(module), name)
