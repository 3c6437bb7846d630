"""Benchmarks for medical abbreviation disambiguation.

result = bench.run("cnn_relatives_hp", "sample")
print(result.metrics["macro_accuracy"])
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bench.adapters.base import Model
    from bench.adapters.storage import load_model, save_model
    from bench.data.inventories.selection import build_inventory
    from bench.data.mining.miner import mine
    from bench.errors import UserError
    from bench.expansion.expander import load
    from bench.expansion.training import train
    from bench.extrinsic.experiment import downstream
    from bench.harness.conformance import check
    from bench.harness.external import export, score
    from bench.harness.results import Result, load_result
    from bench.harness.runner import run, tune
    from bench.plugins import load_plugins
    from bench.records import Dataset, Document, Mention
    from bench.registry import register_dataset, register_model
    from bench.report.boards.publish import leaderboard
    from bench.report.comparison import compare
    from bench.report.description import describe
    from bench.settings import Settings
    from bench.supervision.resources import Resources
    from bench.sweeps.sweep import sweep

__all__ = [
    "Dataset",
    "Document",
    "Mention",
    "Model",
    "Resources",
    "Result",
    "Settings",
    "UserError",
    "build_inventory",
    "check",
    "compare",
    "describe",
    "downstream",
    "export",
    "leaderboard",
    "load",
    "load_model",
    "load_plugins",
    "load_result",
    "mine",
    "register_dataset",
    "register_model",
    "run",
    "save_model",
    "score",
    "sweep",
    "train",
    "tune",
]

# A name is imported on first use.
_MODULES = {
    "adapters.base": ["Model"],
    "adapters.storage": ["load_model", "save_model"],
    "data.inventories.selection": ["build_inventory"],
    "data.mining.miner": ["mine"],
    "errors": ["UserError"],
    "expansion.expander": ["load"],
    "expansion.training": ["train"],
    "extrinsic.experiment": ["downstream"],
    "harness.external": ["export", "score"],
    "harness.results": ["Result", "load_result"],
    "harness.conformance": ["check"],
    "harness.runner": ["run", "tune"],
    "plugins": ["load_plugins"],
    "records": ["Dataset", "Document", "Mention"],
    "registry": ["register_dataset", "register_model"],
    "report.boards.publish": ["leaderboard"],
    "report.comparison": ["compare"],
    "report.description": ["describe"],
    "settings": ["Settings"],
    "sweeps.sweep": ["sweep"],
    "supervision.resources": ["Resources"],
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"bench.{module}"), name)
    raise AttributeError(f"module 'bench' has no attribute '{name}'")
