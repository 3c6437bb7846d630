"""`bench sweep`: models by datasets by seeds. What is saved is skipped, and a failure stops one cell."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor

from bench.data.inputs import resolve
from bench.errors import UserError, suggest
from bench.parallel import exit_with_parent
from bench.plugins import load_plugins
from bench.progress import note
from bench.records import Track
from bench.registry import adapter_of, data_cards, find_card, model_cards
from bench.sweeps.cells import Cell, Outcome
from bench.sweeps.presets import PRESETS, Grid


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
    grids = _grids(list(models), list(map(str, datasets)), preset, track)
    settings_of = _settings_by_model({model for grid in grids for model in grid.models}, settings or {})
    names = {dataset for grid in grids for dataset in grid.datasets}
    for dataset in names:
        resolve(dataset, "dataset")
    for dataset in (data or {}).keys() - names:
        raise UserError(f'--data names "{dataset}", which is not in the sweep. {suggest(dataset, names)}')
    cells = []
    for grid in grids:
        for dataset, model, seed in product(grid.datasets, grid.models, dict.fromkeys(seeds)):
            card = model_cards()[model]
            paper = {"preset": grid.preset} if grid.preset in card.presets else {}
            given = {
                name: _absolute(value)
                for name, value in (sources | {"data": (data or {}).get(dataset)}).items()
            }
            paths = (
                Path(results).expanduser().resolve(),
                tuple(Path(p).expanduser().resolve() for p in plugins),
            )
            cells.append(
                Cell(
                    model,
                    _absolute(dataset),
                    grid.track or card.track,
                    seed,
                    paper | settings_of[model],
                    given,
                    *paths,
                )
            )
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


def _grids(models: list[str], datasets: list[str], preset: str | None, track: Track | None) -> list[Grid]:
    """Models or datasets that are given with a preset narrow it."""
    if preset is None:
        grids = [Grid(list(dict.fromkeys(models)), list(dict.fromkeys(datasets)), track)]
    elif preset in PRESETS:
        grids = [
            grid._replace(
                models=[model for model in grid.models if model in models or not models],
                datasets=[dataset for dataset in grid.datasets if dataset in datasets or not datasets],
                track=track or grid.track,
            )
            for grid in PRESETS[preset]
        ]
    else:
        raise UserError(f'There is no sweep named "{preset}". {suggest(preset, PRESETS)}')
    if not (grids := [grid for grid in grids if grid.models and grid.datasets]):
        raise UserError(
            f"The sweep is empty. Give --model and --dataset, or a --preset: {', '.join(PRESETS)}."
        )
    return grids


def _settings_by_model(models: set[str], settings: Mapping[str, object]) -> dict[str, dict[str, object]]:
    """Each model gets the settings that it has."""
    cards = [find_card(model, model_cards(), "model") for model in sorted(models)]
    fields = {
        c.name: {*adapter_of(c).settings_class.model_fields, *["preset"] * bool(c.presets)}
        if settings
        else set()
        for c in cards
    }
    for name in settings.keys() - (known := set[str]().union(*fields.values())):
        raise UserError(f'No model of the sweep has a setting "{name}". {suggest(name, known)}')
    return {
        model: {name: value for name, value in settings.items() if name in fields[model]} for model in fields
    }


def _absolute(value: Any) -> Any:
    """A path that a worker in another folder can open. A card's name stays one, whatever lies here."""
    if isinstance(value, list | tuple):
        return list(map(_absolute, value))
    if (
        value is None
        or value in data_cards()
        or not (path := Path(str(value).partition("::")[0]).expanduser()).exists()
    ):
        return value
    return str(path.absolute()) + "".join(str(value).partition("::")[1:])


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
