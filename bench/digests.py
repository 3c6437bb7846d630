"""Hashes that are the same in every process and on every machine."""

import hashlib
import json
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def digest(*parts: object) -> str:
    """SHA-256 of plain data, dataclasses and arrays."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_as_plain_data).encode()).hexdigest()


def _as_plain_data(value: object) -> object:
    if isinstance(value, np.ndarray):
        return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    if is_dataclass(value):
        return [getattr(value, field.name) for field in fields(value)]
    raise TypeError(f"cannot digest a {type(value).__name__}")


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_digest() -> str:
    """Of this package's source, so that nothing fitted by other code is taken for this code's."""
    return digest([file_digest(path) for path in sorted(Path(__file__).parent.rglob("*.py"))])


def stable_hash(*parts: str | int) -> int:
    """A 64-bit hash, for choosing and ordering things without a random state."""
    text = "\0".join(map(str, parts))
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest())


def scramble(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Spread each value's bits over all 64 (the SplitMix64 finaliser)."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
