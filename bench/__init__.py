"""Benchmarks for medical abbreviation disambiguation.

result = bench.run("cnn_relatives_hp", "sample")
print(result.metrics["macro_accuracy"])
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bench.adapters.base import Model
    from bench.errors import UserError
    from bench.harness.results import Result, load_result
    from bench.harness.runner import run
    from bench.records import Dataset, Document, Mention
    from bench.registry import register_dataset, register_model
    from bench.settings import Settings
    from bench.supervision.resources import Resources

__all__ = [
    "Dataset",
    "Document",
    "Mention",
    "Model",
    "Resources",
    "Result",
    "Settings",
    "UserError",
    "load_result",
    "register_dataset",
    "register_model",
    "run",
]

# Lightest first: a name is imported on first use, from the first of these that has it.
_MODULES = (
    "errors records settings registry adapters.base harness.results supervision.resources harness.runner"
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        modules = (import_module(f"bench.{module}") for module in _MODULES.split())
        return next(getattr(module, name) for module in modules if hasattr(module, name))
    raise AttributeError(f"module 'bench' has no attribute '{name}'")
