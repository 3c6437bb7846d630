"""Reverse substitution on original text: writing abbreviations in place of their spellings."""

from collections.abc import Iterable, Sequence

from bench.data.phrases import PhraseMatcher, most_words
from bench.data.words import CHARACTERS_PER_WORD_AT_MOST, Vocabulary, word_spans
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


def excerpt(text: str, start: int, end: int, words: int) -> tuple[int, int]:
    """The span that adds this many words, as white space divides them, on each side of `start:end`."""
    reach = (words + 5) * CHARACTERS_PER_WORD_AT_MOST
    left, right = text[max(0, start - reach) : start], text[end : end + reach]
    before, after = left.rsplit(maxsplit=words), right.split(maxsplit=words)
    left = left[len(before[0]) :] if len(before) > words else left
    right = right[: -len(after[-1])] if len(after) > words else right
    return start - len(left.lstrip()), end + len(right.rstrip())


def substitute(
    text: str, target: Mention, spellings: Sequence[str], words: int
) -> tuple[str, tuple[Mention, ...], str]:
    """The passage around `target`, with every spelling abbreviated; its one mention; and its original.

    `target` is the first word of a spelling. A spelling that the passage's edge cuts is hidden too.
    """
    margin = 2 * most_words(spellings) + 2
    first, last = excerpt(text, target.start, target.end, words + margin)
    text, start = text[first:last], target.start - first
    places = spelled_out(text, spellings, target.abbreviation)
    chosen = next(place for place in places if place.start <= start < place.end)
    first, last = excerpt(text, chosen.start, chosen.end, words)
    inside = [
        Mention(
            max(place.start - first, 0),
            place.end - first,
            target.abbreviation,
            target.sense if place is chosen else None,
        )
        for place in places
        if first < place.end and place.start < last
    ]
    return *abbreviate(text[first:last], inside), text[first:last]
