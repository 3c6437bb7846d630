"""Excel and OpenDocument workbooks. Every sheet that has the header is read."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from bench.data.files import format_of, opened
from bench.data.tables.columns import TITLE_ROWS, Columns, Row
from bench.errors import UserError, blaming
from bench.progress import note

FORMATS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def rows(path: Path, columns: Columns) -> Iterator[tuple[str, Row]]:
    sheets = _sheets(path)
    unread = []
    for name, grid in sheets.items():
        sheet = f'sheet "{name}", ' * (len(sheets) > 1)
        positions = None
        for number, cells in enumerate(grid, 1):
            with blaming(path, f"{sheet}row {number}"):
                if positions is None:
                    positions = columns.find(cells) if number <= TITLE_ROWS else None
                    continue
                row = columns.row(cells, positions)
            if any(str(cell).strip() for cell in cells) and not columns.repeats_header(row):
                yield f"{sheet}row {number}", row
        if positions is None:
            unread.append(name)
    if len(unread) == len(sheets):
        raise columns.missing(path, f"Name them in the first {TITLE_ROWS} rows of a sheet.")
    for name in unread:
        note(
            f'{path.name}: the {len(sheets[name]):,} rows of sheet "{name}" have no header and are not read.'
        )


def _sheets(path: Path) -> dict[str, Sequence[Sequence[object]]]:
    merges = format_of(path) != ".ods"  # The library cannot list that format's.
    try:
        with opened(path) as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheets = (workbook.get_sheet_by_name(n, load_merged_cells=merges) for n in workbook.sheet_names)
            return {sheet.name: _grid(sheet, merges) for sheet in sheets if sheet.height}
    except CalamineError as error:
        raise UserError(
            f"{path} cannot be read as a workbook ({error}). Save it again, with no password."
        ) from error


def _grid(sheet: CalamineSheet, merges: bool) -> Sequence[Sequence[object]]:
    """A cell that is merged down several rows, as a note's text or patient may be, belongs to each."""
    grid = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for cells in grid[top + 1 : bottom + 1]:
            cells[column : column + 1] = grid[top][column : column + 1]
    return grid
