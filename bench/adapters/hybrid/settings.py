"""Each part of `hybrid` can be turned off, for the ablation."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from bench.settings import Settings


class HybridSettings(Settings):
    window: Annotated[int, Field(ge=2, le=1000)] = 40
    rows_per_term: PositiveInt = 500
    regularisation: PositiveFloat = 0.001
    synonyms: bool = True
    relatives_by_need: bool = True
    name_weight: NonNegativeFloat = 2.0
    definitions: bool = True
    self_training: bool = True
    frequency_weight: NonNegativeFloat = 0.35
    agreement: bool = True
    documents_searched: NonNegativeInt = 50_000
