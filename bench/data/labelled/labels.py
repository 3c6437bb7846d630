"""A user's labels, in any file format, checked against the text that they point into."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from bench.records import Mention

Trimmed = Annotated[str, StringConstraints(strip_whitespace=True)]
_Name = Annotated[Trimmed, StringConstraints(min_length=1)]


class Fields(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Label(Fields):
    start: int = Field(ge=0)
    end: int
    sense: _Name
    abbreviation: _Name | None = None
    part: Trimmed | None = None

    def mention_in(self, text: str) -> Mention:
        """Raises `ValueError`, with the remedy, if the offsets miss."""
        start, end = self.start, self.end
        remedy = "Offsets count characters from 0, and the end is exclusive."
        if not start < end <= len(text):
            raise ValueError(f"offsets {start}-{end} are no span of a {len(text)}-character text. {remedy}")
        covered = text[start:end]
        covers = f'offsets {start}-{end} cover "{covered[:20]}"'
        if self.abbreviation:
            if covered.casefold() != self.abbreviation.casefold():
                raise ValueError(f'{covers}, not "{self.abbreviation}". {remedy}')
        elif covered != covered.strip() or _splits_word(text, start) or _splits_word(text, end):
            raise ValueError(
                f'{covers}, which is not a whole word. {remedy} If it is meant, give its "abbreviation".'
            )
        return Mention(start, end, self.abbreviation or covered, self.sense, self.part)


def in_order(mentions: Iterable[Mention]) -> tuple[Mention, ...]:
    ordered = sorted(mentions, key=lambda mention: mention.start)
    for first, second in pairwise(ordered):
        if second.start < first.end:
            raise ValueError(
                f"mentions {first.start}-{first.end} and {second.start}-{second.end} overlap. Keep one."
            )
    return tuple(ordered)


def _splits_word(text: str, offset: int) -> bool:
    """Between two letters of one case: "pT1" and "PEs" may be cut, "RA" may not."""
    pair = text[offset - 1 : offset + 1]
    return len(pair) == 2 and pair.isalpha() and (pair.isupper() or pair.islower())
