"""The commands. Each imports what it needs when it runs, so that `--help` and `list` start at once."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from bench.cli import data_commands, options
from bench.errors import UserError
from bench.records import Track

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
    dataset: Annotated[str, typer.Option(help="A name from `bench list datasets`, or a labelled file.")],
    data: options.Data = None,
    inventory: options.Inventory = None,
    corpus: options.Corpus = None,
    ontology: options.Ontology = None,
    track: Annotated[Track | None, typer.Option(help="The model's card names the default.")] = None,
    seed: Annotated[int, typer.Option(help="Seeds the splits, draws and weights.")] = 0,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", help="A setting, as key=value. Repeatable.")
    ] = None,
    results: Annotated[Path, typer.Option(help="The folder to save results in.")] = Path("results"),
    force: Annotated[bool, typer.Option("--force", help="Fit again even if the result is saved.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as one line of JSON.")] = False,
) -> None:
    """Fit a model, score it on a dataset, and save its predictions."""
    from bench.harness import runner
    from bench.registry import find_card, model_cards
    from bench.report.terminal import print_results

    settings = dict(map(_parse_assignment, assignments or []))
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
    if as_json:
        print("\n".join(result.model_dump_json() for result in finished))
    else:
        print_results(finished)


@app.command("list")
def list_cards(what: Literal["models", "datasets"]) -> None:
    """List the models, or the datasets, corpora, inventories and ontologies."""
    from bench.registry import data_cards, model_cards
    from bench.report.terminal import print_table

    if what == "models":
        rows = [[card.name, card.track, card.description] for card in model_cards().values()]
        print_table(["name", "track", "description"], rows)
    else:
        cards = sorted(data_cards().values(), key=lambda card: (card.kind != "dataset", card.kind))
        print_table(
            ["name", "kind", "description"], [[card.name, card.kind, card.description] for card in cards]
        )


for command in (data_commands.fetch, data_commands.describe, data_commands.mine, data_commands.inventory):
    app.command()(command)


def _parse_assignment(assignment: str) -> tuple[str, str]:
    key, equals, value = assignment.partition("=")
    if not equals:
        raise UserError(f'--set takes key=value, such as --set trials=5, not "{assignment}".')
    return key.strip().replace("-", "_"), value.strip()


def main() -> None:
    try:
        app(prog_name="bench")
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
