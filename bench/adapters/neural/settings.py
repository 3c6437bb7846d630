"""Settings of the sequence networks. A card's `paper` preset holds the paper's, where the defaults differ."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from bench.adapters.tagging.base import TaggerSettings
from bench.settings import Settings

Fraction = Annotated[float, Field(ge=0, lt=1)]


class TrainingSettings(Settings):
    epochs: PositiveInt = 5
    batch_size: PositiveInt = 8
    learning_rate: PositiveFloat = 5e-5
    head_learning_rate: PositiveFloat | None = 2e-3
    weight_decay: NonNegativeFloat = 0.01
    warmup: Fraction = 0.1
    decay: bool = True
    max_gradient_norm: PositiveFloat | None = 1.0
    exact: bool = False


class EncoderSettings(TrainingSettings):
    encoder: str = "distilbert/distilbert-base-uncased"
    max_pieces: Annotated[int, Field(ge=16)] = 128
    train_embeddings: bool = False


class TokenSettings(EncoderSettings, TaggerSettings):
    mention_weight: PositiveFloat = 30


class TextSettings(EncoderSettings):
    hidden_size: PositiveInt | None = None


class FirstTokenSettings(TextSettings):
    hidden_size: PositiveInt = 256
    fine_tune: bool = False
    head_epochs: PositiveInt = 100


class BiLstmSettings(TrainingSettings, TaggerSettings):
    embedding_size: PositiveInt = 100
    hidden_size: PositiveInt = 100
    dropout: Fraction = 0.3
    mention_weight: PositiveFloat = 100
    window_words: Annotated[int, Field(ge=4)] = 64
