"""Ways to run an encoder faster that leave its outputs as they are."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

# Each layer of these ends in six linear maps: query, key, value, attention output and the two feed-forward.
_BERT_LAYOUTS = ("bert", "distilbert", "electra", "roberta", "xlm-roberta")


@contextmanager
def last_layer_at(positions: Tensor, body: Any, shape: torch.Size) -> Iterator[None]:
    """The last layer needs every position's key and value, and the rest only where its output is read."""

    def gather(_: nn.Module, inputs: tuple[Tensor]) -> Tensor:
        return inputs[0].flatten(0, 1)[positions]

    def scatter(_: nn.Module, __: object, output: Tensor) -> Tensor:
        return (
            output.new_zeros(shape.numel(), output.shape[1]).index_put_((positions,), output).view(*shape, -1)
        )

    with ExitStack() as hooks:
        if getattr(getattr(body, "config", None), "model_type", None) in _BERT_LAYOUTS:
            maps = [m for name, m in body.named_modules() if isinstance(m, nn.Linear) and "layer" in name]
            query, _, _, output, wide, narrow = maps[-6:]
            for first, last in ((query, query), (output, output), (wide, narrow)):
                hooks.enter_context(first.register_forward_pre_hook(gather))
                hooks.enter_context(last.register_forward_hook(scatter))
        yield


def use_plain_attention(body: Any) -> None:
    """On a CPU, the fused attention turns bfloat16 into float32 and back."""
    if hasattr(body, "set_attn_implementation"):
        body.set_attn_implementation("eager")


def pack_weights(body: nn.Module, rows_at_once: int) -> None:
    """Put bfloat16 weights in oneDNN's layout once, as torch.compile would, and not at every product."""

    def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")

    for module in body.modules():
        if type(module) is nn.Linear:
            weight = torch.ops.mkldnn._reorder_linear_weight(module.weight.detach(), rows_at_once)
            module.forward = partial(linear, weight=weight, bias=module.bias)  # type: ignore[method-assign]
