"""Reading generated files in the formats of MeDAL, MIMIC-III and UMLS, at a quarter of full size and whole.

Their words are MultiClinSum's. Each file is read from an empty cache, and then again.
"""

import csv
import random
import shutil
import sys
import time
from itertools import count, cycle

import pytest

from bench.data.sources import CorpusSource, OntologySource, load_inventory, load_ontology, read_dataset
from bench.harness.materials import Materials
from bench.supervision.store import store_of
from benchmarks.processes import run_python

BYTES = 2_000_000_000
UMLS_ROWS = 10_000_000


def write_until(path, size, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer, written = csv.writer(file), 0
        writer.writerow(header.split())
        while written < size:
            written += writer.writerow(next(rows))
    return path


def write_medal(folder, texts, share):
    labels = [(short, sense.name) for short, senses in load_inventory("adam").items() for sense in senses]
    draw = random.Random(0)

    def rows():
        for number, text in zip(count(), cycle(texts)):
            words = [f"n{number}", *text.lower().split()[:160]]
            places = sorted(draw.sample(range(len(words)), min(3, len(words))))
            chosen = [labels[int(len(labels) * draw.random() ** 3)] for _ in places]
            for place, (short, _) in zip(places, chosen, strict=True):
                words[place] = short.replace(" ", "")
            yield " ".join(words), "|".join(map(str, places)), "|".join(sense for _, sense in chosen)

    return write_until(folder / "full_data.csv", share * BYTES, "TEXT LOCATION LABEL", rows())


def write_mimic(folder, texts, share):
    header = "ROW_ID SUBJECT_ID HADM_ID CHARTDATE CHARTTIME STORETIME CATEGORY DESCRIPTION CGID ISERROR TEXT"
    wrapped = [text[:2000].replace(". ", ".\n") for text in texts]
    rows = (
        [n, n // 45, "", "2150-01-02", "", "", "Nursing", "Report", "", "", f"[**Name {n}**] {n}\n{text}"]
        for n, text in zip(count(), cycle(wrapped))
    )
    return write_until(folder / "NOTEEVENTS.csv", share * BYTES, header, rows)


def write_umls(folder, texts, share):
    """Every name is English and kept, and every link is a parent's or child's: the most that can be."""
    words, draw, n_rows = " ".join(texts[:4000]).split(), random.Random(0), int(share * UMLS_ROWS)
    words = [word for word in words if "|" not in word]
    n_concepts = n_rows // 3
    with (folder / "MRCONSO.RRF").open("w", encoding="utf-8") as file:
        for row in range(n_rows):
            name = " ".join(draw.choices(words, k=draw.randint(2, 7)))
            file.write(f"C{row // 3:07}|ENG|P|L{row}|PF|S{row}|Y|A{row}||||MSH|MH|D{row}|{name}|0|N||\n")
    with (folder / "MRREL.RRF").open("w") as file:
        for row in range(n_rows):
            child = draw.randrange(1, n_concepts)
            # One link in fifty points anywhere, which makes cycles.
            parent = draw.randrange(n_concepts if row % 50 == 0 else child // 8 + 1)
            file.write(f"C{child:07}|A1|AUI|PAR|C{parent:07}|A2|AUI|inverse_isa|R{row}||MSH|MSH||N|N||\n")
    return folder


def read(kind, path):
    if kind == "medal":
        assert read_dataset(Materials.of("medal", path).dataset, None).documents
    elif kind == "mimic":
        assert len(store_of([CorpusSource(path)]))
    else:
        assert len(load_ontology([OntologySource(path, all_terms=False)]).ancestors("C0700000")) > 1


@pytest.fixture(scope="module")
def texts():
    return [document.text for document in CorpusSource("multiclinsum").documents()]


@pytest.mark.benchmark(group="large files")
@pytest.mark.parametrize("share", [0.25, 1])
@pytest.mark.parametrize("kind", ["medal", "mimic", "umls"])
def test_read(benchmark, report, tmp_path, texts, kind, share):
    (folder := tmp_path / "data").mkdir()
    path = {"medal": write_medal, "mimic": write_mimic, "umls": write_umls}[kind](folder, texts, share)
    time.sleep(2)  # The digest of a file that was written this moment is not remembered.
    command, cache = (
        ["-m", "benchmarks.test_large_files", kind, path],
        {"BENCH_CACHE": str(tmp_path / "cache")},
    )
    peak = benchmark.pedantic(run_python, command, cache)
    started = time.perf_counter()
    run_python(*command, **cache)
    report(peak_megabytes=peak, seconds_from_cache=round(time.perf_counter() - started, 1))
    shutil.rmtree(tmp_path)


if __name__ == "__main__":
    read(*sys.argv[1:])
