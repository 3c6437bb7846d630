"""The measurements in docs/hybrid.md: accuracy under harder conditions, abstention, and the ablation.

python -m benchmarks.hybrid FOLDER [accuracy|paper|abstention|ablation…] [--part dev], where FOLDER holds
casi_cva.txt and pmc_trials.jsonl.gz.
"""

import argparse
import tempfile
from functools import cached_property
from pathlib import Path

import numpy as np

import bench
import benchmarks.trials  # noqa: F401
from bench.data.inventories.files import write_inventory
from bench.data.inventories.selection import load_inventories
from bench.data.inventories.senses import make_sense
from bench.data.sources import CorpusSource, OntologySource, load_inventory
from bench.expansion.calibration import calibration_error
from bench.harness.benchmark import Benchmark
from bench.harness.materials import Materials
from bench.records import mentions_of
from bench.report.metrics import Outcomes
from bench.report.statistics import bootstrap, group_numbers, interval

ABLATIONS = {
    "everything": {},
    "synonyms": {"synonyms": False},
    "relatives_by_need": {"relatives_by_need": False},
    "name_weight": {"name_weight": 0},
    "definitions": {"definitions": False},
    "self_training": {"self_training": False},
    "frequency_weight": {"frequency_weight": 0},
    "agreement": {"agreement": False},
}


class Measurements:
    def __init__(self, data, part, work):
        self.part, self.work = part, work
        self.mtsamples = Benchmark.load(Materials.of("mtsamples"))
        self.inventory = self.mtsamples.inventory
        names_only = {a: tuple(make_sense(a, s.name) for s in senses) for a, senses in self.inventory.items()}
        sources = [CorpusSource("multiclinsum")], [OntologySource("mesh", all_terms=False)]
        enlarged = load_inventories([self.written("own", self.inventory), "default"], *sources)
        self.conditions = {
            "mtsamples": {"dataset": "mtsamples"},
            "no spellings": {"dataset": "mtsamples", "inventory": self.written("names", names_only)},
            "more candidates": {"dataset": "mtsamples", "inventory": self.written("enlarged", enlarged)},
            "casereports": {"dataset": "casereports"},
            "trials": {"dataset": "trials", "data": data / "pmc_trials.jsonl.gz"},
        }
        if part == "test":
            self.conditions["CVA"] = {"dataset": "casi", "data": data / "casi_cva.txt"}

    def written(self, name, inventory):
        write_inventory(inventory, path := self.work / f"{name}.tsv")
        return path

    def score(self, model, condition, settings=None):
        result = bench.run(model, **self.conditions[condition], settings=settings, results=self.work)
        predictions = [p for p in result.predictions() if p.part in (self.part, None)]
        outcomes = Outcomes.of(predictions)
        value, (resampled,) = (
            outcomes.score()["macro_accuracy"],
            bootstrap([outcomes], group_numbers(predictions)),
        )
        return [100 * x for x in (value, *interval(value, resampled["macro_accuracy"]))], len(predictions)

    def accuracy(self, model="hybrid"):
        for condition in self.conditions:
            (value, low, high), size = self.score(model, condition)
            print(f"{model} | {condition} | {size} | {value:.1f} ({low:.1f} to {high:.1f})", flush=True)

    def paper(self):
        self.accuracy("cnn_relatives_hp")

    def ablation(self):
        print("without", *self.conditions, sep=" | ")
        for name, settings in ABLATIONS.items():
            scores = (self.score("hybrid", condition, settings)[0][0] for condition in self.conditions)
            print(name, *(f"{score:.1f}" for score in scores), sep=" | ", flush=True)

    @cached_property
    def mentions(self):
        return [(d, m) for d, m in mentions_of(self.mtsamples.documents) if m.part == self.part]

    def expanded(self, inventory, mentions):
        """What `expand` says of each mention, from the note's text alone. None if it is not found."""
        expander = bench.train("hybrid", self.work / "model", inventory=inventory)
        expansions = expander.expand_all(document.text for document, _ in mentions)
        return [
            next((found for found in expansion["mentions"] if found["start"] == mention.start), None)
            for (_, mention), expansion in zip(mentions, expansions, strict=True)
        ]

    def abstention(self):
        for name, inventory in (("own", self.work / "own.tsv"), ("default", "default")):
            self.report(name, load_inventory(inventory), self.expanded(inventory, self.mentions))
        wrong = []
        # Each round removes one sense of every abbreviation.
        for place in range(max(map(len, self.inventory.values()))):
            removed = {(a, senses[place].name) for a, senses in self.inventory.items() if place < len(senses)}
            if mentions := [(d, m) for d, m in self.mentions if m.label in removed]:
                left = {
                    a: tuple(s for s in its if (a, s.name) not in removed)
                    for a, its in self.inventory.items()
                }
                found = self.expanded(self.written("less", left), mentions)
                wrong += [bool(f and f["sense"] and f["source"] == "model") for f in found]
        print(f"gold sense removed | wrongly expanded {np.mean(wrong):.1%} of {len(wrong)}", flush=True)

    def report(self, name, inventory, found):
        gold = {(a, s.name): set(s.spellings) for a, senses in self.inventory.items() for s in senses}

        def is_right(mention, sense):
            """Another inventory may have another name for the sense."""
            spellings = {p for s in inventory[mention.abbreviation] if s.name == sense for p in s.spellings}
            return sense == mention.sense or bool(spellings & gold[mention.label])

        scored = [(m, f) for (_, m), f in zip(self.mentions, found, strict=True) if f and f["probability"]]
        right = [is_right(m, f["sense"] or next(iter(f["alternatives"]), {}).get("sense")) for m, f in scored]
        given = [ok for ok, (_, f) in zip(right, scored, strict=True) if f["sense"]]
        error = calibration_error([f["probability"] for _, f in scored], right)
        print(
            f"{name} inventory | found {len(scored)} of {len(found)} | "
            f"answers {len(given) / len(found):.1%} | right {np.mean(given):.1%} "
            f"({sum(given)} of {len(given)}) | calibration error {error:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*", default=["accuracy", "paper", "abstention", "ablation"])
    parser.add_argument("--part", default="test")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        measurements = Measurements(arguments.folder, arguments.part, Path(work))
        for table in arguments.tables:
            getattr(measurements, table)()
