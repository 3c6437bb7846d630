"""The commands that fill, write and question leaderboards."""

from pathlib import Path
from typing import Annotated

import typer

from bench.cli import options
from bench.errors import UserError
from bench.records import Track

_Run = Annotated[str, typer.Argument(help="A model's name, or a result's folder.")]


def sweep(
    model: Annotated[
        list[str] | None, typer.Option(help="Repeatable. With --preset, it narrows that.")
    ] = None,
    dataset: Annotated[
        list[str] | None, typer.Option(help="Repeatable. With --preset, it narrows that.")
    ] = None,
    preset: Annotated[str | None, typer.Option(help="A paper's table or an open board.")] = None,
    seed: Annotated[list[int] | None, typer.Option(help="Repeatable. The default is 0.")] = None,
    track: options.TrackChoice = None,
    data: Annotated[
        list[str] | None, typer.Option(help="DATASET=PATH, or PATH if there is one dataset.")
    ] = None,
    inventory: options.Inventory = None,
    corpus: options.Corpus = None,
    ontology: options.Ontology = None,
    assignments: options.Assignments = None,
    results: options.Results = Path("results"),
    jobs: Annotated[int, typer.Option(min=1, help="Cells to run at once. Each uses every core.")] = 1,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    plugin: options.Plugins = None,
) -> None:
    """Run models on datasets with seeds, skipping what is saved. Exits 1 if a cell did not finish."""
    from bench.sweeps import sweep as sweeps

    outcomes = sweeps.sweep(
        model or [],
        dataset or [],
        preset=preset,
        seeds=seed or [0],
        track=track,
        settings=options.parse(assignments),
        data=dict(_data_of(given, dataset or []) for given in data or []),
        results=results,
        plugins=plugin or [],
        jobs=jobs,
        scheduler=scheduler,
        inventory=inventory,
        corpus=corpus,
        ontology=ontology,
    )
    for outcome in outcomes:
        print(f"{outcome}. {outcome.detail}")
    raise typer.Exit(any(outcome.status in ("failed", "unavailable") for outcome in outcomes))


def _data_of(given: str, datasets: list[str]) -> tuple[str, str]:
    name, equals, path = given.partition("=")
    if len(datasets) == 1 and name != datasets[0]:
        return datasets[0], given
    if not equals:
        raise UserError(f'With several datasets, --data takes DATASET=PATH, not "{given}".')
    return name, path


def leaderboard(
    results: options.Results = Path("results"),
    out: Annotated[Path, typer.Option(help="The folder for the pages.")] = Path("leaderboards"),
    figures: Annotated[bool, typer.Option(help="Draw the figures.")] = True,
    plugin: options.Plugins = None,
) -> None:
    """Write Markdown, JSON, CSV and figures from the saved predictions."""
    from bench.report.boards import publish

    pages = publish.leaderboard(results, out, figures=figures)
    print(f"Wrote {sum(len(page.boards) for page in pages)} boards. Start at {out / 'README.md'}")


def compare(
    first: _Run,
    second: _Run,
    dataset: options.Dataset,
    track: options.TrackChoice = None,
    results: options.Results = Path("results"),
    as_json: options.Json = False,
) -> None:
    """Show the difference between two saved runs, its interval and p-values, and what lies behind it."""
    from bench.report import comparison
    from bench.report.terminal.comparisons import print_comparison

    compared = comparison.compare(first, second, dataset, track=track, results=results)
    if as_json:
        print(compared.model_dump_json())
    else:
        print_comparison(compared)


def errors(
    model: _Run,
    dataset: options.Dataset,
    data: options.Data = None,
    inventory: options.Inventory = None,
    corpus: options.Corpus = None,
    track: options.TrackChoice = None,
    abbreviation: Annotated[str | None, typer.Option(help="Show only this one's.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many to show.")] = 20,
    results: options.Results = Path("results"),
    plugin: options.Plugins = None,
) -> None:
    """Show a saved run's mistakes in context, the most confident first. This prints note text."""
    from bench.harness.materials import Materials
    from bench.report import mistakes
    from bench.report.terminal.comparisons import print_mistakes

    found = mistakes.mistakes(
        model, Materials.of(dataset, data, inventory, corpus), track=track, results=results
    )
    print_mistakes([m for m in found if abbreviation in (None, m.prediction.abbreviation)], limit)


def export(
    dataset: options.Dataset,
    out: Annotated[Path, typer.Option(help="A folder for mentions.jsonl and inventory.tsv.")],
    data: options.Data = None,
    inventory: options.Inventory = None,
    corpus: options.Corpus = None,
    force: options.Replace = False,
    plugin: options.Plugins = None,
) -> None:
    """Write a dataset's notes, mentions, folds and candidates, for a system that runs elsewhere."""
    from bench.harness import external

    print(
        "Saved in", external.export(dataset, out, force=force, data=data, inventory=inventory, corpus=corpus)
    )


def score(
    predictions: Annotated[Path, typer.Argument(help="A table with id, start and sense.")],
    name: Annotated[str, typer.Option(help="The system's name on the board.")],
    dataset: options.Dataset,
    track: Annotated[Track, typer.Option(help="supervised, if it was trained on the other folds.")],
    data: options.Data = None,
    inventory: options.Inventory = None,
    corpus: options.Corpus = None,
    results: options.Results = Path("results"),
    as_json: options.Json = False,
    plugin: options.Plugins = None,
) -> None:
    """Score answers that were made elsewhere, and save them as a run with unverified training data."""
    from bench.harness import external
    from bench.report.terminal.results import print_results

    result = external.score(
        predictions,
        name,
        dataset,
        track=track,
        results=results,
        data=data,
        inventory=inventory,
        corpus=corpus,
    )
    print_results([result], as_json)
