"""Pre-trained encoders, by hub id or folder, with the faults of the published checkpoints mended."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from transformers import AutoConfig, AutoModel, AutoTokenizer, PretrainedConfig
from transformers.utils import logging

from bench.data.fetch import mirror
from bench.digests import digest
from bench.errors import UserError

# Otherwise loading `.bin` weights asks the hub to convert them.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "true")
logging.set_verbosity_error()  # type: ignore[no-untyped-call]
logging.disable_progress_bar()  # type: ignore[no-untyped-call]

_MAX_PIECES_A_WORD = 6
_CASED_SHARE = 0.01


class Encoder:
    """`with_weights` is false where they will be loaded from a saved model."""

    def __init__(self, name: str | Path, with_weights: bool = True) -> None:
        source = _source(str(name))
        try:
            self.config = _config(source)
            self.tokenizer = _tokenizer(source, self.config)
            self.body = _body(source, self.config) if with_weights else AutoModel.from_config(self.config)  # type: ignore[no-untyped-call]
        except Exception as error:  # The hub, the network and each weights format have errors of their own.
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise UserError(
                f'The encoder "{name}" cannot be loaded: {cause}.\nDownload it elsewhere and give '
                "its folder with --set encoder=FOLDER, or put that folder under its id in BENCH_MIRROR."
            ) from error
        if getattr(self.body, "pooler", None):
            self.body.pooler = None
        self._pieces: dict[str, list[int]] = {}

    @cached_property
    def digest(self) -> str:
        weights = {name: value.numpy() for name, value in self.body.state_dict().items()}
        return digest(weights, self.tokenizer.get_vocab(), self.config.to_diff_dict())

    @property
    def max_pieces(self) -> int:
        """Many tokenizers state no limit, and the position table always has one."""
        return int(min(self.tokenizer.model_max_length, getattr(self.config, "max_position_embeddings", 512)))

    def pieces(self, words: Sequence[str]) -> list[list[int]]:
        """Each word's pieces. A distinct word is tokenised once."""
        if new := list(set(words) - self._pieces.keys()):
            encoded = self.tokenizer(
                [[word] for word in new], is_split_into_words=True, add_special_tokens=False
            )
            for word, ids in zip(new, encoded["input_ids"], strict=True):
                self._pieces[word] = ids[:_MAX_PIECES_A_WORD] or [self.tokenizer.unk_token_id]
        return [self._pieces[word] for word in words]

    def save(self, folder: Path) -> None:
        self.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)


def _source(name: str) -> str:
    folders = [Path(name).expanduser(), *([mirrored / name] if (mirrored := mirror()) else [])]
    return next((str(folder) for folder in folders if folder.is_dir()), name)


def _config(source: str) -> Any:
    """Checkpoints from before `model_type` existed are BERT's."""
    fields, _ = PretrainedConfig.get_config_dict(source)
    if not fields:
        raise ValueError("it has no config.json")
    return AutoConfig.for_model(fields.pop("model_type", "bert"), **fields)


def _tokenizer(source: str, config: Any) -> Any:
    """The vocabulary says whether the encoder is cased. Bio_ClinicalBERT's tokenizer settings do not."""
    options = {"config": config, "add_prefix_space": True}
    tokenizer = AutoTokenizer.from_pretrained(source, **options)
    words = [word for word in tokenizer.get_vocab() if word.isalpha()]
    if not words or None in (tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id):
        raise ValueError("it has no vocabulary with the special tokens of an encoder such as BERT")
    uncased = sum(word != word.lower() for word in words) < _CASED_SHARE * len(words)
    if getattr(tokenizer, "do_lower_case", uncased) != uncased:
        return AutoTokenizer.from_pretrained(source, do_lower_case=uncased, **options)
    return tokenizer


def _body(source: str, config: Any) -> Any:
    body, loaded = AutoModel.from_pretrained(
        source, config=config, dtype="float32", weights_only=True, output_loading_info=True
    )
    if missing := sorted(key for key in loaded["missing_keys"] if "pooler" not in key):
        raise ValueError(f"its weights lack {missing[0]}")
    return body
