import os
import shutil

import pytest
from hypothesis import settings

import bench
from bench import registry
from tests.helpers import QUICK

os.environ["HF_HUB_OFFLINE"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def isolated(shared_cache, tmp_path, monkeypatch):
    """No test touches the user's cache, mirror or working folder, or keeps what it registers."""
    monkeypatch.setenv("BENCH_CACHE", str(shared_cache))
    monkeypatch.delenv("BENCH_MIRROR", raising=False)
    monkeypatch.chdir(tmp_path)
    yield
    for cards in registry._registered.values():
        cards.clear()
    shutil.rmtree(shared_cache / "runs", ignore_errors=True)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def resources_of():
    """What the harness gives to `fit`, for the last fold of a run with these arguments."""

    def capture(dataset="sample", settings=None, **options):
        given = []

        @bench.register_model("capture")
        class Capture(bench.Model):
            def fit(self, labelled, resources):
                given.append(resources)

            def predict(self, documents):
                return [{} for document in documents for _ in document.mentions]

        quick = {"vector_epochs": QUICK["vector_epochs"]}
        bench.run("capture", dataset, settings=quick | (settings or {}), force=True, **options)
        return given[-1]

    return capture


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command in this process: its exit code, standard output and standard error."""
    from bench.cli.main import main

    def call(*arguments):
        monkeypatch.setattr("sys.argv", ["bench", *map(os.fspath, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        return exit_.value.code, *capsys.readouterr()

    return call


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    from tests.checkpoints import write_checkpoint

    return str(write_checkpoint(tmp_path_factory.mktemp("encoders") / "tiny"))
