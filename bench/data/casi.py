"""The Clinical Abbreviation Sense Inventory (Moon, Pakhomov and Melton), with Skreta et al.'s filter."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench.cards import bundled
from bench.data.files import read_text
from bench.data.inventory import make_inventory, own_senses, read_inventory, sense_key
from bench.errors import UserError, file_error
from bench.records import Dataset, Document, Mention

WHOLE_FILE_ROWS = 37_500
WHOLE_FILE_ABBREVIATIONS = 75

_NOT_A_SENSE = re.compile(r"GENERAL ENGLISH$|UNSURED SENSE$|NAME$|MISTAKE\b", re.IGNORECASE)
_LAYOUT = "abbreviation|sense|surface|start|end|section|text"


def read(path: Path) -> Dataset:
    rows = read_rows(path)
    reasons = [_reason_to_drop(row.mentions[0]) for row in rows]
    counts = Counter({"rows read": len(rows)}) + Counter(filter(None, reasons))
    labelled = [row for row, reason in zip(rows, reasons, strict=True) if not reason]

    # The candidates are the whole file's, so that a part of it poses the same choice.
    listed = read_inventory(bundled("casi/inventory.tsv"))
    names = {(short, sense_key(sense.name)) for short, senses in listed.items() for sense in senses}
    inventory = make_inventory(
        (short, sense)
        for source in (listed, own_senses(labelled))
        for short, senses in source.items()
        for sense in senses
        if source is listed or (short, sense_key(sense.name)) not in names
    )
    ambiguous = [row for row in labelled if len(inventory[row.mentions[0].abbreviation]) > 1]
    counts["rows of one-sense abbreviations"] = len(labelled) - len(ambiguous)

    abbreviations = {row.mentions[0].abbreviation for row in rows}
    partial = len(rows) != WHOLE_FILE_ROWS or len(abbreviations) != WHOLE_FILE_ABBREVIATIONS
    return Dataset(list(_distinct(ambiguous, counts)), inventory, partial, dict(counts))


def read_rows(path: Path) -> list[Document]:
    """Every row, as a document with one mention, which is empty if the text lacks the abbreviation."""
    rows = []
    for line, content in enumerate(re.split(r"\r\n?|\n", read_text(path)), 1):
        if content.strip():
            try:
                rows.append(_row(str(line), content))
            except ValueError as error:
                raise file_error(path, line, str(error)) from None
    if not rows:
        raise UserError(f"{path} is empty. CASI's rows read {_LAYOUT}.")
    return rows


def _row(id_: str, content: str) -> Document:
    cells = content.split("|", 6)
    if len(cells) < 7 or not cells[3].strip().isdecimal() or not all(cell.strip() for cell in cells[:3]):
        raise ValueError(f"not a CASI row. Rows read {_LAYOUT}, with no header.")
    abbreviation, sense, surface, stated_start = (cell.strip() for cell in cells[:4])
    text = cells[6]
    for written in (surface, abbreviation):
        if places := [match.start() for match in re.finditer(re.escape(written), text, re.IGNORECASE)]:
            # The stated offset only chooses among repeats, since it shifts when a copy is re-encoded.
            start = min(places, key=lambda place: abs(place - int(stated_start)))
            inside = re.search(re.escape(abbreviation), written, re.IGNORECASE)
            left, right = inside.span() if inside else (0, len(written))
            return Document(id_, text, (Mention(start + left, start + right, abbreviation, sense),))
    return Document(id_, text, (Mention(0, 0, abbreviation, sense),))


def _reason_to_drop(mention: Mention) -> str | None:
    sense = mention.sense or ""
    if _NOT_A_SENSE.match(sense):
        return "rows that are not senses"
    if ":" in sense:
        return "rows that misspell another abbreviation"
    if sense_key(sense) == sense_key(mention.abbreviation):
        return "rows whose sense is the abbreviation"
    if mention.start == mention.end:
        return "rows whose text lacks the abbreviation"
    return None


def _distinct(rows: list[Document], counts: Counter[str]) -> Iterator[Document]:
    copies: dict[tuple[str, int, str], list[Document]] = {}
    for row in rows:
        copies.setdefault((row.text, row.mentions[0].start, row.mentions[0].abbreviation), []).append(row)
    for same in copies.values():
        if len({sense_key(row.mentions[0].sense or "") for row in same}) > 1:
            counts["repeated rows with conflicting senses"] += len(same)
        else:
            counts["repeated rows"] += len(same) - 1
            yield same[0]
