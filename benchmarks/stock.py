"""The paper's stock recipe, the baseline for fine-tuning: the Trainer, float32, its collators, batches of 8.

It is given the product's own rows of word pieces, and its learning rates, schedule and label weights.
"""

import tempfile

import torch
from torch.nn.functional import cross_entropy
from transformers import (
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    DataCollatorForTokenClassification,
    DataCollatorWithPadding,
    Trainer,
    TrainingArguments,
)

from bench.adapters.neural.text import TextClassifier
from bench.adapters.neural.token import TokenClassifier


class Stock:
    def fine_tune(self, rows, targets, seed, weights=None):
        settings = self.settings
        torch.manual_seed(seed)
        model = self.auto_class.from_pretrained(settings.encoder, num_labels=len(self.labels))
        arguments = TrainingArguments(
            tempfile.gettempdir(),
            num_train_epochs=settings.epochs,
            per_device_train_batch_size=8,
            per_device_eval_batch_size=8,
            warmup_steps=settings.warmup,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
            use_cpu=True,
            seed=seed,
        )
        named = dict(model.named_parameters())
        groups = [
            {
                "params": [
                    p
                    for n, p in named.items()
                    if n.startswith("classifier") == is_head and (p.ndim > 1) == decays
                ],
                "lr": settings.head_learning_rate if is_head else settings.learning_rate,
                "weight_decay": settings.weight_decay * decays,
            }
            for is_head in (False, True)
            for decays in (False, True)
        ]

        def loss(outputs, labels, num_items_in_batch=None):
            label_weights = weights and torch.tensor(weights, dtype=torch.float32)
            return cross_entropy(outputs.logits.flatten(0, -2), labels.flatten(), label_weights)

        self.trainer = Trainer(
            model,
            arguments,
            self.collator(self.encoder.tokenizer),
            list(map(self.example, rows, targets)),
            compute_loss_func=loss,
            optimizers=(
                torch.optim.AdamW(groups, fused=True),
                None,
            ),  # The Trainer's own default is fused too.
        )
        self.trainer.train()
        self._details = {}

    def run(self, rows):
        logits = self.trainer.predict([{"input_ids": row.ids} for row in rows]).predictions if rows else []
        return [
            output.reshape(-1, len(self.labels))[row.positions]
            for output, row in zip(logits, rows, strict=True)
        ]


class StockText(Stock, TextClassifier):
    auto_class, collator = AutoModelForSequenceClassification, DataCollatorWithPadding

    def example(self, row, targets):
        return {"input_ids": row.ids, "label": targets[0]}


class StockToken(Stock, TokenClassifier):
    auto_class, collator = AutoModelForTokenClassification, DataCollatorForTokenClassification

    def example(self, row, targets):
        labels = dict(zip(row.positions, targets, strict=True))
        return {"input_ids": row.ids, "labels": [labels.get(place, -100) for place in range(len(row.ids))]}
