import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bench
from bench.registry import data_cards, model_cards
from bench.report.metrics import score
from tests.helpers import (
    CORPUS,
    INVENTORY,
    QUICK,
    ROOT,
    SHARED,
    answers,
    needs_real_data,
    write_corpus,
    write_labelled,
)

CNNS = [
    f"cnn_{sampler}{context}" for sampler in ("control", "swr", "relatives") for context in ("", "_global")
]
MODELS = ["majority", "svm", "finley", *CNNS, "cnn_relatives_hp", "hybrid"]
ENCODERS = ["distilbert", "biobert", "bluebert", "msbert", "scibert", "minilm"]


def test_the_cards_are_the_documented_ones():
    assert set(model_cards()) == {
        *MODELS,
        *(f"{kind}_{name}" for kind in ("token", "text") for name in ENCODERS),
        *("crf", "bilstm", "vote", "clinicalbert_control", "clinicalbert_relatives"),
    }
    assert not data_cards()["sample"].leaderboard


@pytest.mark.parametrize("track", ["distant", "supervised"])
@pytest.mark.parametrize("model", MODELS)
def test_every_model_runs_on_both_tracks(model, track):
    settings = QUICK | {"vector_epochs": 40, "epochs": 40} if model.startswith("cnn") else {}
    result = bench.run(model, "sample", track=track, settings=settings)
    predictions = result.predictions()
    assert (result.n_mentions, result.n_unanswered, len(result.folds)) == (
        161,
        0,
        1 if track == "distant" else 3,
    )
    assert all(sum(prediction.probabilities.values()) == pytest.approx(1) for prediction in predictions)
    assert result.metrics == score(predictions)
    assert bench.load_result(result.path) == result
    assert result.metrics["macro_accuracy"] > (0.3 if model == "majority" else 0.5)


def test_the_whole_method_beats_control_where_senses_are_never_spelled_out():
    def on_unspelled_senses(model):
        unspelled = {"in vitro fertilization", "narcotics anonymous", "morphine sulfate", "extended release"}
        predictions = bench.run(model, "sample", settings={"trials": 3}).predictions()
        return sum(p.predicted == p.gold for p in predictions if p.gold in unspelled)

    assert on_unspelled_senses("cnn_control") == 0
    assert on_unspelled_senses("cnn_relatives_hp") >= 10


def test_the_number_of_workers_changes_no_prediction(monkeypatch):
    monkeypatch.setattr("bench.parallel._SECONDS_WORTH_WORKERS", 0)
    one, two = (
        bench.run("cnn_relatives_hp", "sample", settings=QUICK | {"workers": n}, results=str(n))
        for n in (1, 2)
    )
    assert answers(one) == answers(two)


@pytest.mark.parametrize(
    ("model", "settings"),
    [("finley", {"classifier": "logistic"}), ("svm", {"sampler": "relatives", "window": "note"})],
)
def test_baseline_settings(model, settings):
    result = bench.run(model, "sample", settings=settings)
    assert result.changed_settings == list(settings)
    assert result.metrics["macro_accuracy"] > 0.5


def test_majority_counts_training_rows_not_test_rows():
    notes = write_labelled("notes.jsonl", [f"{n} {{RA=room air}}" for n in range(5)])
    corpus = write_corpus("corpus.jsonl", ["room air", "right atrium a", "right atrium b", "right atrium c"])
    result = bench.run("majority", notes, corpus=corpus, inventory=INVENTORY, settings={"rows_per_term": 1})
    assert result.predictions()[0].probabilities == {
        "rheumatoid arthritis": 0,
        "right atrium": 0.75,
        "room air": 0.25,
    }


@pytest.mark.parametrize("model", ["majority", "svm", "cnn_control"])
def test_what_cannot_be_answered_counts_as_wrong(model):
    Path("senses.csv").write_text(
        "abbreviation,sense\nRA,Room Air\nRA,right atrium\nZZ,zza\nZZ,zzb\nQD,daily\n"
    )
    texts = [
        "Sats 98% on {RA=room air}.",
        "{RA=retinoic acid}",
        "A {ZZ=zza}",
        "B {XX=unlisted}",
        "C {QD=daily}",
    ]
    options = {"corpus": CORPUS, "ontology": "sample_ontology", "settings": {"vector_epochs": 5}}
    result = bench.run(model, write_labelled("notes.jsonl", texts), inventory="senses.csv", **options)
    assert [p.gold for p in result.predictions()][:2] == ["Room Air", "retinoic acid"]
    assert [p.predicted for p in result.predictions()][2:] == [None, None, "daily"]
    assert (result.n_mentions, result.counts["mentions whose sense is not a candidate"]) == (5, 2)
    assert result.metrics["micro_accuracy"] <= 2 / 5


def test_json_is_one_object_on_standard_output(cli):
    code, output, errors = cli("run", "--model", "svm", "--dataset", "sample", "--seed", "3", "--json")
    result = json.loads(output)
    assert (code, result["model"], result["dataset"], result["track"], result["seed"]) == (
        0,
        "svm",
        "sample",
        "distant",
        3,
    )
    assert {"micro_accuracy", "macro_accuracy", "macro_f1", "weighted_f1"} < set(result["metrics"])
    assert all(result["timings"][stage] > 0 for stage in ("prepare", "fit", "predict"))
    assert (result["corpus"], result["ontology"]) == (["sample_corpus"], [])
    assert {"python", "torch", "scikit-learn"} < set(result["packages"])
    assert "Fitting" in errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--model cnn_relative --dataset sample", "Did you mean cnn_relatives"),
        ("--model svm --dataset mtsample", "Did you mean mtsamples"),
        ("--model svm --dataset sample --corpus absent.jsonl", 'no corpus or file named "absent.jsonl"'),
        ("--model svm --dataset casi --data absent.txt", "absent.txt does not exist"),
        ("--model svm --dataset sample --inventory .", "is not a file"),
        ("--model svm --dataset sample --set windw=3", "Did you mean window"),
        ("--model svm --dataset sample --set window", "key=value"),
        (
            "--model svm --dataset sample --set rows_per_term=0",
            "rows_per_term: Input should be greater than 0",
        ),
        ("--model cnn_control --dataset sample --set min_temperature=3", "above max_temperature"),
        ("--model cnn_control --dataset sample --set device=cuda:99", "finds no cuda:99 device"),
        ("--model svm --dataset sample --results file/below", "Results cannot be saved"),
        ("--model svm --dataset file", "file is empty"),
        ("--model svm --dataset sample --corpus file", "file is empty"),
    ],
)
def test_a_mistake_exits_2_with_its_cause(cli, arguments, message):
    Path("file").touch()
    code, output, errors = cli("run", *arguments.split())
    assert (code, output) == (2, "")
    assert message in errors


@pytest.mark.parametrize(
    ("arguments", "shown"), [("--help", "fetch"), ("list models", "finley"), ("list datasets", "mesh")]
)
def test_listing_imports_nothing_heavy(arguments, shown):
    command = [sys.executable, "-X", "importtime", "-m", "bench", *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert shown in done.stdout
    assert "typer" in imported
    assert not imported & {"torch", "sklearn", "gensim", "scipy"}


def test_a_cards_name_cannot_be_taken():
    with pytest.raises(bench.UserError, match="name of a card"):
        bench.register_model("svm")(type("Mine", (bench.Model,), {}))


def test_a_result_of_format_1_opens_whole():
    result = bench.load_result(ROOT / "tests/stored/format1")
    assert (result.model, result.dataset, result.format_version) == ("majority", "sample", 1)
    assert {name: score(result.predictions())[name] for name in result.metrics} == pytest.approx(
        result.metrics
    )


def test_a_result_from_a_later_release_is_refused():
    saved = Path(shutil.copytree(ROOT / "tests/stored/format1", "later")) / "result.json"
    saved.write_text(saved.read_text().replace('"format_version": 1', '"format_version": 99'))
    with pytest.raises(bench.UserError, match="Upgrade abbrbench"):
        bench.load_result("later")


@needs_real_data
def test_real_casi_rows_from_the_real_corpus(cli, monkeypatch):
    monkeypatch.setenv("BENCH_MIRROR", str(SHARED / "mirror"))
    code, output, _ = cli(
        "run", "--model", "svm", "--dataset", "casi", "--data", SHARED / "samples/casi_cva.txt", "--json"
    )
    result = json.loads(output)
    assert (code, result["partial"], result["n_mentions"]) == (0, True, 491)
    assert result["metrics"]["macro_accuracy"] > 0.9


@needs_real_data
def test_the_whole_method_on_real_notes(monkeypatch):
    monkeypatch.setenv("BENCH_MIRROR", str(SHARED / "mirror"))
    control, whole = (
        bench.run(model, "mtsamples", settings={"vector_epochs": 1, "trials": 3}).metrics["macro_accuracy"]
        for model in ("cnn_control", "cnn_relatives_hp")
    )
    assert whole > max(control, 0.87)
