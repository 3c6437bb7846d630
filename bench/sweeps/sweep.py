"""`bench sweep`: models by datasets by seeds. What is saved is skipped, and a failure stops one cell."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor

from bench.cards import ModelCard
from bench.data.inputs import resolve
from bench.errors import UserError, suggest
from bench.parallel import exit_with_parent
from bench.plugins import load_plugins
from bench.progress import note
from bench.records import Track
from bench.registry import adapter_of, data_cards, find_card, model_cards
from bench.sweeps.cells import Cell, Outcome
from bench.sweeps.grids import grids_of


def sweep(
    models: Sequence[str] = (),
    datasets: Sequence[str | Path] = (),
    *,
    preset: str | None = None,
    seeds: Sequence[int] = (0,),
    track: Track | None = None,
    settings: Mapping[str, object] | None = None,
    data: Mapping[str, str | Path] | None = None,
    results: str | Path = "results",
    plugins: Sequence[str | Path] = (),
    jobs: int = 1,
    scheduler: str | None = None,
    **sources: Any,
) -> list[Outcome]:
    """The arguments are the options of `bench sweep`. `sources` are `inventory`, `corpus` and `ontology`."""
    load_plugins(plugins)
    grids, data = grids_of(list(models), list(map(str, datasets)), preset, track), data or {}
    names = {dataset for grid in grids for dataset in grid.datasets}
    for dataset in names:
        resolve(dataset, "dataset")
    for dataset in data.keys() - names:
        raise UserError(f'--data names "{dataset}", which is not in the sweep. {suggest(dataset, names)}')
    cards = {model: find_card(model, model_cards(), "model") for grid in grids for model in grid.models}
    settings_of = _shared_out(settings, cards) if settings else {model: {} for model in cards}
    cells = [
        Cell(
            model=model,
            dataset=_absolute(dataset),
            track=grid.track or cards[model].track,
            seed=seed,
            settings={"preset": grid.preset, **settings_of[model]},
            sources={
                name: _absolute(value) for name, value in {**sources, "data": data.get(dataset)}.items()
            },
            results=Path(results).expanduser().absolute(),
            plugins=tuple(Path(path).expanduser().absolute() for path in plugins),
        )
        for grid in grids
        for dataset, model, seed in product(grid.datasets, grid.models, dict.fromkeys(seeds))
    ]
    if scheduler:
        from bench.sweeps.cluster import on_cluster

        finished = on_cluster(cells, scheduler)
    else:
        finished = _locally(cells, jobs)
    outcomes = []
    for outcome in finished:
        outcomes.append(outcome)
        note(f"{len(outcomes)} of {len(cells)} {outcome}")
    return outcomes


def _shared_out(
    settings: Mapping[str, object], cards: Mapping[str, ModelCard]
) -> dict[str, dict[str, object]]:
    """Each model gets the settings that it has."""
    fields = {model: set(adapter_of(card).settings_class.model_fields) for model, card in cards.items()}
    for model, card in cards.items():
        fields[model] |= {"preset"} if card.presets else set()
    for name in settings.keys() - (known := set[str]().union(*fields.values())):
        raise UserError(f'No model of the sweep has a setting "{name}". {suggest(name, known)}')
    return {model: {name: settings[name] for name in settings.keys() & fields[model]} for model in cards}


def _absolute(value: Any) -> Any:
    """A path that a worker in another folder can open. A card's name stays one, whatever lies here."""
    if isinstance(value, list | tuple):
        return list(map(_absolute, value))
    name, *options = str(value).partition("::")
    is_path = value and value not in data_cards() and Path(name).expanduser().exists()
    return "".join([str(Path(name).expanduser().absolute()), *options]) if is_path else value


def _locally(cells: list[Cell], jobs: int) -> Iterator[Outcome]:
    if not jobs:
        yield from map(Cell.run, cells)
        return
    threads = ThreadPoolExecutor(jobs)
    try:
        yield from threads.map(_in_own_process, cells)
    finally:
        threads.shutdown(cancel_futures=True)


def _in_own_process(cell: Cell) -> Outcome:
    """So that a cell that runs out of memory or crashes takes no other with it."""
    try:
        with ProcessPoolExecutor(1, initializer=exit_with_parent) as process:
            return process.submit(cell.run).result()  # type: ignore[no-any-return]
    except BrokenProcessPool:
        return cell.ended("failed", "Its process died, perhaps for lack of memory.")
