"""What all figures share. Names are drawn as text, never as mathematics."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from bench.errors import UserError

_LABEL_CHARACTERS = 45


def style() -> AbstractContextManager[None]:
    return rc_context({"axes.spines.top": False, "axes.spines.right": False, "font.size": 9})


def shortened(name: str) -> str:
    """A name as a label."""
    return (name if len(name) <= _LABEL_CHARACTERS else f"{name[: _LABEL_CHARACTERS - 1]}…").replace(
        "$", r"\$"
    )


def save_figures(figures: Mapping[str, Figure], folder: Path) -> list[Path]:
    paths = [folder / f"{name}.png" for name in figures]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, figure in zip(paths, figures.values(), strict=True):
            figure.savefig(path, dpi=120)
    except OSError as error:
        raise UserError(f"Figures cannot be saved in {folder}: {error.strerror}.") from error
    return paths
