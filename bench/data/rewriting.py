"""Reverse substitution on original text: writing abbreviations in place of their spellings."""

from collections.abc import Iterable, Sequence

from bench.data.phrases import PhraseMatcher
from bench.data.words import Vocabulary, word_spans
from bench.records import Mention


def spelled_out(text: str, spellings: Sequence[str], abbreviation: str) -> list[Mention]:
    """Where `text` spells the abbreviation out, each place with any "(ABBR)" after it."""
    vocabulary = Vocabulary()
    tokens = vocabulary.encode(text)
    spans = word_spans(text)
    starts, ends = PhraseMatcher(spellings, vocabulary).spans_to_replace(tokens)
    return [
        Mention(spans[start][0], spans[end - 1][1], abbreviation)
        for start, end in zip(starts, ends, strict=True)
    ]


def abbreviate(text: str, places: Iterable[Mention]) -> tuple[str, tuple[Mention, ...]]:
    """Write each place's abbreviation over it, and return the new text with the places that have a sense.

    Of two places that overlap, the earlier and then the longer one is written.
    """
    pieces: list[str] = []
    mentions = []
    read = written = 0
    for place in sorted(places, key=lambda place: (place.start, -place.end, place.sense is None)):
        if place.start < read:
            continue
        pieces += [text[read : place.start], place.abbreviation]
        start = written + place.start - read
        read, written = place.end, start + len(place.abbreviation)
        if place.sense is not None:
            mentions.append(Mention(start, written, place.abbreviation, place.sense, place.part))
    return "".join([*pieces, text[read:]]), tuple(mentions)
