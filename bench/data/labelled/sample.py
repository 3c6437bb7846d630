"""The bundled, model-written notes that run without a download."""

from dataclasses import replace
from pathlib import Path

from bench.cards import bundled
from bench.data.inventories.files import read_inventory
from bench.data.labelled import users
from bench.records import Dataset


def read(path: Path) -> Dataset:
    return replace(users.read(path), inventory=read_inventory(bundled("sample/inventory.tsv")))
