"""A corpus split into words once, on disk, and read back a chunk at a time."""

import json
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file

from bench.cache import cached
from bench.data.near_copies import patient_hash, word_hashes
from bench.data.sources import CorpusSource
from bench.data.words import TOKEN_BYTES, WORD_ID, Tokens, Vocabulary
from bench.digests import stable_hash
from bench.errors import UserError
from bench.progress import tracked
from bench.ragged import Flags, Hashes, Ints, bounds_of, run_starts
from bench.records import Document

_CHUNK_TOKENS = 1 << 18


class Chunk(NamedTuple):
    documents: Ints
    tokens: Tokens
    bounds: Ints


def store_of(corpora: Sequence[CorpusSource]) -> "TokenStore":
    return TokenStore(cached("corpora", [c.digest for c in corpora], lambda folder: _write(corpora, folder)))


def _write(corpora: Sequence[CorpusSource], folder: Path) -> None:
    vocabulary = Vocabulary()
    columns = array("Q")
    documents = chain.from_iterable(source.documents() for source in corpora)
    with (folder / "tokens.bin").open("wb") as tokens_file, (folder / "texts.bin").open("wb") as texts_file:
        for document in tracked(documents, "Reading the corpus"):
            tokens = vocabulary.encode(document.text)
            tokens_file.write(tokens.tobytes())
            size = texts_file.write(f"{document.patient or ''}\0{document.text}".encode(errors="replace"))
            columns.extend((len(tokens), size, stable_hash(document.text), patient_hash(document)))
    skipped = sum((source.skipped for source in corpora), Counter[str]())
    if not vocabulary.words:
        passed_over = "".join(f" Skipped: {count:,} {reason}." for reason, count in skipped.items())
        raise UserError(
            f'The corpus holds no text.{passed_over} Give .txt files, or a table with a "text" column.'
        )
    (folder / "skipped.json").write_text(json.dumps(skipped))
    (folder / "words.txt").write_text("\n".join(vocabulary.words), encoding="utf-8")
    arrays = {"documents": np.asarray(columns).reshape(-1, 4), "word_hashes": word_hashes(vocabulary.words)}
    save_file(arrays, folder / "index.safetensors")


class TokenStore:
    def __init__(self, folder: Path) -> None:
        self.key = folder.name
        self._folder = folder
        self.vocabulary = Vocabulary((folder / "words.txt").read_text(encoding="utf-8").split("\n"))
        self.skipped: dict[str, int] = json.loads((folder / "skipped.json").read_text())
        index = load_file(folder / "index.safetensors")
        lengths, sizes, self.text_hashes, self.patients = index["documents"].T
        self.bounds, self._text_bounds = bounds_of(lengths), bounds_of(sizes)
        self._word_hashes: Hashes = index["word_hashes"]

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def hashed(self, tokens: Tokens) -> Hashes:
        """Hashes of the words themselves, which unlike their ids do not depend on the other documents."""
        return self._word_hashes.take(tokens & WORD_ID)

    def read(self, starts: Ints, ends: Ints) -> Tokens:
        """These ranges of tokens, end to end. A memory map would come to hold the whole corpus."""
        pieces = []
        with (self._folder / "tokens.bin").open("rb", buffering=0) as file:
            for start, end in zip(
                (starts * TOKEN_BYTES).tolist(), (ends * TOKEN_BYTES).tolist(), strict=True
            ):
                file.seek(start)
                pieces.append(file.read(end - start))
        return np.frombuffer(b"".join(pieces), dtype=np.uint32)

    def document(self, index: int) -> Document:
        with (self._folder / "texts.bin").open("rb") as file:
            file.seek(self._text_bounds[index])
            record = file.read(self._text_bounds[index + 1] - self._text_bounds[index]).decode()
        patient, _, text = record.partition("\0")
        return Document(f"{self.text_hashes[index]:016x}", text, patient=patient or None)

    def chunks(self, keep: Flags) -> Iterator[Chunk]:
        """The kept documents."""
        firsts = np.flatnonzero(run_starts(self.bounds[:-1] // _CHUNK_TOKENS))
        with (self._folder / "tokens.bin").open("rb") as file:
            for first, last in pairwise([*firsts, len(self)]):
                lengths, kept = np.diff(self.bounds[first : last + 1]), keep[first:last]
                tokens = np.fromfile(file, dtype=np.uint32, count=lengths.sum())[np.repeat(kept, lengths)]
                yield Chunk(first + np.flatnonzero(kept), tokens, bounds_of(lengths[kept]))
