"""Which columns a reader wants, under the headings that people give them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench.errors import UserError

Row = dict[str, str]

TITLE_ROWS = 20
# In order of preference. The last of each kind are those of MIMIC, ADAM and the Meta-Inventory.
HEADINGS = {
    "text": ("text", "note_text", "sentence"),
    "patient": ("patient", "patient_id", "mrn", "subject_id"),
    "label": ("label", "labels"),
    "abbreviation": ("abbreviation", "abbr", "abbrev", "acronym", "short_form", "preferred_ab", "sf"),
    "sense": ("sense", "expansion", "long_form", "meaning", "label", "lf"),
}


class MissingColumns(UserError):
    """The file is not the kind of table that was asked for."""


def heading(cell: object) -> str:
    return re.sub(r"[\s_-]+", "_", str(cell).strip().lower())


@dataclass(frozen=True)
class Columns:
    required: Sequence[str]
    optional: Sequence[str] = ()
    renamed: Mapping[str, str] = field(default_factory=dict)
    """Headings that the user has named."""

    def find(self, header: Iterable[object]) -> dict[str, int] | None:
        """The position of each column, if this is the header. Raises `ValueError` if it repeats one."""
        headings = list(map(heading, header))
        positions = {}
        for name in (*self.required, *self.optional):
            if found := [choice for choice in self._choices(name) if choice in headings]:
                positions[name] = headings.index(found[0])
        if not positions.keys() >= {*self.required, *self.renamed}:
            return None
        for position in positions.values():
            if headings.count(headings[position]) > 1:
                raise ValueError(f'two columns are named "{headings[position]}". Keep one.')
        return positions

    def row(self, cells: Sequence[object], positions: Mapping[str, int]) -> Row:
        """Only a note's text keeps its outer spaces, since offsets count them."""
        row = dict.fromkeys(self.optional, "")
        for name, position in positions.items():
            text = _as_text(name, cells[position]) if position < len(cells) else ""
            row[name] = text if name == "text" else text.strip()
        return row

    def repeats_header(self, row: Row) -> bool:
        """As happens where files were joined."""
        return all(
            len(row[name]) < 50 and heading(row[name]) in self._choices(name) for name in self.required
        )

    def missing(self, path: Path, remedy: str) -> MissingColumns:
        names = [self.renamed.get(name, name) for name in dict.fromkeys([*self.required, *self.renamed])]
        wanted = f"column{'s' * (len(names) > 1)} {' and '.join(names)}"
        return MissingColumns(f"{path}: no header row with the {wanted}. {remedy}")

    def _choices(self, name: str) -> Sequence[str]:
        return [heading(self.renamed[name])] if name in self.renamed else HEADINGS.get(name, [name])


def _as_text(name: str, cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:  # Null, or NaN.
        return ""
    if isinstance(cell, int | float):
        return str(cell).removesuffix(".0")
    if isinstance(cell, list):
        return "|".join(_as_text(name, item) for item in cell)
    raise ValueError(f"the {name} is a {type(cell).__name__} value. Store the column as text, and retype it.")
