"""`expand` against scispaCy's AbbreviationDetector, on the distinct MTSamples notes.

scispaCy pins other versions of our libraries, so it is installed apart: SCISPACY_PYTHON names that Python.
"""

import json
import os
import subprocess
import sys

import pytest

import bench
from bench.extrinsic.notes import read_notes
from benchmarks.processes import run_python

# Each side is timed in a new process, from its first note to its last, after loading.
TIMED = """
import json, sys, time
texts = [json.loads(line)["text"] for line in open(sys.argv[1])]
{}
started = time.perf_counter()
assert sum({})
print(time.perf_counter() - started)
"""
OURS = TIMED.format(
    "import bench; expander = bench.load(sys.argv[2])",
    "len(expansion['mentions']) for expansion in expander.expand_all(texts)",
)
THEIRS = TIMED.format(
    "import spacy, scispacy.abbreviation; nlp = spacy.blank('en'); nlp.add_pipe('abbreviation_detector')",
    "len(doc._.abbreviations) for doc in nlp.pipe(texts)",
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("expansion")
    bench.train("hybrid", folder / "model")
    lines = "".join(json.dumps({"text": note.text}) + "\n" for note in read_notes("mtsamples").documents)
    for times in (1, 10, 30):
        (folder / f"{times}.jsonl").write_text(lines * times)
    return folder


@pytest.mark.skipif("SCISPACY_PYTHON" not in os.environ, reason="SCISPACY_PYTHON is not set")
def test_twice_the_words_a_second_of_scispacy(benchmark, report, folder):
    notes, seconds = folder / "1.jsonl", {"ours": [], "theirs": []}

    def both():
        for side, python, script in (
            ("ours", sys.executable, OURS),
            ("theirs", os.environ["SCISPACY_PYTHON"], THEIRS),
        ):
            seconds[side].append(
                float(
                    subprocess.check_output([python, "-W", "ignore", "-c", script, notes, folder / "model"])
                )
            )

    benchmark.pedantic(both, rounds=5)
    words = sum(len(json.loads(line)["text"].split()) for line in notes.open())
    ours, theirs = (words / sorted(times)[2] for times in seconds.values())
    report(words=words, ours=round(ours), theirs=round(theirs), ratio=round(ours / theirs, 2))
    assert ours >= 2 * theirs


def test_memory_is_flat_in_the_number_of_notes(benchmark, report, folder):
    def expand(times):
        notes, out = folder / f"{times}.jsonl", folder / f"out{times}.jsonl"
        return run_python("-m", "bench", "expand", "--model", folder / "model", notes, "--json", "--out", out)

    megabytes = benchmark.pedantic(lambda: {times: expand(times) for times in (1, 10, 30)})
    report(megabytes=megabytes)
    assert megabytes[30] < 1.05 * megabytes[10]
