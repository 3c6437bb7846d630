"""Settings of the CNN. The defaults are the paper's, apart from the shortcuts that `exact` turns off."""

from typing import Self

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from bench.settings import Settings


class CnnSettings(Settings):
    local_window: PositiveInt = 3
    global_context: bool = False
    filters: PositiveInt = 100
    embedding_size: PositiveInt = 50

    epochs: PositiveInt = 100
    learning_rate: PositiveFloat = 0.01
    trials: PositiveInt = 25
    min_temperature: PositiveFloat = 0.5
    max_temperature: PositiveFloat = 2.0
    seeds: PositiveInt = 1
    exact: bool = False

    pretrain: bool = False
    pretrain_radius: NonNegativeFloat = 2.6
    pretrain_neighbours: PositiveInt = 30
    pretrain_epochs: PositiveInt = 6
    pretrain_learning_rate: PositiveFloat = 0.002
    pretrain_batch_size: PositiveInt = 2048

    @model_validator(mode="after")
    def _check_ranges(self) -> Self:
        if self.min_temperature > self.max_temperature:
            raise ValueError("min_temperature is above max_temperature")
        if self.temperature != 1:
            raise ValueError("the CNN searches for its temperature; set min_temperature and max_temperature")
        if self.window != "note" and self.local_window > self.window:
            raise ValueError("local_window is wider than window")
        return self
