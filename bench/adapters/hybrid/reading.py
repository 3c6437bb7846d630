"""From text to windows of words, and from those to the regression's features."""

import json
from array import array
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from bench.data.words import merge_digits, phrase, without_tags
from bench.ragged import Floats
from bench.supervision.contexts import Contexts

Windows = NDArray[np.int32]
"""A row for each mention: the numbers of the words on both sides."""
Spans = Sequence[tuple[int, int]]

NO_WORD, UNKNOWN = 0, 1
N_CONTEXT_BLOCKS = 2
# Words before (negative) and after the mention that are read one by one, and their weights.
_NEIGHBOURS = {-1: 0.5, 0: 0.5, -2: 0.35, 1: 0.35}
_REMEMBERED_CHUNKS = 200_000


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return vectors / np.maximum(lengths, np.float32(1e-9))[..., None]  # type: ignore[no-any-return]


def familiarity(windows: Windows) -> Floats:
    """1 for a context whose words the corpus knows, falling to 0.2 where a fifth are unknown."""
    # One name in a short note should not count for much.
    unknown = (windows == UNKNOWN).sum(axis=1) / ((windows != NO_WORD).sum(axis=1) + 20)
    return np.interp(unknown, [0.06, 0.2], [1, 0.2]).astype(np.float32)  # type: ignore[no-any-return]


class _Chunks(dict[str, bytes]):
    """The word numbers of each run of characters between spaces. Looking them up beats any tokeniser."""

    def __init__(self, numbers: dict[str, int]) -> None:
        self._numbers = numbers

    def __missing__(self, chunk: str) -> bytes:
        if len(self) >= _REMEMBERED_CHUNKS:
            self.clear()
        words = phrase(chunk.rstrip(".,:;")).split()
        self[chunk] = encoded = array(
            "i", [self._numbers.get(merge_digits(word), UNKNOWN) for word in words]
        ).tobytes()
        return encoded


class Reader:
    def __init__(self, words: list[str], vectors: Floats, idf: Floats, window: int) -> None:
        """The first two words stand for `NO_WORD` and `UNKNOWN`, and have vectors of zeros."""
        self.words, self.vectors, self._idf, self._window = words, vectors, idf, window
        self.numbers = {word: number for number, word in enumerate(words)}
        self._chunks = _Chunks(self.numbers)
        self._offsets = np.arange(-self._window, self._window)
        self._nearness = (1 / (np.abs(self._offsets + 0.5) + 0.5)).astype(np.float32)
        self.size = vectors.shape[1] * (N_CONTEXT_BLOCKS + len(_NEIGHBOURS))

    def windows(self, texts: Iterable[tuple[str, Spans]]) -> Windows:
        """Each text is read once, however many spans it has. They are in order and do not overlap."""
        padding, encoded = bytes(4 * self._window), self._chunks.__getitem__
        pieces, ends = [padding], []
        for text, spans in texts:
            text, read = without_tags(text), 0
            for start, end in spans:
                pieces.append(b"".join(map(encoded, text[read:start].split())))
                pieces.append(b"".join(map(encoded, text[start:end].split())))
                ends.append(len(pieces) - 1)
                read = end
            pieces += [b"".join(map(encoded, text[read:].split())), padding]
        bounds, last = np.cumsum(list(map(len, pieces))) // 4, np.array(ends, dtype=np.int64)
        anchors = np.where(self._offsets < 0, bounds[last - 1, None], bounds[last, None])
        return np.frombuffer(b"".join(pieces), dtype=np.int32)[anchors + self._offsets]  # type: ignore[no-any-return]

    def windows_of(self, contexts: Contexts, numbers: NDArray[np.int32]) -> Windows:
        """`numbers` are those of the contexts' vocabulary, with a last one for any word added since."""
        words = np.append(numbers.take(contexts.tokens, mode="clip"), np.int32(NO_WORD))
        return words[contexts.nearest(self._window)]

    def features(self, windows: Windows) -> Floats:
        """Unit vectors: the IDF-weighted context, that again weighted by nearness, and four neighbours."""
        blocks = np.empty(
            (len(windows), self.size // self.vectors.shape[1], self.vectors.shape[1]), np.float32
        )
        bounds, idf = np.arange(len(windows) + 1, dtype=np.int32) * windows.shape[1], self._idf[windows]
        for block, weights in enumerate((idf, idf * self._nearness)):
            bags = csr_array((weights.ravel(), windows.ravel(), bounds), (len(windows), len(self.words)))
            blocks[:, block] = unit(bags @ self.vectors)
        for block, (offset, weight) in enumerate(_NEIGHBOURS.items(), N_CONTEXT_BLOCKS):
            np.multiply(self.vectors[windows[:, self._window + offset]], weight, out=blocks[:, block])
        return blocks.reshape(len(windows), self.size)

    def save(self, folder: Path) -> None:
        (folder / "words.json").write_text(json.dumps(self.words))
        save_file({"vectors": self.vectors, "idf": self._idf}, folder / "words.safetensors")

    @classmethod
    def load(cls, folder: Path, window: int) -> "Reader":
        arrays = load_file(folder / "words.safetensors")
        return cls(json.loads((folder / "words.json").read_text()), arrays["vectors"], arrays["idf"], window)
