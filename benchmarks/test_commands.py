"""Every command, through the CLI and Python, on an input and on one ten times as large.

The inputs are cut from `casereports` and its corpus. Python's time is that of a first call, with its imports.
"""

import json
import os
import subprocess
import sys
import time
from dataclasses import asdict

import pytest

from bench.data.inventories.files import write_inventory
from bench.data.sources import CorpusSource
from bench.data.tables.writing import write_table
from benchmarks.runs import load

DATA = "--dataset notes.jsonl"
SOURCES = "--inventory senses.tsv --corpus corpus.jsonl"
KEYWORDS = "inventory='senses.tsv', corpus='corpus.jsonl'"
# In order: the first fills the cache, and later ones read earlier ones' results.
COMMANDS = {
    "run, first": (f"run --model hybrid {DATA} {SOURCES}", None),
    "run": (
        f"run --model hybrid {DATA} {SOURCES} --force",
        f"run('hybrid', NOTES, {KEYWORDS}, force=True)",
    ),
    "sweep": (
        f"sweep --model svm --model majority {DATA} --track supervised",
        "sweep(['svm', 'majority'], [NOTES], track='supervised', results='other')",
    ),
    "tune": (
        f"tune --model finley {DATA} --trials 3",
        "tune('finley', NOTES, trials=3, seed=1, results='other')",
    ),
    "compare": (f"compare svm majority {DATA}", "compare('svm', 'majority', NOTES)"),
    "errors": (f"errors svm {DATA}", None),
    "leaderboard": ("leaderboard", "leaderboard()"),
    "export": (f"export {DATA} --out task", "export(NOTES, 'task', force=True)"),
    "score": (
        f"score answers.csv --name ours {DATA} --track distant",
        "score('answers.csv', 'ours', NOTES, track='distant', results='other')",
    ),
    "describe": (f"describe notes.jsonl {SOURCES}", f"describe(NOTES, {KEYWORDS})"),
    "mine": ("mine --corpus corpus.jsonl --out mined", "mine('corpus.jsonl', 'mined', force=True)"),
    "inventory": (
        "inventory mined/inventory.tsv --out all.tsv",
        "build_inventory('mined/inventory.tsv', 'all.tsv', force=True)",
    ),
    "train": ("train --corpus corpus.jsonl --out model", "train('hybrid', 'model', corpus='corpus.jsonl')"),
    "expand": (
        "expand --model model notes.jsonl --out out.jsonl",
        "load('model').expand_all(json.loads(line)['text'] for line in open(NOTES))",
    ),
    "downstream": ("downstream --model model --notes labels.csv", "downstream('model', 'labels.csv')"),
    "check": ("check hybrid", "check('hybrid')"),
    "list": ("list models", None),
    "fetch": ("fetch mesh", None),
}
SCRIPT = """
import bench, collections.abc, json
NOTES = 'notes.jsonl'
if isinstance(outcome := bench.{}, collections.abc.Iterator):
    list(outcome)
"""


def write_inputs(folder, data, notes, corpus):
    (folder / "notes.jsonl").write_text("".join(json.dumps(asdict(note)) + "\n" for note in notes))
    (folder / "corpus.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in corpus))
    write_inventory(data.inventory, folder / "senses.tsv")
    answers = ([note.id, mention.start, mention.sense] for note in notes for mention in note.mentions)
    write_table(folder / "answers.csv", [["id", "start", "sense"], *answers])
    write_table(
        folder / "labels.csv", [["text", "label"], *([n.text, n.mentions[0].abbreviation] for n in notes)]
    )


@pytest.mark.parametrize(("n_notes", "n_documents"), [(150, 500), (1500, 5000)])
def test_every_command(benchmark, report, tmp_path, n_notes, n_documents):
    data = load("casereports")
    corpus = [document.text for document in CorpusSource("multiclinsum").documents()][:n_documents]
    write_inputs(tmp_path, data, data.documents[:n_notes], corpus)

    def seconds(*arguments):
        started = time.perf_counter()
        environment = os.environ | {"BENCH_CACHE": str(tmp_path / "cache")}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return round(time.perf_counter() - started, 1)

    def every_command():
        for name, (command, call) in COMMANDS.items():
            times = [seconds("-m", "bench", *command.split())]
            times += [seconds("-c", SCRIPT.format(call))] if call else []
            report(**{name: times})

    benchmark.pedantic(every_command)
