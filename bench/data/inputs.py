"""From a name or a path on the command line to a card and its files."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench.cache import remembered_digest
from bench.cards import DataCard, Kind, Source, bundled, import_object
from bench.data.fetch import fetch, mirror
from bench.data.files import files_in
from bench.digests import digest
from bench.errors import UserError, suggest
from bench.registry import cards_of, data_cards

_HUB = "hf:"
_COLUMN_OPTIONS, _HUB_OPTIONS = ("text", "patient"), ("config", "split")
_READERS = {
    "dataset": "bench.data.labelled.users:read",
    "corpus": "bench.data.corpora.paths:read",
    "inventory": "bench.data.inventories.files:read_inventory",
}


@dataclass(frozen=True)
class Input:
    """A card, with the user's file or folder if that is to be read in place of the card's own."""

    card: DataCard
    file: Path | None = None
    flag: str | None = None
    """The option that takes the user's files, if it is not the one for the card's kind."""

    @cached_property
    def paths(self) -> list[Path]:
        return [self.file] if self.file else locate(self.card, self.flag)

    @property
    def path(self) -> Path | None:
        return self.paths[0] if self.paths else None

    @cached_property
    def digest(self) -> str:
        """Of the files' content and of how they are read."""
        if not self.paths:
            raise UserError(f'The card "{self.card.name}" names no file. Give it a [source] or `bundled`.')
        parts = import_object(self.card.parts) or files_in
        files = [(file.name, remembered_digest(file)) for path in self.paths for file in parts(path)]
        return digest(self.card.reader, self.card.options, files)


def source_of(card: DataCard) -> Source | None:
    return data_cards()[card.source_of].source if card.source_of else card.source


def locate(card: DataCard, flag: str | None = None) -> list[Path]:
    """The card's files, downloaded if need be and allowed."""
    holder = data_cards()[card.source_of] if card.source_of else card
    if holder.source:
        return [fetch(holder.source)]
    if holder.bundled:
        return [bundled(holder.bundled)]
    if (folder := mirror()) and (
        found := [folder / name for name in holder.files if (folder / name).exists()]
    ):
        return found
    if holder.hub:
        from bench.data.corpora.hub import arrow_files

        return arrow_files(holder.hub, holder.config, holder.split)
    if holder.access:
        flag = flag or ("--data" if card.kind == "dataset" else f"--{card.kind}")
        raise UserError(
            f"{card.name} is never downloaded. {holder.access} Then give its path with {flag} PATH."
        )
    return []


def resolve(given: str | Path, kind: Kind) -> Input:
    cards = cards_of(kind)
    if isinstance(given, str) and given in cards:
        return Input(cards[given])
    name = str(given)
    options: dict[str, str] = {}
    if kind == "corpus":
        name, options = with_options(given, _COLUMN_OPTIONS + _HUB_OPTIONS * name.startswith(_HUB))
    if kind == "corpus" and name.startswith(_HUB):
        hub = {option: options.pop(option, None) for option in _HUB_OPTIONS}
        shown = Path(name).name if Path(name.removeprefix(_HUB)).exists() else name
        fields = {"name": shown, "hub": name.removeprefix(_HUB), "options": options, **hub}
        return Input(DataCard.model_validate({"kind": kind, "reader": _READERS[kind], **fields}))
    if not name or not (path := Path(name).expanduser()).exists():
        raise UserError(f'There is no {kind} or file named "{name}". {suggest(name, cards)}')
    # A file under a publisher's name is read as that card's would be, but is not reported as the card.
    card = next((card for card in cards.values() if path.name in card.files), None) or _card_for(path, kind)
    shown = path.resolve().name if path.is_dir() else path.name
    return Input(card.model_copy(update={"name": shown, "options": card.options | options}), path)


def with_options(given: str | Path, allowed: tuple[str, ...]) -> tuple[str, dict[str, str]]:
    """`notes.csv::text=report,patient=mrn`."""
    name, _, written = str(given).partition("::")
    options = {
        key.strip(): value.strip() for key, _, value in (o.partition("=") for o in written.split(",") if o)
    }
    for key, value in options.items():
        if key not in allowed or not value:
            raise UserError(
                f'After "::" come options such as text=COLUMN, not "{key}". {suggest(key, allowed)}'
            )
    return name, options


def _card_for(path: Path, kind: Kind) -> DataCard:
    if kind != "ontology":
        return DataCard(name="", kind=kind, reader=_READERS[kind])
    from bench.data.ontologies import umls

    if umls.is_release(path):
        return data_cards()["umls"]
    reader = "obo" if ".obo" in path.name.lower() else "mesh"
    return DataCard(name="", kind=kind, reader=f"bench.data.ontologies.{reader}:read")
