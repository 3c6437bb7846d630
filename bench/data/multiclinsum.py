"""The English case reports of MultiClinSum, read from their archive."""

import hashlib
import tarfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from bench.data.files import opened
from bench.errors import UserError
from bench.records import Document


def read(path: Path) -> Iterator[Document]:
    for name, content in _reports(path):
        yield Document(name.removesuffix(".txt"), content.decode())


def content_digest(path: Path) -> str:
    """A digest of the reports alone, since the archive's bytes change from one download to the next."""
    content_hash = hashlib.sha256()
    for name, content in sorted(_reports(path)):
        content_hash.update(b"%s\0%s\0" % (name.encode(), content))
    return content_hash.hexdigest()


def _reports(path: Path) -> Iterator[tuple[str, bytes]]:
    try:
        with opened(path) as file, tarfile.open(fileobj=file, mode="r|") as archive:
            while member := archive.next():
                name = PurePosixPath(member.name)
                if member.isfile() and name.match("*/data/*/fulltext/*.txt"):
                    report = archive.extractfile(member)
                    assert report is not None
                    yield name.name, report.read()
    except tarfile.TarError as error:
        raise UserError(f"{path} is not a whole archive of MultiClinSum ({error}).") from error
