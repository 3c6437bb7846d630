"""Each part of `hybrid` can be turned off, for the ablation."""

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from bench.settings import Settings


class HybridSettings(Settings):
    window: PositiveInt = 40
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
