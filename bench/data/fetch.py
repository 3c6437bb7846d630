"""Finding a published file: in `BENCH_MIRROR`, else in the cache, else by downloading it."""

import os
import shutil
from pathlib import Path

from filelock import FileLock

from bench.cache import cache_folder, cached, remembered_digest
from bench.cards import Source, import_object
from bench.errors import UserError
from bench.progress import note, stage

_TIMEOUT_SECONDS = 30


def mirror() -> Path | None:
    if not (name := os.environ.get("BENCH_MIRROR")):
        return None
    if not (folder := Path(name).expanduser()).is_dir():
        raise UserError(f"BENCH_MIRROR is {name}, which is not a folder. Correct it or unset it.")
    return folder


def fetch(source: Source) -> Path:
    """The path of a checked copy of the file."""
    if (folder := mirror()) and (folder / source.file).is_file():
        return _checked(source, folder / source.file, str(folder / source.file))
    path = _download_path(source)
    with FileLock(path.with_name(f"{path.name}.lock")):
        if path.is_file():
            return _checked(source, path, str(path))
        unfinished = path.with_name(f".unfinished.{path.name}")
        try:
            _download(source, unfinished)
            _checked(source, unfinished, source.url).replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
    return path


def _download_path(source: Source) -> Path:
    return cache_folder("downloads") / source.file


def _download(source: Source, path: Path) -> None:
    import requests

    if source.size:
        gigabytes = f"{source.size / 1e9:.1f} GB"
        if shutil.disk_usage(path.parent).free < source.size:
            raise _unusable(source, f"{source.file} is {gigabytes}, more than is free in {path.parent}")
        note(
            f"{source.file} is {gigabytes}, and will be kept in {path.parent}. --data takes a copy you have."
        )
    try:
        with requests.get(source.url, stream=True, timeout=_TIMEOUT_SECONDS) as response:
            response.raise_for_status()
            size = int(response.headers.get("Content-Length", 0)) or None
            with stage(f"Downloading {source.file}", size) as advance, path.open("wb") as file:
                for block in response.iter_content(1 << 16):
                    advance(file.write(block))
    except requests.RequestException as error:
        cause = type(error).__name__ if error.response is None else f"HTTP {error.response.status_code}"
        raise _unusable(source, f"{source.url} could not be downloaded ({cause})") from error


def _checked(source: Source, path: Path, origin: str) -> Path:
    with path.open("rb") as file:
        opening = file.read(1024).lower()
    if not opening:
        raise _unusable(source, f"{origin} is empty")
    if b"<html" in opening or b"<!doctype html" in opening:
        raise _unusable(source, f"{origin} is an HTML page, not the data")
    found = remembered_digest(path)
    if source.sha256 not in (None, found):
        raise _unusable(source, f"{origin} has SHA-256 {found}, not {source.sha256}")
    if check := source.check:
        try:
            cached("checked", [check, source.content_sha256, found], lambda _: _check(check, source, path))
        except UserError as error:
            raise _unusable(source, f"{origin} is not the expected data: {str(error).rstrip('.')}") from error
    return path


def _check(check: str, source: Source, path: Path) -> None:
    """Read the file through. Where its bytes vary but its content does not, compare the content's digest."""
    found = import_object(check)(path)
    if source.content_sha256 and source.content_sha256 != found:
        raise UserError(f"its content digest is {found}, not {source.content_sha256}")


def _unusable(source: Source, problem: str) -> UserError:
    return UserError(
        f"{problem}.\nGet {source.file} from {source.page or source.url} and save it as "
        f"{_download_path(source)}, or under that file name in the folder that BENCH_MIRROR names."
    )
