"""The bundled, model-written notes that run without a download."""

from dataclasses import replace
from pathlib import Path

from bench.cards import bundled
from bench.data.inventory import read_inventory
from bench.data.jsonl import read_labelled
from bench.records import Dataset


def read(path: Path) -> Dataset:
    return replace(read_labelled(path), inventory=read_inventory(bundled("sample/inventory.tsv")))
