"""Opening users' files."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from bs4.dammit import UnicodeDammit

from bench.errors import UserError


@contextmanager
def opened(path: Path) -> Iterator[BufferedIOBase]:
    """The file's bytes, unpacked if its name ends in `.gz`."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def read_text(path: Path) -> str:
    """A whole text file, in any encoding that editors and spreadsheets save English in."""
    with opened(path) as file:
        text = UnicodeDammit(file.read(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text[:32]:
        raise UserError(f"{path} is not a text file. Save it as UTF-8 text; from a spreadsheet, as CSV.")
    return text


def existing_file(path: str | Path) -> Path:
    file = Path(path).expanduser()
    if not file.is_file():
        raise UserError(
            f"{path} {'is not a file' if file.exists() else 'does not exist'}. Give a file's path."
        )
    return file
