"""The Clinical Abbreviation Sense Inventory (Moon, Pakhomov and Melton), with Skreta et al.'s filter."""

import re
from itertools import chain
from pathlib import Path

from bench.cards import bundled
from bench.data.files import existing_file, read_text
from bench.data.inventories.files import read_inventory
from bench.data.inventories.senses import joined, own_senses, sense_key, with_inventory_names
from bench.data.labelled.filters import Funnel
from bench.errors import UserError, blaming
from bench.records import Dataset, Document, Inventory, Mention

WHOLE_FILE_ROWS = 37_500
WHOLE_FILE_ABBREVIATIONS = 75

_NOT_A_SENSE = re.compile(r"GENERAL ENGLISH$|UNSURED SENSE$|NAME$|MISTAKE\b", re.IGNORECASE)
_LAYOUT = "abbreviation|sense|surface|start|end|section|text"


def read(path: Path) -> Dataset:
    funnel, partial = labelled_rows(path)
    funnel.keep_mentions(
        "no x:Y senses", "that misspell another abbreviation", lambda m: ":" not in (m.sense or "")
    )
    funnel.keep_mentions(
        "no sense equal to its abbreviation",
        "whose sense is the abbreviation",
        lambda m: sense_key(m.sense or "") != sense_key(m.abbreviation),
    )
    # The candidates are the whole file's, so that a part of it poses the same choice.
    inventory = joined([listed_senses(), senses_of(funnel.rows)])
    funnel.keep_mentions(
        "ambiguous", "of one-sense abbreviations", lambda m: len(inventory[m.abbreviation]) > 1
    )
    copies: dict[tuple[str, int, str], list[Document]] = {}
    for row in funnel.rows:
        copies.setdefault((row.text, row.mentions[0].start, row.mentions[0].abbreviation), []).append(row)
    agreeing = [same for same in copies.values() if len({row.mentions[0].sense for row in same}) == 1]
    funnel.keep("no conflicting repeats", "repeated with conflicting senses", chain.from_iterable(agreeing))
    funnel.keep("no repeats", "that repeat another", (same[0] for same in agreeing))
    return funnel.dataset(inventory, partial)


def labelled_rows(path: Path) -> tuple[Funnel, bool]:
    """The rows that have a sense and a mention, and whether the file is only a part of CASI."""
    rows = read_rows(path)
    funnel = Funnel("read", with_inventory_names(rows, listed_senses()), {"rows read": len(rows)})
    funnel.keep_mentions(
        "senses only", "that are not senses", lambda m: not _NOT_A_SENSE.match(m.sense or "")
    )
    funnel.keep_mentions("abbreviation found", "whose text lacks the abbreviation", lambda m: m.start < m.end)
    whole = len(rows) == WHOLE_FILE_ROWS and funnel.steps["read"].abbreviations == WHOLE_FILE_ABBREVIATIONS
    return funnel, not whole


def listed_senses() -> Inventory:
    return read_inventory(bundled("casi/inventory.tsv"))


def senses_of(documents: list[Document]) -> Inventory:
    """The documents' own senses, with our search spellings for those that CASI has."""
    listed = {(short, sense_key(s.name)): s for short, senses in listed_senses().items() for s in senses}
    return {
        short: tuple(listed.get((short, sense_key(sense.name)), sense) for sense in senses)
        for short, senses in own_senses(documents).items()
    }


def read_rows(path: Path) -> list[Document]:
    """Every row, as a document with one mention, which is empty if the text lacks the abbreviation."""
    rows = []
    for line, content in enumerate(re.split(r"\r\n?|\n", read_text(existing_file(path))), 1):
        if content.strip():
            with blaming(path, line):
                rows.append(_row(str(line), content))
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
