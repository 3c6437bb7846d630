"""The commands that get, describe and build data."""

from pathlib import Path
from typing import Annotated

import typer

from bench.cli import options


def fetch(name: Annotated[str, typer.Argument(help="A name from `bench list datasets`.")]) -> None:
    """Download and check a dataset, corpus, inventory or ontology, and print where it is."""
    from bench.data.inputs import locate
    from bench.registry import data_cards, find_card

    card = find_card(name, data_cards(), "dataset, corpus, inventory or ontology")
    print(*locate(card) or locate(data_cards()[card.corpus]), sep="\n")


def describe(
    dataset: Annotated[str, typer.Argument(help="A name from `bench list datasets`, or a labelled file.")],
    data: options.Data = None,
    inventory: options.Inventory = None,
    corpus: options.Corpus = None,
    search_corpus: Annotated[
        bool, typer.Option(help="Find the senses that the corpus never spells out.")
    ] = True,
    plots: Annotated[Path | None, typer.Option(help="A folder to draw figures in.")] = None,
    as_json: options.Json = False,
    plugin: options.Plugins = None,
) -> None:
    """Count a dataset's rows after each filter, its senses, its repeats and what has no training text."""
    from bench.report import description
    from bench.report.terminal.descriptions import print_description

    described = description.describe(
        dataset, data=data, inventory=inventory, corpus=corpus, search_corpus=search_corpus, plots=plots
    )
    if as_json:
        print(described.model_dump_json())
    else:
        print_description(described)


def mine(
    out: Annotated[Path, typer.Option(help="A folder for inventory.tsv and test.jsonl.")],
    corpus: options.Corpus = None,
    inventory: Annotated[str | None, typer.Option(help="Make only a test set, for these senses.")] = None,
    ontology: options.Ontology = None,
    synonyms: Annotated[bool, typer.Option(help="Join the long forms of one ontology concept.")] = True,
    min_documents: Annotated[int, typer.Option(min=1, help="How many must define a sense.")] = 3,
    force: options.Replace = False,
) -> None:
    """Build an inventory and a test set from a corpus's own "long form (ABBR)" definitions."""
    from bench.data.mining import miner
    from bench.report.terminal.tables import print_table

    counts = miner.mine(
        corpus or "multiclinsum",
        out,
        inventory=inventory,
        ontology=(ontology or "mesh") if synonyms else (),
        min_documents=min_documents,
        force=force,
    )
    print_table(["", "count"], [[what, f"{count:,}"] for what, count in counts.items()], numeric=True)
    print(f"Saved in {out}")


def inventory(
    sources: Annotated[list[str], typer.Argument(help="Names or files of inventories.")],
    out: Annotated[Path, typer.Option(help="A .tsv or .csv file.")],
    corpus: Annotated[
        list[str] | None, typer.Option(help="What `default` is mined from. Repeatable.")
    ] = None,
    ontology: options.Ontology = None,
    ambiguous: Annotated[bool, typer.Option("--ambiguous", help="Drop one-sense abbreviations.")] = False,
    force: options.Replace = False,
) -> None:
    """Join inventories in one table. With --ontology, keep only the senses that it knows."""
    from bench.data.inventories.selection import build_inventory
    from bench.report.terminal.tables import print_table

    steps = build_inventory(
        sources,
        out,
        corpus=corpus or "multiclinsum",
        ontology=ontology or (),
        only_ambiguous=ambiguous,
        force=force,
    )
    rows = [[step, *(f"{count:,}" for count in counts)] for step, counts in steps.items()]
    print_table(["step", "abbreviations", "senses"], rows, numeric=True)
    print(f"Saved {out}")
