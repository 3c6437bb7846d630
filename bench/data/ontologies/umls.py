"""The UMLS Metathesaurus in Rich Release Format: names from MRCONSO, and parents from MRREL."""

import gzip
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePath

from bench.data.corpora.archives import is_archive, members
from bench.data.files import files_in, opened
from bench.data.ontologies.ontology import Concept
from bench.errors import UserError, file_error
from bench.progress import note

# The full release cuts a table into MRCONSO.RRF.aa.gz, MRCONSO.RRF.ab.gz and so on.
_TABLE = re.compile(r"(MRCONSO|MRREL)\.RRF(\.[a-z]{2})?(\.gz)?", re.IGNORECASE)
_WIDTHS = {"MRCONSO": 18, "MRREL": 16}
_BYTES_AT_ONCE = 1 << 22


def is_release(path: Path) -> bool:
    return path.is_dir() or is_archive(path) or bool(_TABLE.fullmatch(path.name))


def parts(path: Path) -> list[Path]:
    """The files to read, given a release's folder, its archive, or one of its tables."""
    if is_archive(path):
        return [path]
    near = files_in(path) if path.is_dir() else sorted(path.parent.iterdir())
    tables = [file for file in near if _table_of(file)]
    if len({file.parent for file in tables}) > 1:
        raise UserError(f"{path} holds more than one UMLS release. Give the META folder of one.")
    # A table may lie there both whole and in parts, or both packed and unpacked.
    whole = {
        _table_of(file): file for file in reversed(tables) if file.name.upper().endswith((".RRF", ".RRF.GZ"))
    }
    tables = [file for file in tables if whole.get(_table_of(file), file) == file]
    return tables or [file for file in near if file.name.lower().endswith("-meta.nlm")]


def read(path: Path, all_terms: bool = False) -> Iterator[Concept]:
    """English names and parent links, less the suppressed ones unless `all_terms` is set."""
    kept = n_names = 0
    for fields in _rows(path, "MRCONSO"):
        n_names += 1
        if fields[1] == "ENG" and (all_terms or fields[16] in ("N", "")):
            kept += 1
            yield Concept(fields[0], [fields[14]], [])
    note(f"Kept {kept:,} of {n_names:,} UMLS names. The others are suppressed or not English.")
    for fields in _rows(path, "MRREL"):
        if fields[3] in ("PAR", "CHD") and (all_terms or fields[14] in ("N", "")):
            child, parent = (fields[0], fields[4]) if fields[3] == "PAR" else (fields[4], fields[0])
            yield Concept(child, [], [parent])


def _table_of(path: PurePath) -> str | None:
    match = _TABLE.fullmatch(path.name)
    return match[1].upper() if match else None


def _rows(path: Path, table: str) -> Iterator[list[str]]:
    width, line = _WIDTHS[table], 0
    for line, content in enumerate(_lines(path, table), 1):
        if len(fields := content.split("|")) >= width:
            yield fields
        elif content.strip():
            raise file_error(path, f"{table} line {line}", f"{len(fields)} fields, where RRF has {width}.")
    if not line:
        raise UserError(
            f"{path} has no {table}.RRF. UMLS needs MRCONSO.RRF and MRREL.RRF: give the META folder of a "
            "release, or the Metathesaurus zip."
        )


def _lines(path: Path, table: str) -> Iterator[str]:
    """A part may end in the middle of a line."""
    unfinished = b""
    for block in _blocks(path, table):
        lines, _, unfinished = (unfinished + block).rpartition(b"\n")
        if len(unfinished) > _BYTES_AT_ONCE:
            raise UserError(f"{path}: {table}.RRF is not a table of lines.")
        yield from lines.decode("utf-8-sig", errors="replace").split("\n") if lines else ()
    if unfinished:
        yield unfinished.decode("utf-8-sig", errors="replace")


def _blocks(path: Path, table: str) -> Iterator[bytes]:
    for part in parts(path):
        if is_archive(part):
            with members(part) as files:
                for name, member in files:
                    if _table_of(name) == table:
                        content = gzip.open(member) if name.suffix.lower() == ".gz" else member  # noqa: SIM115
                        yield from iter(partial(content.read, _BYTES_AT_ONCE), b"")
        elif _table_of(part) == table:
            with opened(part) as file:
                yield from iter(partial(file.read, _BYTES_AT_ONCE), b"")
