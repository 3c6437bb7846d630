"""Text without its punctuation and stop words, as Cevik et al. count it and give it to their models."""

from dataclasses import replace
from functools import cache
from string import punctuation

from bench.records import Document

_NO_PUNCTUATION = str.maketrans("", "", punctuation + "\u2018\u2019\u201c\u201d\u2013\u2014")


@cache
def stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS)


def content_words(text: str) -> list[str]:
    stop = stop_words()
    return [word for word in text.translate(_NO_PUNCTUATION).split() if word.lower() not in stop]


def condensed(document: Document, max_words: int) -> Document:
    """The first `max_words` content words. Every mention stays, even if it is a stop word or lies beyond."""
    words: list[str] = []
    mentions = []
    read = written = 0
    for mention in document.mentions:
        before, surface = (
            content_words(document.text[read : mention.start]),
            document.text[mention.start : mention.end],
        )
        start = written + sum(len(word) + 1 for word in before)
        mentions.append(replace(mention, start=start, end=start + len(surface)))
        words += [*before, surface]
        read, written = mention.end, start + len(surface) + 1
    words += content_words(document.text[read:])[: max(max_words - len(words), 0)]
    return replace(document, text=" ".join(words), mentions=tuple(mentions))
