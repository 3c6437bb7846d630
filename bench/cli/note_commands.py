"""The commands that train a model for your notes, and use it."""

from pathlib import Path
from typing import Annotated

import typer

from bench.cli import options

Saved = Annotated[Path, typer.Option("--model", help="A folder that `bench train` wrote.")]
Threshold = Annotated[float | None, typer.Option(help="The least probability of a sense that is given.")]


def train(
    out: Annotated[Path, typer.Option(help="A folder for the model.")],
    model: Annotated[str, typer.Option(help="A name from `bench list models`.")] = "hybrid",
    inventory: Annotated[
        list[str] | None, typer.Option(help="A name or table, in place of `default`. Repeatable.")
    ] = None,
    corpus: options.Corpus = None,
    ontology: options.Ontology = None,
    dataset: Annotated[
        str | None, typer.Option(help="Labelled notes to learn from too: a name or file.")
    ] = None,
    data: options.Data = None,
    seed: options.Seed = 0,
    assignments: options.Assignments = None,
    plugin: options.Plugins = None,
) -> None:
    """Fit a model on a whole inventory, and save it for `bench expand`."""
    from bench.expansion import training

    training.train(
        model,
        out,
        inventory=inventory,
        corpus=corpus,
        ontology=ontology,
        dataset=dataset,
        data=data,
        seed=seed,
        settings=options.parse(assignments),
    )
    print(f"Saved in {out}")


def expand(
    model: Saved,
    files: Annotated[
        list[str] | None, typer.Argument(help="Text files, tables or folders. With none, standard input.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="A note, in place of files.")] = None,
    out: Annotated[Path | None, typer.Option(help="A .txt, .csv, .tsv or .jsonl file, or a folder.")] = None,
    threshold: Threshold = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="A line of JSON a note, with its mentions.")
    ] = False,
    force: options.Replace = False,
    plugin: options.Plugins = None,
) -> None:
    """Write out the abbreviations in notes. Those that the model is unsure of stay as they are."""
    from bench.expansion.expander import THRESHOLD, load
    from bench.expansion.notes import Notes
    from bench.expansion.output import expand_notes
    from bench.progress import note

    notes = Notes(files or [], text)
    expander = load(model, threshold=THRESHOLD if threshold is None else threshold)
    counts = expand_notes(expander, notes, out, as_json, force)
    note("; ".join(f"{what}: {count:,}" for what, count in counts.items()).capitalize() + ".")


def downstream(
    model: Saved,
    notes: Annotated[str, typer.Option(help="A table with text and label columns, or `mtsamples`.")],
    ontology: options.Ontology = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    plugin: options.Plugins = None,
) -> None:
    """Test whether expanding notes helps to predict their labels from their ontology concepts."""
    from bench.extrinsic.experiment import downstream

    outcome = downstream(model, notes, ontology=ontology or "mesh", seed=seed)
    print(outcome.model_dump_json() if as_json else outcome.summary())
