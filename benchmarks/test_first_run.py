"""A first run on `mtsamples` from an empty cache, against its fastText training alone."""

import pytest

from bench.settings import Settings
from bench.supervision import fasttext
from benchmarks.processes import run_python
from benchmarks.runs import knowledge_for, load

EPOCHS = 2

pytestmark = pytest.mark.benchmark(group="first run")


def test_fasttext_alone(benchmark, monkeypatch, tmp_path):
    """Only gensim's own work is timed, not the writing of its text."""
    settings, train = Settings(vector_epochs=EPOCHS), fasttext._train_with_gensim
    knowledge = knowledge_for(load("mtsamples"), settings)
    monkeypatch.setattr(
        fasttext, "_train_with_gensim", lambda *arguments: benchmark.pedantic(train, arguments)
    )
    fasttext.train_vectors(knowledge.corpus, knowledge.terms, settings, tmp_path)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("first_run")


@pytest.mark.parametrize("model", ["cnn_relatives_hp", "cnn_control_global", "svm"])
def test_run(benchmark, report, folder, model):
    """The first model finds the cache empty; the others find what it left."""
    command = ["-m", "bench", "run", "--model", model, "--dataset", "mtsamples", "--results", folder]
    command += ["--set", f"vector_epochs={EPOCHS}"]
    report(peak_megabytes=benchmark.pedantic(run_python, command, {"BENCH_CACHE": str(folder / "cache")}))
