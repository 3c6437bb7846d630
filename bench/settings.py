"""The settings that every model has. An adapter subclasses `Settings` to add its own."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, ValidationError

from bench.errors import UserError, explain, suggest

Sampler = Literal["control", "swr", "relatives"]
Window = PositiveInt | Literal["note"]
Share = Annotated[float, Field(ge=0, lt=0.5)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    sampler: Sampler = "control"
    window: Window = 40
    rows_per_term: PositiveInt = 1000
    rows_per_sense: PositiveInt = 600
    validation_share: Share = 0.2
    held_out_share: Share = 0.2
    relatives: PositiveInt = 10
    all_terms: bool = False
    content_words: PositiveInt | None = None

    vectors: str | None = None
    vector_trainer: Literal["gensim", "fasttext"] = "gensim"
    vector_epochs: PositiveInt = 5
    vector_size: PositiveInt = 100
    vector_min_documents: Annotated[int, Field(ge=2)] = 3

    device: Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")] = "auto"
    workers: NonNegativeInt = 0

    @classmethod
    def parse(cls, values: Mapping[str, object]) -> Self:
        for name in values.keys() - cls.model_fields.keys():
            raise UserError(f'This model has no setting "{name}". {suggest(name, cls.model_fields)}')
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise UserError(f"Bad setting. {explain(error)}.") from None

    def affecting_results(self) -> dict[str, object]:
        return self.model_dump(mode="json", exclude={"workers"})
