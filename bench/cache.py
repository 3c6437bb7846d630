"""The private cache. An entry is named by a digest of its inputs and appears whole or not at all."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from bench.digests import digest, file_digest
from bench.errors import UserError

# Raise this when a change to the code alters what a cached stage builds from the same inputs.
CACHE_VERSION = 1

_BYTES_WORTH_REMEMBERING = 1 << 25
# Some file systems keep times only to this many seconds.
_CLOCK_STEP = 2


def cache_folder(kind: str) -> Path:
    """A folder that only the user can open, since it may hold note text."""
    root = Path(os.environ.get("BENCH_CACHE") or user_cache_path("abbrbench")).expanduser()
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        (root / kind).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise UserError(f"The cache cannot be kept in {root}: {error.strerror}. Set BENCH_CACHE.") from error
    return root / kind


def entry_path(kind: str, inputs: object) -> Path:
    return cache_folder(kind) / digest(CACHE_VERSION, inputs)[:32]


def cached(kind: str, inputs: object, build: Callable[[Path], object]) -> Path:
    """The entry for `inputs`. If it is missing, `build` first fills an empty folder."""
    entry = entry_path(kind, inputs)
    with FileLock(entry.with_suffix(".lock")):
        if not entry.exists():
            build_folder(entry, build)
    return entry


def build_folder(folder: Path, build: Callable[[Path], object]) -> None:
    """Fill `folder` under another name and then rename it. The caller holds a lock."""
    unfinished = folder.with_name(f".{folder.name}.unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir(parents=True)
    try:
        build(unfinished)
        shutil.rmtree(folder, ignore_errors=True)
        unfinished.rename(folder)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def remembered_digest(path: Path) -> str:
    """A large file is hashed again only after a write to it, which moves a time that nothing can set back."""
    status = path.stat()
    if status.st_size < _BYTES_WORTH_REMEMBERING or time.time() - status.st_ctime < _CLOCK_STEP:
        return file_digest(path)
    state = [str(path.resolve()), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    entry = cached("digests", state, lambda folder: (folder / "sha256").write_text(file_digest(path)))
    return (entry / "sha256").read_text()


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """An empty file to fill, which then takes the place of `path`, whole or not at all."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}")
    unfinished.touch(mode)
    try:
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes, mode: int = 0o666) -> None:
    with replacing(path, mode) as unfinished:
        unfinished.write_bytes(content)
