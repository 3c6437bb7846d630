"""What expanding a note gives: plain data, which survives JSON and multiprocessing."""

from typing import Literal, TypedDict


class Alternative(TypedDict):
    sense: str
    probability: float


class FoundMention(TypedDict):
    start: int
    end: int
    abbreviation: str
    sense: str | None
    probability: float | None
    """Of the likeliest sense, also where that is too low to give it."""
    source: Literal["definition", "model"]
    alternatives: list[Alternative]
    """The other senses, likeliest first. Where none is given, that includes the likeliest."""
    status: Literal["expanded", "kept", "unsure", "unknown"]
    expansion: str | None
    """What the expanded text has in its place."""


class Expansion(TypedDict):
    text: str
    mentions: list[FoundMention]
    """Their offsets are into the original text."""
