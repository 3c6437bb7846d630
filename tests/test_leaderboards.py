import csv
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import bench
from bench.errors import UserError
from tests.helpers import CORPUS, NOTES, ONTOLOGY, read_jsonl, write_corpus, write_labelled, write_table


@pytest.fixture
def run():
    def call(model, corpus=CORPUS, **options):
        return bench.run(model, NOTES, corpus=corpus, ontology=ONTOLOGY, **options)

    return call


def boards():
    (page,) = (page for page in bench.leaderboard(figures=False) if page.boards)
    return page.boards


def test_a_board_averages_seeds_marks_ties_and_never_merges_changed_settings(run):
    seeds = [run("svm", seed=seed, settings={"rows_per_sense": 9}) for seed in (0, 1)]
    plain, *_ = run("svm"), run("majority"), run("svm", settings={"window": 39})
    (board,) = boards()
    rows = {(row.model, *row.notes): row for row in board.rows}
    assert [row.seeds for row in (rows["svm", "rows_per_sense=9"], rows[("svm",)])] == [[0, 1], [0]]
    capped = rows["svm", "rows_per_sense=9"].metrics["macro_f1"]
    values = [result.metrics["macro_f1"] for result in seeds]
    assert (capped.value, capped.deviation) == pytest.approx(
        (sum(values) / 2, abs(values[0] - values[1]) / 2**0.5), abs=1e-6
    )
    estimate = rows[("svm",)].metrics["macro_accuracy"]
    assert estimate.low < plain.metrics["macro_accuracy"] < estimate.high
    assert [row.as_good_as_best for row in (*board.rows[:2], rows[("majority",)])] == [True, True, False]
    assert rows[("majority",)].p_value == pytest.approx(3 / 1000), "the least, corrected for three tests"


def test_only_like_runs_are_ranked_together(run):
    other = write_corpus("other.jsonl", [row["text"] for row in read_jsonl(CORPUS)[::2]])
    for corpus in (CORPUS, other):
        run("svm", corpus)
        run("finley", corpus, track="supervised", settings={"sampler": "relatives", "vector_epochs": 2})
    run("majority", track="supervised")
    found = sorted((b.track, b.corpus, sorted(row.model for row in b.rows)) for b in boards())
    assert found == [
        ("distant", ["corpus.jsonl"], ["svm"]),
        ("distant", ["other.jsonl"], ["svm"]),
        ("supervised", ["corpus.jsonl"], ["finley", "majority"]),
        ("supervised", ["other.jsonl"], ["finley", "majority"]),
    ]
    Path("senses.csv").write_text("abbreviation,sense\nRA,room air\n")
    run("majority", track="supervised", inventory="senses.csv")
    assert len(boards()) == 5


def test_scores_come_from_the_predictions_and_old_code_gives_way(run):
    result = run("svm")
    stale = Path(shutil.copytree(result.path, result.path.with_name("stale"))) / "result.json"
    fields = json.loads(stale.read_text())
    stale.write_text(
        json.dumps(fields | {"seed": 1, "created": "2020", "digests": fields["digests"] | {"code": "old"}})
    )
    (result.path / "result.json").write_text(json.dumps(fields | {"metrics": {"macro_accuracy": 1}}))
    ((row,),) = (board.rows for board in boards())
    assert (row.seeds, row.metrics["macro_accuracy"].value) == (
        [0],
        round(result.metrics["macro_accuracy"], 6),
    )


def test_pages_figures_and_unrun_datasets_without_torch(run):
    bench.run("svm", "sample")
    for model in ("svm", "majority"):
        run(model, track="supervised")
    command = [sys.executable, "-X", "importtime", "-m", "bench", "leaderboard"]
    assert "torch" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr
    pages = Path("leaderboards")
    for page in pages.glob("*.md"):
        assert all((pages / link).exists() for link in re.findall(r"\]\((.+?)\)", page.read_text()))
    assert len(list(pages.glob("figures/*.png"))) == 4
    assert not (pages / "sample.md").exists()
    assert re.search(r"--dataset umn\n.*Published figures.*88\.34", (pages / "umn.md").read_text(), re.DOTALL)
    Path("README.md").write_text("Mine")
    with pytest.raises(UserError, match="would be replaced"):
        bench.leaderboard(out=".")


HOSTILE = "=a|b <script>x</script> *c* $d$ [e](f)"


def test_names_stay_text_in_every_output(cli):
    notes = write_labelled(
        "notes.jsonl", [f"{n} {{RA={sense}}}" for n, sense in enumerate([HOSTILE, "x"] * 3)]
    )
    bench.run("majority", notes, track="supervised")
    answers = write_table("answers.csv", [["id", "start", "sense"], [0, 2, HOSTILE], [1, 2, HOSTILE]])
    assert cli("score", answers, "--name", HOSTILE, "--dataset", notes, "--track", "supervised")[0] == 0
    bench.leaderboard()
    html = MarkdownIt("gfm-like", {"linkify": False}).render(Path("leaderboards/notes.jsonl.md").read_text())
    assert "<td>=a|b &lt;script&gt;x&lt;/script&gt; *c* $d$ [e](f) (training data unverified)</td>" in html
    table = list(csv.DictReader(Path("leaderboards/notes.jsonl.csv").read_text().splitlines()))
    assert {row["model"] for row in table} == {f"'{HOSTILE}", "majority"}
    assert "[e](f)" in cli("compare", HOSTILE, "majority", "--dataset", notes)[1]
    assert HOSTILE in cli("errors", HOSTILE, "--dataset", notes)[1]
    bench.export(notes, "out")
    assert f"'{HOSTILE}" in Path("out/inventory.tsv").read_text()


def test_an_exported_dataset_is_answered_elsewhere_and_joins_its_board(run):
    own = run("svm", track="supervised")
    notes = read_jsonl(bench.export(NOTES, "out") / "mentions.jsonl")
    assert {note["id"]: note["fold"] for note in notes} == {p.document: p.fold for p in own.predictions()}
    rows = [[note["id"], m["start"], m["sense"].upper()] for note in notes for m in note["mentions"]]
    path = write_table("answers.xlsx", [["ID", "Start", "Sense"], *rows[2:], [*rows[1][:2], "no such sense"]])
    result = bench.score(path, "an-llm", NOTES, track="supervised")
    assert (result.n_unanswered, result.metrics["micro_accuracy"]) == (2, 159 / 161)
    assert str(Path.cwd()) not in (result.path / "result.json").read_text()
    ((first, second),) = (board.rows for board in boards())
    assert (first.model, first.notes, first.fit_seconds, second.model) == (
        "an-llm",
        ["training data unverified"],
        None,
        "svm",
    )
    for bad, message in (([rows[0][0], 9999, "x"], "has no mention"), ([*rows[0][:2], "x"], "another sense")):
        with pytest.raises(UserError, match=f"line 3: .*{message}"):
            bench.score(
                write_table("bad.csv", [["id", "start", "sense"], rows[0], bad]), "x", NOTES, track="distant"
            )


def test_compare(run, cli):
    svm, majority = run("svm"), run("majority")
    run("svm", settings={"window": 2})
    compared = bench.compare("svm", "majority", NOTES)
    difference = compared.metrics["macro_accuracy"]
    assert (difference.first, difference.second) == (
        svm.metrics["macro_accuracy"],
        majority.metrics["macro_accuracy"],
    )
    assert 0 < difference.low < difference.first - difference.second < difference.high
    assert max(difference.p_value, compared.wilcoxon_p_value) < 0.05
    gained = 161 * (svm.metrics["micro_accuracy"] - majority.metrics["micro_accuracy"])
    assert sum(c.second - c.first for c in compared.confusions) == pytest.approx(gained)
    assert bench.compare(svm.path, svm.path, NOTES).metrics["macro_f1"].p_value == 1

    supervised = [run(model, track="supervised") for model in ("svm", "majority")]
    assert "Give --track" in cli("compare", "svm", "majority", "--dataset", NOTES)[2]
    assert (
        "no runs with the same mentions"
        in cli("compare", svm.path, supervised[1].path, "--dataset", NOTES)[2]
    )
    assert "Did you mean svm" in cli("compare", "svn", "majority", "--dataset", NOTES)[2]


def test_errors_reads_the_text_from_the_dataset_that_was_run(cli):
    texts = [*(f"w{n} on {{RA=room air}}" for n in range(5)), "a big\n{RA=right atrium} seen"]
    bench.run("majority", write_labelled("notes.jsonl", texts), track="supervised")
    assert cli("errors", "majority", "--dataset", "notes.jsonl")[1].splitlines() == [
        "5, 6: right atrium, but got room air (1.00)",
        "    a big [RA] seen",
        "1 of 1 mistakes.",
    ]
    write_labelled("notes.jsonl", texts[::-1])
    assert "not as it was" in cli("errors", "majority", "--dataset", "notes.jsonl")[2]
