"""Tiny BERT checkpoints with random weights, in the layouts of the published ones."""

import json
import re
import string
from collections import Counter
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import BertConfig, BertModel

from tests.helpers import CORPUS, INVENTORY

POSITIONS = 48


def write_checkpoint(
    folder, *, cased=False, model_type=True, weights="model.safetensors", tokenizer=None, seed=0
):
    """With no `tokenizer` settings there is only vocab.txt, so no maximum length and no word on case."""
    (folder := Path(folder)).mkdir(parents=True, exist_ok=True)
    text = CORPUS.read_text() + INVENTORY.read_text() * 3
    counts = Counter(re.findall(r"[A-Za-z]{2,}", text if cased else text.lower()))
    characters = string.digits + string.punctuation + string.ascii_lowercase + string.ascii_uppercase * cased
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"##{c}" for c in characters)]
    vocabulary += sorted(word for word, count in counts.items() if count > 1)
    (folder / "vocab.txt").write_text("\n".join(vocabulary) + "\n")
    if tokenizer:
        (folder / "tokenizer_config.json").write_text(json.dumps(tokenizer))
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"vocab_size": len(vocabulary), "max_position_embeddings": POSITIONS, "initializer_range": 0.2}
    (folder / "config.json").write_text(json.dumps(sizes | ({"model_type": "bert"} if model_type else {})))
    torch.manual_seed(seed)
    state = {f"bert.{name}": value for name, value in BertModel(BertConfig(**sizes)).state_dict().items()}
    (torch.save if weights.endswith(".bin") else save_file)(state, folder / weights)
    return folder
