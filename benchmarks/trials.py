"""`trials`: the recipe of `casereports` on trial reports, which are outside the training corpus.

Its 51 abbreviations are in neither open test set. `bench mine` found their senses, and a model reviewed them.
"""

from pathlib import Path

import bench
from bench.data.inventories.files import read_inventory
from bench.data.labelled import casereports
from bench.data.mining.miner import hashed_documents
from bench.data.sources import CorpusSource


@bench.register_dataset("trials", description="Abbreviations that trial reports define and then use")
def trials(path):
    inventory = read_inventory(Path(__file__).with_name("trials_inventory.tsv"))
    return casereports.build(hashed_documents([CorpusSource(path)], "Reading"), inventory)
