"""The files in a zip or tar archive, read in place. Nothing is unpacked under a member's own path."""

import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

from bench.data.files import is_hidden
from bench.errors import UserError

_ZIP = (".zip", ".nlm")
_TAR = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
# zipfile raises RuntimeError for a password.
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)


def is_archive(path: PurePath) -> bool:
    return path.name.lower().endswith(_ZIP + _TAR)


@contextmanager
def members(path: Path) -> Iterator[Iterator[tuple[PurePosixPath, IO[bytes]]]]:
    """Each file's name and content, which must be read before the next is asked for."""
    found = _in_zip(path) if path.name.lower().endswith(_ZIP) else _in_tar(path)
    named = ((PurePosixPath(name.lstrip("/")), content) for name, content in found)
    try:
        yield ((name, content) for name, content in named if not is_hidden(name))
    except _DAMAGE as error:
        raise UserError(
            f"{path} cannot be read as an archive ({error}). Get it again, or unpack it."
        ) from error


def _in_zip(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(path) as archive:
        for name in sorted(archive.namelist()):
            if not name.endswith("/"):
                with archive.open(name) as content:
                    yield name, content


def _in_tar(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(path, "r|*") as archive:
        while member := archive.next():
            if member.isfile() and (content := archive.extractfile(member)):
                yield member.name, content
