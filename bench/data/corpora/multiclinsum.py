"""The English case reports of MultiClinSum, read from their archive."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from bench.data.corpora.archives import members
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
    with members(path) as files:
        for name, content in files:
            if name.match("*/data/*/fulltext/*.txt"):
                yield name.name, content.read()
