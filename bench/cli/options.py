"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from bench.errors import UserError
from bench.plugins import load_plugins
from bench.records import Track


def _load(paths: list[Path] | None) -> list[Path] | None:
    load_plugins(paths or [])
    return paths


def parse(assignments: list[str] | None) -> dict[str, str]:
    settings = {}
    for assignment in assignments or []:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f'--set takes key=value, such as --set trials=5, not "{assignment}".')
        settings[key.strip().replace("-", "_")] = value.strip()
    return settings


Dataset = Annotated[str, typer.Option(help="A name from `bench list datasets`, or a labelled file.")]
Data = Annotated[str | None, typer.Option(help="A local copy of the named dataset's files.")]
Inventory = Annotated[str | None, typer.Option(help="The candidate senses: a name, a table or LRABR.")]
Corpus = Annotated[
    list[str] | None, typer.Option(help="A name, table, folder, archive or hf:OWNER/NAME. Repeatable.")
]
Ontology = Annotated[
    list[str] | None, typer.Option(help="A name, OBO file, MeSH file or UMLS release. Repeatable.")
]
Replace = Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")]
Seed = Annotated[int, typer.Option(help="Seeds the splits, draws and weights.")]
Assignments = Annotated[list[str] | None, typer.Option("--set", help="A setting, as key=value. Repeatable.")]
Results = Annotated[Path, typer.Option(help="The folder of saved results.")]
Force = Annotated[bool, typer.Option("--force", help="Fit again even if the result is saved.")]
Json = Annotated[bool, typer.Option("--json", help="Print one line of JSON.")]
TrackChoice = Annotated[Track | None, typer.Option(help="A model's card names its default.")]
Plugins = Annotated[list[Path] | None, typer.Option(callback=_load, help="A .py file or a card. Repeatable.")]
