"""The settings that every model has. An adapter subclasses `Settings` to add its own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError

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
    temperature: PositiveFloat = 1.0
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
        values = {name: None if value in ("none", "None") else value for name, value in values.items()}
        for name in values.keys() - cls.model_fields.keys():
            raise UserError(f'This model has no setting "{name}". {suggest(name, cls.model_fields)}')
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise UserError(f"Bad setting. {explain(error)}.") from None

    def changed(self, values: Mapping[str, object]) -> Self:
        return self.parse({**self.model_dump(), **values})

    def described(self) -> dict[str, object]:
        """As results and saved models state them. Files go by their names, since paths can name people."""
        return _without_paths(self.affecting_results())

    def affecting_results(self) -> dict[str, object]:
        return self.model_dump(mode="json", exclude={"workers"})


def _without_paths(settings: Mapping[str, object]) -> dict[str, object]:
    shown = dict(settings)
    for name, value in settings.items():
        if isinstance(value, dict):
            shown[name] = _without_paths(value)
        elif (
            name in ("vectors", "encoder", "predictions") and (path := Path(str(value)).expanduser()).exists()
        ):
            shown[name] = path.resolve().name if path.is_dir() else path.name
    return shown
