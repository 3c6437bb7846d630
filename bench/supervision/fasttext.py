"""Skip-gram fastText vectors: training them with ontology phrases joined, and reading a user's."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gensim.models import FastText, KeyedVectors
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.fasttext import load_facebook_vectors

from bench.data.files import opened
from bench.data.phrases import PhraseMatcher
from bench.data.words import WORD_ID, merge_digits
from bench.errors import UserError
from bench.machine import worker_count
from bench.progress import stage
from bench.ragged import bounds_of, owners, ranges
from bench.settings import Settings
from bench.supervision.corpus import Corpus, count_documents
from bench.supervision.vectors import JOINER, WordVectors

_LEARNING_RATE = 0.05
_MAX_BUCKETS = 2_000_000
_BUCKETS_PER_WORD = 6
# One thread gives the same vectors every time, and below this many words it is quick enough.
_WORDS_FOR_THREADS = 1_000_000
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")


def train_vectors(corpus: Corpus, terms: Iterable[str], settings: Settings, folder: Path) -> None:
    text = folder / "corpus.txt"
    counts = write_training_text(corpus, terms, settings.vector_min_documents, text)
    if len(counts) < 2:
        raise UserError(
            f"The corpus is too small for word vectors: its words are not in {settings.vector_min_documents} "
            "documents each. Add documents, or give vectors with --set vectors=FILE."
        )
    n_words = sum(counts.values())
    recipe = _Recipe(
        size=settings.vector_size,
        epochs=settings.vector_epochs,
        buckets=min(_BUCKETS_PER_WORD * len(counts) + 10_000, _MAX_BUCKETS),
        # fastText's own threshold would discard nearly every word of a small corpus.
        subsampling=min(max(1e-4, 100 / n_words), 0.1),
        threads=worker_count(settings.workers) if n_words > _WORDS_FOR_THREADS else 1,
    )
    if settings.vector_trainer == "gensim":
        WordVectors.save(_train_with_gensim(text, counts, recipe), folder)
    else:
        WordVectors.save(_train_with_fasttext(text, recipe), folder)
    text.unlink()


def write_training_text(
    corpus: Corpus, terms: Iterable[str], min_documents: int, path: Path
) -> dict[str, int]:
    """Write a document a line, and return the counts of its words.

    A word or phrase in fewer than `min_documents` documents is left out, so that no trainer can store
    a name from one patient's note. The words of such a phrase stay apart.
    """
    words, place = corpus.merged_words
    phrases = sorted(term for term in terms if " " in term)
    matcher = PhraseMatcher(phrases, corpus.store.vocabulary)
    places = {word: index for index, word in enumerate(words)}
    joined = [places.setdefault(merge_digits(term.replace(" ", JOINER)), len(places)) for term in phrases]
    names, phrase_place = np.array(list(places), dtype=object), np.array(joined, dtype=np.int64)

    documents = np.zeros(len(names), dtype=np.int64)
    for chunk in corpus.chunks("Counting words and phrases"):
        matches, owner = matcher.find(chunk.tokens).longest(), owners(chunk.bounds)
        documents += count_documents(place[chunk.tokens & WORD_ID], owner, len(names))
        documents += count_documents(phrase_place[matches.phrase], owner[matches.start], len(names))
    frequent = documents >= min_documents

    counts = np.zeros(len(names), dtype=np.int64)
    with path.open("w", encoding="utf-8") as file:
        for chunk in corpus.chunks("Joining ontology phrases"):
            matches = matcher.find(chunk.tokens).longest()
            matches = matches.where(frequent[phrase_place[matches.phrase]])
            tokens = place[chunk.tokens & WORD_ID]
            tokens[matches.start] = phrase_place[matches.phrase]
            written = frequent[tokens]
            written[ranges(matches.start + 1, matches.end)] = False
            counts += np.bincount(tokens[written], minlength=len(names))
            lines = np.split(names[tokens[written]], bounds_of(written)[chunk.bounds[1:]])
            file.writelines(" ".join(line) + "\n" for line in lines if len(line))
    return {name: count for name, count in sorted(zip(names, counts.tolist(), strict=True)) if count}


class _Recipe(NamedTuple):
    size: int
    epochs: int
    buckets: int
    subsampling: float
    threads: int


def _train_with_gensim(text: Path, counts: dict[str, int], recipe: _Recipe) -> Any:
    model = FastText(
        sg=1,
        vector_size=recipe.size,
        alpha=_LEARNING_RATE,
        sample=recipe.subsampling,
        min_count=1,
        bucket=recipe.buckets,
        workers=recipe.threads,
    )
    model.build_vocab_from_freq(counts)
    with stage("Training fastText", recipe.epochs) as advance:
        progress = CallbackAny2Vec()
        progress.on_epoch_end = lambda _: advance(1)
        n_words = sum(counts.values())
        model.train(corpus_file=str(text), total_words=n_words, epochs=recipe.epochs, callbacks=[progress])
    return model.wv


def _train_with_fasttext(text: Path, recipe: _Recipe) -> Any:
    try:
        import fasttext
    except ImportError:
        raise UserError('vector_trainer=fasttext needs the extra: pip install ".[fasttext]"') from None
    with stage("Training fastText"):
        model = fasttext.train_unsupervised(
            str(text),
            model="skipgram",
            dim=recipe.size,
            epoch=recipe.epochs,
            lr=_LEARNING_RATE,
            t=recipe.subsampling,
            minCount=1,
            bucket=recipe.buckets,
            thread=recipe.threads,
            verbose=0,
        )
    saved = text.with_suffix(".bin")
    model.save_model(str(saved))
    vectors = load_facebook_vectors(str(saved))
    saved.unlink()
    return vectors


def import_vectors(path: Path, folder: Path) -> None:
    """Read a fastText `.bin` model, or word2vec's or GloVe's format. None of these is a pickle."""
    with opened(path) as file:
        first_line = file.readline(1000)
    try:
        if first_line.startswith(_FASTTEXT_MAGIC):
            vectors = load_facebook_vectors(str(path))
        else:
            binary, no_header = ".bin" in path.suffixes, len(first_line.split()) != 2
            vectors = KeyedVectors.load_word2vec_format(str(path), binary=binary, no_header=no_header)
    except (ValueError, EOFError, TypeError, NotImplementedError, AssertionError) as error:
        raise UserError(
            f"{path} cannot be read as word vectors ({error}). "
            "Give a fastText .bin or .vec file, or one in word2vec's or GloVe's format."
        ) from error
    WordVectors.save(vectors, folder)
