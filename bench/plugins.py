"""Other people's models and datasets: Python files, cards, and installed packages' entry points."""

import sys
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib import metadata, util
from pathlib import Path
from zlib import crc32

from bench.errors import UserError

ENTRY_POINTS = "abbrbench.plugins"

_installed_are_loaded = False


def load_installed() -> None:
    """Import each entry point's module once. Its decorators register what it has."""
    global _installed_are_loaded
    if not _installed_are_loaded:
        _installed_are_loaded = True  # First, since a plug-in looks names up as it registers.
        for entry_point in metadata.entry_points(group=ENTRY_POINTS):
            _sparing_the_rest(entry_point.name, entry_point.load)


def load_plugins(paths: Iterable[str | Path]) -> None:
    """Load Python files and TOML cards."""
    for given in paths:
        if not (path := Path(given).expanduser().resolve()).is_file() or path.suffix not in (".py", ".toml"):
            raise UserError(f"{given} is not a .py or .toml file. Give --plugin one of those.")
        _sparing_the_rest(path.name, partial(_load, path))


@cache
def _load(path: Path) -> None:
    from bench.registry import register_card

    sys.path.append(str(path.parent))  # For the modules that it names.
    if path.suffix == ".toml":
        register_card(path)
        return
    spec = util.spec_from_file_location(f"bench_plugin_{crc32(bytes(path)):x}", path)
    assert spec and spec.loader
    sys.modules[spec.name] = module = util.module_from_spec(spec)
    spec.loader.exec_module(module)


def _sparing_the_rest(name: str, load: Callable[[], object]) -> None:
    try:
        load()
    except (Exception, SystemExit) as error:
        print(
            f'The plug-in "{name}" is broken and is left out. {type(error).__name__}: {error}',
            file=sys.stderr,
        )
