"""The commands. Each imports what it needs when it runs, so that `--help` and `list` start at once."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from bench.cli import board_commands, data_commands, note_commands, options
from bench.errors import UserError

# Rich tracebacks print local variables, which would be note text.
app = typer.Typer(
    help="Benchmarks for medical abbreviation disambiguation.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command()
def run(
    model: Annotated[list[str], typer.Option(help="A name from `bench list models`. Repeat to compare.")],
    dataset: options.Dataset,
    data: options.Data = None,
    inventory: options.Inventory = None,
    corpus: options.Corpus = None,
    ontology: options.Ontology = None,
    track: options.TrackChoice = None,
    seed: options.Seed = 0,
    assignments: options.Assignments = None,
    results: options.Results = Path("results"),
    force: options.Force = False,
    as_json: options.Json = False,
    plugin: options.Plugins = None,
) -> None:
    """Fit a model, score it on a dataset, and save its predictions."""
    from bench.harness import runner
    from bench.registry import find_card, model_cards
    from bench.report.terminal.results import print_results

    settings = options.parse(assignments)
    cards = [find_card(name, model_cards(), "model") for name in model]
    finished = [
        runner.run(
            card.name,
            dataset,
            data=data,
            inventory=inventory,
            corpus=corpus,
            ontology=ontology,
            track=track,
            seed=seed,
            settings=settings,
            results=results,
            force=force,
        )
        for card in cards
    ]
    print_results(finished, as_json)


@app.command()
def tune(
    model: Annotated[str, typer.Option(help="A name from `bench list models`.")],
    dataset: options.Dataset,
    trials: Annotated[int, typer.Option(help="How many settings each fold tries.")] = 20,
    data: options.Data = None,
    inventory: options.Inventory = None,
    corpus: options.Corpus = None,
    ontology: options.Ontology = None,
    seed: options.Seed = 0,
    assignments: options.Assignments = None,
    results: options.Results = Path("results"),
    force: options.Force = False,
    as_json: options.Json = False,
    plugin: options.Plugins = None,
) -> None:
    """Run on the supervised track, searching the card's space within each fold's training documents."""
    from bench.harness import runner
    from bench.report.terminal.results import print_results

    sources = {"data": data, "inventory": inventory, "corpus": corpus, "ontology": ontology}
    settings = options.parse(assignments)
    result = runner.tune(
        model, dataset, trials=trials, seed=seed, settings=settings, results=results, force=force, **sources
    )
    print_results([result], as_json)


@app.command()
def check(
    model: Annotated[str, typer.Argument(help="A name from `bench list models`.")],
    assignments: options.Assignments = None,
    plugin: options.Plugins = None,
) -> None:
    """Try what every model must do, on the bundled sample. Exits 1 if a check fails."""
    from bench.harness import conformance

    outcomes = conformance.check(model, options.parse(assignments))
    for name, problem in outcomes.items():
        print(f"FAILED  {name}: {problem}" if problem else f"ok      {name}")
    raise typer.Exit(any(outcomes.values()))


@app.command("list")
def list_cards(what: Literal["models", "datasets"], plugin: options.Plugins = None) -> None:
    """List the models, or the datasets, corpora, inventories and ontologies."""
    from bench.registry import data_cards, model_cards
    from bench.report.terminal.tables import print_table

    if what == "models":
        rows = [[card.name, card.track, card.description] for card in model_cards().values()]
        print_table(["name", "track", "description"], rows)
    else:
        cards = sorted(data_cards().values(), key=lambda card: (card.kind != "dataset", card.kind))
        print_table(
            ["name", "kind", "description"], [[card.name, card.kind, card.description] for card in cards]
        )


for command in (
    *(note_commands.train, note_commands.expand, note_commands.downstream),
    *(board_commands.sweep, board_commands.leaderboard, board_commands.compare, board_commands.errors),
    *(board_commands.export, board_commands.score),
    *(data_commands.fetch, data_commands.describe, data_commands.mine, data_commands.inventory),
):
    app.command()(command)


def main() -> None:
    try:
        app(prog_name="bench")
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
