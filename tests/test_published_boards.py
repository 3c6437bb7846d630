"""The pages in leaderboards/ are what their results give."""

import json
import re
from pathlib import Path

import pytest

import bench
from bench.report.boards.entries import saved_runs
from benchmarks.boards import cells
from tests.helpers import ROOT

BOARDS = ROOT / "leaderboards"
FIGURE = re.compile(r"\n\n!\[\w+\]\((figures/[^)]+)\)")


def numbers_apart(text):
    """Float32 sums differ between processors in the last digits of an interval."""
    return re.split(r"\d+\.\d+", text), [float(number) for number in re.findall(r"\d+\.\d+", text)]


def test_the_pages_agree_with_the_results():
    bench.leaderboard(BOARDS / "results", "again", figures=False)
    written = {path.name for path in Path("again").iterdir()}
    assert written == {path.name for path in BOARDS.iterdir() if path.is_file()}
    for name in written:
        published, again = ((folder / name).read_text(encoding="utf-8") for folder in (BOARDS, Path("again")))
        assert all((BOARDS / figure).exists() for figure in FIGURE.findall(published))
        if name.endswith(".md"):
            assert FIGURE.sub("", published) == again
        else:
            (words, numbers), (expected_words, expected) = numbers_apart(published), numbers_apart(again)
            assert (words, numbers) == (expected_words, pytest.approx(expected, abs=1e-4))


def test_the_results_are_the_listed_runs_and_whole():
    results = [run.result for run in saved_runs(BOARDS / "results")]
    assert {(r.model, r.dataset, r.track, r.seed) for r in results} == {cell[:4] for cell in cells()}
    assert not any(result.resumed or result.partial for result in results)


@pytest.mark.parametrize("dataset", ["mtsamples", "casereports"])
def test_the_readme_repeats_the_boards(dataset):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    distant = json.loads((BOARDS / f"{dataset}.json").read_text())["boards"][0]
    scores = {row["model"]: row["metrics"]["macro_accuracy"]["value"] for row in distant["rows"]}
    for model in ("svm", "cnn_relatives_hp", "hybrid"):
        (row,) = (line for line in readme.splitlines() if line.startswith(f"| `{model}`"))
        assert f"| {100 * scores[model]:.1f} |" in row
