"""Opening users' files."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePath

from bs4.dammit import UnicodeDammit

from bench.errors import UserError

MAX_NOTE_CHARACTERS = 10_000_000
_STREAMED_MEGABYTES = 32
_OPENING_BYTES = 1 << 16


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedIOBase]:
    """The file's bytes, unpacked if its name ends in `.gz`."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def decode(content: bytes, origin: PurePath) -> str:
    """Text in any encoding that editors and spreadsheets save English in."""
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text[:32]:
        raise NotText(f"{origin} is not a text file, or its name has the wrong ending for its format.")
    return text


class NotText(UserError):
    pass


def read_text(path: Path) -> str:
    with opened(path) as file:
        return decode(file.read(), path)


def read_lines(path: Path) -> Iterator[str]:
    """Each line with its ending. A large file is streamed, and so must be UTF-8."""
    with opened(path) as file:
        is_large = file.seek(_STREAMED_MEGABYTES << 20) and file.read(1)
        file.seek(0)
        text = (
            io.TextIOWrapper(file, "utf-8-sig", newline="")  # type: ignore[type-var]
            if is_large
            else io.StringIO(decode(file.read(), path), newline="")
        )
        try:
            for line in iter(partial(text.readline, MAX_NOTE_CHARACTERS), ""):
                if len(line) == MAX_NOTE_CHARACTERS:
                    raise UserError(f"{path}: the limit is {MAX_NOTE_CHARACTERS:,} characters a line.")
                yield line
        except UnicodeDecodeError:
            raise UserError(
                f"{path} is not UTF-8 text, as a file of over {_STREAMED_MEGABYTES} MB must be. Save it so."
            ) from None


def read_opening(path: Path) -> str:
    """Enough of the start to tell the file's layout."""
    with opened(path) as file:
        return decode(file.read(_OPENING_BYTES), path).lstrip()


def format_of(path: PurePath) -> str:
    """The name's ending in lower case, less any `.gz`."""
    return PurePath(path.name.lower().removesuffix(".gz")).suffix


def is_hidden(path: PurePath) -> bool:
    """What systems and editors leave beside files."""
    return any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in path.parts)


def files_in(path: Path) -> list[Path]:
    """The file itself, or the files at any depth of a folder."""
    if not path.is_dir():
        return [path]
    return sorted(f for f in path.rglob("*") if f.is_file() and not is_hidden(f.relative_to(path)))


def existing_path(path: str | Path) -> Path:
    found = Path(path).expanduser()
    if not found.exists():
        raise UserError(f"{path} does not exist. Check the path.")
    return found


def existing_file(path: str | Path) -> Path:
    if not (file := existing_path(path)).is_file():
        raise UserError(f"{path} is not a file. Give a file's path.")
    return file


def output_folder(path: str | Path, names: list[str], force: bool) -> Path:
    """A folder for note text, in which no file of these names is replaced unless `force` is set."""
    folder = Path(path).expanduser()
    for name in names:
        if (folder / name).exists() and not force:
            raise UserError(f"{folder / name} exists. Give another --out, or --force to replace it.")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"{folder} cannot be made: {error.strerror}. Give another --out.") from error
    return folder
