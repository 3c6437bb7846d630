"""Inventories in files: a table of the user's, ADAM's or the Meta-Inventory's, or the SPECIALIST LRABR."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench.data.files import existing_file, format_of, read_lines, read_opening
from bench.data.inventories.senses import make_inventory, make_sense
from bench.data.tables import TABLE_FORMATS, Columns, Row, read_table
from bench.data.tables.writing import unguarded, write_table
from bench.errors import UserError, file_error
from bench.records import Inventory

_COLUMNS = Columns(("abbreviation", "sense"), ("spellings", "concept_id", "groupid"))
_LRABR_ROW = re.compile(r"E\d{7}\|")


def read_inventory(path: Path) -> Inventory:
    """Rows of one abbreviation and group are spellings of one sense, which takes the first row's name."""
    is_lrabr = format_of(existing_file(path)) not in TABLE_FORMATS and _LRABR_ROW.match(read_opening(path))
    names: dict[tuple[str, str], str] = {}
    entries = []
    for place, cells in _lrabr_rows(path) if is_lrabr else read_table(path, _COLUMNS):
        row = {column: unguarded(cell) for column, cell in cells.items()}
        if empty := [column for column in _COLUMNS.required if not row[column]]:
            raise file_error(path, place, f"the {empty[0]} is empty. Fill it in, or delete the row.")
        spellings = [spelling for spelling in row["spellings"].split("|") if spelling.strip()]
        sense = make_sense(row["abbreviation"], row["sense"], spellings, row["concept_id"])
        if row["groupid"]:
            sense = replace(sense, name=names.setdefault((row["abbreviation"], row["groupid"]), sense.name))
        entries.append((row["abbreviation"], sense))
    if not entries:
        raise UserError(f"{path} has a header but no senses. Add a row for each sense.")
    return make_inventory(entries)


def _lrabr_rows(path: Path) -> Iterator[tuple[str, Row]]:
    for line, content in enumerate(read_lines(path), 1):
        if content.strip("| \t\r\n"):
            fields = [field.strip() for field in content.split("|")]
            if len(fields) < 5:
                raise file_error(
                    path, line, "not an LRABR row. Rows read EUI|short form|type|EUI|long form|."
                )
            row = {"abbreviation": fields[1], "sense": fields[4], "groupid": fields[3]}
            yield f"line {line}", dict.fromkeys(_COLUMNS.optional, "") | row


def write_inventory(inventory: Inventory, path: Path) -> None:
    rows = (
        [short, s.name, "|".join(s.spellings), s.concept_id]
        for short, senses in inventory.items()
        for s in senses
    )
    write_table(path, [["abbreviation", "sense", "spellings", "concept_id"], *rows])
