"""Work is reused only when nothing that affects it has changed, and survives a kill."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import bench
from bench.adapters.cnn.settings import CnnSettings
from bench.cache import cached
from tests.helpers import CORPUS, INVENTORY, NOTES, ONTOLOGY, QUICK, answers, read_jsonl, write_jsonl

SMALL = QUICK | {
    "vector_epochs": 2,
    "vector_size": 16,
    "epochs": 4,
    "learning_rate": 0.001,
    "pretrain_batch_size": 4,
    "pretrain_epochs": 2,
}


@pytest.fixture
def run():
    """The whole pipeline on two abbreviations, from files in the working folder that a test may edit."""
    for path in (CORPUS, NOTES, ONTOLOGY):
        shutil.copy(path, path.name)
    rows = INVENTORY.read_text().splitlines(keepends=True)
    Path("inventory.tsv").write_text(
        "".join(row for row in rows if row.startswith(("abbreviation", "RA", "IVF")))
    )
    files = {"corpus": "corpus.jsonl", "ontology": "ontology.obo", "inventory": "inventory.tsv"}

    def call(model="cnn_relatives_hp", settings=None, **options):
        return bench.run(model, "notes.jsonl", settings=SMALL | (settings or {}), **files, **options)

    return call


def edit(name, old, new):
    """Keeps the file's time, and in most uses its size."""
    before, text = Path(name).stat(), Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))
    os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))


def assert_as_from_an_empty_cache(run, monkeypatch, before, **options):
    warm = run(**options)
    monkeypatch.setenv("BENCH_CACHE", "empty")
    assert answers(warm) == answers(run(results="fresh", **options))
    assert answers(warm) != answers(before)
    assert warm.path != before.path


CHANGES = {
    "sampler": "swr", "window": 4, "rows_per_term": 6, "rows_per_sense": 9, "validation_share": 0.4,
    "held_out_share": 0, "relatives": 2, "vector_epochs": 3, "vector_size": 12, "vector_min_documents": 6,
    "local_window": 1, "global_context": False, "filters": 7, "embedding_size": 9, "epochs": 1,
    "learning_rate": 0.1, "trials": 9, "min_temperature": 1.9, "max_temperature": 0.51, "seeds": 7,
    "pretrain": False, "pretrain_radius": 0, "pretrain_neighbours": 2, "pretrain_epochs": 4,
    "pretrain_learning_rate": 0.05, "pretrain_batch_size": 5,
}  # fmt: skip


def test_every_setting_is_covered_here():
    covered_apart = {
        "all_terms",
        "vectors",
        "vector_trainer",
        "exact",
        "device",
        "workers",
        "content_words",
        "temperature",
    }
    assert set(CHANGES) | covered_apart == set(CnnSettings.model_fields)


@pytest.mark.parametrize("name", CHANGES)
def test_a_changed_setting_meets_no_stale_cache(run, monkeypatch, name):
    assert_as_from_an_empty_cache(run, monkeypatch, run(), settings={name: CHANGES[name]})


@pytest.mark.parametrize("options", [{"seed": 1}, {"track": "supervised"}])
def test_a_changed_option_meets_no_stale_cache(run, monkeypatch, options):
    assert_as_from_an_empty_cache(run, monkeypatch, run(), **options)


def test_all_terms_meets_no_stale_cache(run, monkeypatch):
    edit("ontology.obo", "name: right atrium\n", 'name: right atrium\nsynonym: "patient" RELATED []\n')
    assert_as_from_an_empty_cache(run, monkeypatch, run(), settings={"all_terms": True})


def test_exact_is_its_own_run(run):
    fast, exact = run(), run(settings={"exact": True})
    assert fast.path != exact.path
    assert set(exact.changed_settings) - set(fast.changed_settings) == {"exact"}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("corpus.jsonl", "room air", "room aid"),
        ("notes.jsonl", " the ", " was "),
        ("inventory.tsv", "\troom air\troom air", "\troom air\tpatients"),
        ("ontology.obo", "is_a:", "xref:"),
        ("ontology.obo", "name: e", "name: x"),
    ],
)
def test_an_edited_input_meets_no_stale_cache(run, monkeypatch, name, old, new):
    before = run()
    edit(name, old, new)
    assert_as_from_an_empty_cache(run, monkeypatch, before)


def test_edited_vectors_meet_no_stale_cache(run, monkeypatch):
    Path("words.vec").write_text("the 1 0\nwith 0 1\nair 1 1\nfluids 2 1\natrium 1 3\n")
    options = {"settings": {"vectors": "words.vec"}}
    before = run(**options)
    edit("words.vec", "the 1 0", "the 0 5")
    assert_as_from_an_empty_cache(run, monkeypatch, before, **options)


def test_a_new_test_note_leaves_the_cached_corpus(run):
    assert run().counts["corpus documents withheld"] == 0
    note = {"text": f"RA {read_jsonl(CORPUS)[0]['text']}", "mentions": [{"start": 0, "end": 2, "sense": "a"}]}
    write_jsonl("notes.jsonl", [*read_jsonl(NOTES), note])
    assert run().counts["corpus documents withheld"] == 1


def test_an_edited_copy_of_a_named_dataset_is_read_again():
    def gold():
        result = bench.run("majority", "casi", data="casi.txt", corpus=CORPUS)
        return [prediction.gold for prediction in result.predictions()]

    Path("casi.txt").write_text("RA|room air|RA|3|4||on RA\n")
    assert gold() == gold() == ["room air"]
    edit("casi.txt", "room air", "right atrium")
    assert gold() == ["right atrium"]


def test_an_edited_model_is_fitted_again(tmp_path):
    def accuracy(sense):
        Path("mine.py").write_text(
            "import bench\n@bench.register_model('mine')\nclass Mine(bench.Model):\n"
            "    def fit(self, labelled, resources): pass\n"
            f"    def predict(self, notes): return [{{'{sense}': 1}} for n in notes for _ in n.mentions]\n"
            "print(bench.run('mine', 'sample').metrics['micro_accuracy'])\n"
        )
        return float(subprocess.check_output([sys.executable, "mine.py"]))

    assert accuracy("sodium") > accuracy("nothing") == 0


def test_a_saved_run_is_returned_and_force_fits_again(run):
    first = run()
    assert run(settings={"workers": 2}) == first
    forced = run(force=True)
    assert forced.timings != first.timings
    assert (forced.path, answers(forced)) == (first.path, answers(first))


def test_another_model_reuses_the_scan_vectors_and_pretraining(run, empty_cache):
    def entries():
        return {path: path.stat().st_mtime_ns for path in empty_cache.glob("*/*/*")}

    run()
    built = entries()
    assert {path.parent.parent.name for path in built} >= {"corpora", "scans", "vectors", "pretraining"}
    run("cnn_swr_global", {"pretrain": True})
    run("cnn_control", force=True)
    run(track="supervised")
    assert entries() == built


def test_a_failed_build_leaves_no_entry():
    def fail(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("test", "key", fail)
    entry = cached("test", "key", lambda folder: (folder / "whole").touch())
    assert [path.name for path in entry.iterdir()] == ["whole"]


@pytest.mark.parametrize(
    ("track", "milestone"),
    [
        ("distant", "vectors/.*.unfinished/corpus.txt"),
        ("distant", "runs/*/fold0/fit/*.safetensors"),
        ("supervised", "runs/*/fold1/fit/*.safetensors"),
    ],
)
def test_a_killed_run_resumes_to_the_same_result(monkeypatch, tmp_path, track, milestone):
    settings = QUICK | {"trials": 6}
    whole = bench.run("cnn_relatives_hp", "sample", track=track, settings=settings, results="whole")

    monkeypatch.setenv("BENCH_CACHE", "cache")
    command = ["run", "--model", "cnn_relatives_hp", "--dataset", "sample", "--track", track]
    command += [f"--set={name}={value}" for name, value in settings.items()]
    with subprocess.Popen([sys.executable, "-m", "bench", *command]) as process:
        while not any(Path("cache").glob(milestone)) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert not any(Path("results").rglob("result.json"))

    from bench.adapters.cnn import model

    finished, solved, solve = len(list(Path("cache").glob("runs/*/*/fit/*.safetensors"))), [], model.solve
    monkeypatch.setattr(model, "solve", lambda *args: solved.append(1) or solve(*args))
    resumed = bench.run("cnn_relatives_hp", "sample", track=track, settings=settings)
    assert (answers(resumed), resumed.metrics, resumed.folds) == (answers(whole), whole.metrics, whole.folds)
    assert finished + len(solved) == 10 * len(whole.folds)
    assert resumed.resumed == bool(finished)
    assert not any(Path("cache").glob("runs/*/*"))
