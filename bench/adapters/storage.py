"""A fitted model as a private folder of JSON and safetensors. Loading runs no code from the folder."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from safetensors import SafetensorError

from bench.adapters.base import Model
from bench.cache import build_folder
from bench.errors import UserError
from bench.registry import adapter_of, find_card, model_cards

FORMAT_VERSION = 1
_MANIFEST = "model.json"


class _Manifest(BaseModel):
    format_version: int
    model: str
    settings: dict[str, Any]
    files: list[str] | None = None
    """What was saved beside the manifest, so that nothing else is ever replaced."""


def check_replaceable(folder: str | Path) -> Path:
    """Only an empty folder or another saved model is replaced."""
    folder = Path(folder).expanduser().resolve()
    if folder.exists() and (folder.is_file() or _names_in(folder) - _saved_in(folder)):
        raise UserError(f"{folder} holds something other than a saved model. Give another folder.")
    if not os.access(nearest := next(filter(Path.exists, folder.parents)), os.W_OK) or nearest.is_file():
        raise UserError(f"{folder} cannot be written. Give another folder.")
    return folder


def _names_in(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir()} - {".DS_Store"}


def _saved_in(folder: Path) -> set[str]:
    try:
        files = _Manifest.model_validate_json((folder / _MANIFEST).read_bytes()).files
    except (OSError, ValueError):
        return set()
    return _names_in(folder) if files is None else {_MANIFEST, *files}


def save_model(
    name: str, model: Model, folder: str | Path, beside: Callable[[Path], object] | None = None
) -> None:
    """`name` is the card's. `beside` may write further files into the folder."""
    folder = check_replaceable(folder)
    manifest = _Manifest(format_version=FORMAT_VERSION, model=name, settings=model.settings.described())

    def write(new: Path) -> None:
        new.chmod(0o700)
        model.save(new)
        if beside:
            beside(new)
        manifest.files = sorted(_names_in(new))
        (new / _MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")

    build_folder(folder, write)


def load_model(folder: str | Path, device: str = "auto") -> Model:
    folder = Path(folder).expanduser()
    try:
        manifest = _Manifest.model_validate_json((folder / _MANIFEST).read_bytes())
        if manifest.format_version > FORMAT_VERSION:
            raise UserError(
                f"{folder} has format version {manifest.format_version}. Upgrade abbrbench to open it."
            )
        adapter = adapter_of(find_card(manifest.model, model_cards(), "model"))
        model = adapter.build(adapter.settings_class.parse(manifest.settings | {"device": device}))
        model.load(folder)
    except (OSError, ValueError, SafetensorError) as error:
        raise UserError(f"{folder} is not a whole saved model ({error}).") from error
    return model
