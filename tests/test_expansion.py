import io
import json
import multiprocessing
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from sklearn.calibration import calibration_curve
from spacy.tokens import Doc

import bench
from bench.data.files import files_in
from bench.data.sources import load_inventory
from bench.errors import UserError
from bench.expansion.calibration import best_temperature, calibration_error, tempered
from tests.helpers import (
    CORPUS,
    INVENTORY,
    NOTES,
    QUICK,
    ROOT,
    read_jsonl,
    write_corpus,
    write_files,
    write_table,
)

NOTE = "Pt c/o CP, denies n/v/d; takes ASA b.i.d."
BREATHING = "Oxygen saturation is 98% on RA, and he is breathing comfortably."


@pytest.fixture(scope="module")
def saved(tmp_path_factory, shared_cache):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BENCH_CACHE", str(shared_cache))
        bench.train("hybrid", folder := tmp_path_factory.mktemp("model"), corpus="sample")
    return folder


@pytest.fixture(scope="module")
def expander(saved):
    return bench.load(saved)


def test_shorthands_are_found_and_written_out(expander):
    expansion = expander.expand(NOTE)
    written = [NOTE[m["start"] : m["end"]] for m in expansion["mentions"]]
    assert written == ["Pt", "c/o", "CP", "n/v/d", "ASA", "b.i.d."]
    assert expansion["text"].startswith("Patient complains of ")
    assert "denies nausea, vomiting and diarrhea; takes " in expansion["text"]
    assert expansion["text"].endswith(" twice a day.")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("IT WAS US OR THEM", None),
        ("give it to us or her", None),
        ("", None),
        ("Hx is clear, and Hgb is 9.", "History is clear, and hemoglobin is 9."),
        (BREATHING, BREATHING.replace("RA", "room air")),
        ("Take b.i.d. with food.\r\nTake b.i.d.\r\n", "Take twice a day with food.\r\nTake twice a day.\r\n"),
        ("Avoid NSAIDs w/food.", "Avoid nonsteroidal anti-inflammatory drugs with food."),
        ("The right atrium (RA). 98% on RA.", "The right atrium (RA). 98% on right atrium."),
        ("98% on RA. RA (right atrium).", "98% on right atrium. RA (right atrium)."),
        ("Quick zebra (QZ), two QZs.", "Quick zebra (QZ), two quick zebras."),
        (
            "Room air (RA), RA. Right atrium (RA), RA.",
            "Room air (RA), room air. Right atrium (RA), right atrium.",
        ),
    ],
)
def test_expanded_text(expander, text, expected):
    assert expander.expand(text)["text"] == (text if expected is None else expected)


def test_each_mention_says_why(expander):
    text = "ASA. The ZQXV and posterior parietal perfusion (PPP), then PPP."
    unsure, unknown, defining, defined = expander.expand(text)["mentions"]
    assert (unsure["status"], unsure["sense"], unsure["source"]) == ("unsure", None, "model")
    assert unsure["alternatives"][0]["probability"] == unsure["probability"] < expander.threshold
    assert (unknown["status"], unknown["abbreviation"], unknown["probability"]) == ("unknown", "ZQXV", None)
    assert (defining["status"], defining["source"], defining["expansion"]) == ("kept", "definition", None)
    assert (defined["status"], defined["sense"]) == ("expanded", "posterior parietal perfusion")


def test_it_abstains_among_words_that_its_corpus_lacks(expander):
    strange = " ".join(letter * 5 for letter in "abcdefghijklmnopqrstuvwxyz")
    (mention,) = expander.expand(f"{strange} {BREATHING}")["mentions"]
    assert (mention["status"], mention["alternatives"][0]["sense"]) == ("unsure", "room air")


def test_the_threshold_decides_what_is_given(saved):
    assert bench.load(saved, threshold=0).expand("ASA")["mentions"][0]["sense"]
    assert bench.load(saved, threshold=1).expand(NOTE)["text"] == NOTE
    with pytest.raises(UserError, match="from 0 to 1"):
        bench.load(saved, threshold=90)


@given(text=st.lists(st.sampled_from([*NOTE.split(), *" \n(é😀)", "RA", "room air", "(RA)"])).map(" ".join))
def test_offsets_rebuild_the_text_and_results_are_plain_data(expander, text):
    expansion = expander.expand(text)
    assert json.loads(json.dumps(expansion, allow_nan=False)) == expansion
    for mention in reversed(expansion["mentions"]):
        given = [mention["probability"]] * bool(mention["sense"])
        assert sum(given) + sum(other["probability"] for other in mention["alternatives"]) < 1.001
        if mention["expansion"]:
            text = text[: mention["start"]] + mention["expansion"] + text[mention["end"] :]
    assert text == expansion["text"]


def test_batches_and_processes_give_the_same_text(expander):
    texts = [note["text"] for note in read_jsonl(NOTES)]
    alone = [expander.expand(text)["text"] for text in texts]
    assert [expansion["text"] for expansion in expander.expand_all(texts * 30)] == alone * 30
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert [e["text"] for e in pool.map(expander.expand, texts[:5], 5)] == alone[:5]


def test_notes_are_read_only_as_they_are_needed(expander):
    def endless():
        while True:
            yield NOTE

    assert next(expander.expand_all(endless()))["mentions"]


def test_a_note_past_the_limit_or_of_another_type_is_refused(expander):
    for text, cause in (("a" * 10_000_001, "limit"), (None, "str")):
        with pytest.raises(UserError, match=cause):
            expander.expand(text)


@pytest.mark.parametrize("model", ["hybrid", "svm"])
def test_it_abstains_when_the_sense_is_not_listed(model):
    rows = [["abbreviation", "sense"], ["RA", "rheumatoid arthritis"], ["RA", "right atrium"]]
    expander = bench.train(model, "model", corpus="sample", inventory=write_table("senses.csv", rows))
    expander.threshold = 0.6
    assert expander.expand(BREATHING)["text"] == BREATHING
    assert (
        "rheumatoid" in expander.expand("Methotrexate for RA, with joint pain and morning stiffness.")["text"]
    )


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("cnn_control_global", {"settings": QUICK | {"epochs": 40}}),
        ("crf", {"dataset": "sample", "settings": {"iterations": 20}}),
        ("hybrid", {"dataset": NOTES}),
    ],
)
def test_other_cards_and_labelled_notes_train(model, options):
    bench.train(model, "model", corpus="sample", inventory=INVENTORY, **options)
    (mention,) = bench.load("model", threshold=0).expand(BREATHING)["mentions"]
    assert mention["sense"] == "room air"


@pytest.mark.parametrize("model", ["hybrid", "svm"])
def test_a_name_in_one_note_is_in_no_saved_file(model):
    texts = [note["text"] for note in read_jsonl(CORPUS)]
    texts += [f"Case {n}: the left lower zone (LLZ) is clear." for n in range(3)]
    texts.append("Mr Zyqvarth zyqvarth ZYQVARTH is on room air (RA). Left lower zone.")
    texts[-1] += " Left Qyzvarth lower zone (LLZ)."
    corpus = write_corpus("corpus.jsonl", texts)
    assert "LLZ" in bench.train(model, "model", corpus=corpus, ontology="sample").inventory
    assert not any(b"varth" in file.read_bytes().lower() for file in files_in(Path("model")))
    assert Path("model").stat().st_mode & 0o077 == 0


def test_the_default_inventory_can_be_printed_and_extended():
    write_table("ours.csv", [["abbreviation", "sense"], ["W7", "ward seven"], ["RA", "Room Air"]])
    bench.build_inventory(["default", "ours.csv"], "all.tsv", corpus="sample")
    senses = load_inventory("all.tsv")
    assert len(senses) > 600
    assert {"W7", "c/o", "CVA"} < senses.keys()
    assert [sense.name for sense in senses["RA"] if "air" in sense.name.lower()] == ["Room Air"]


def test_the_command_reads_text_files_tables_and_standard_input(cli, saved, expander, monkeypatch):
    expected = expander.expand(NOTE)
    write_files(".", {"note.txt": f"\ufeff{NOTE}\r\n"})
    write_table("notes.csv", [["Note ID", "Report"], ["007", NOTE], ["8", ""], ["9", "=pt"]], delimiter=";")
    assert cli("expand", "--model", saved, "--text", NOTE)[1] == expected["text"] + "\n"
    assert cli("expand", "--model", saved, "note.txt")[1] == expected["text"] + "\r\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(NOTE.encode())))
    assert json.loads(cli("expand", "--model", saved, "--json")[1]) == {"id": "stdin", **expected}
    code, _, said = cli("expand", "--model", saved, "notes.csv")
    assert (code, "notes.csv::text=COLUMN" in said) == (2, True)
    assert "Notes: 3" in cli("expand", "--model", saved, "notes.csv::text=report", "--out", "out.csv")[2]
    assert Path("out.csv").read_text().splitlines() == [
        "id,text",
        f'007,"{expected["text"]}"',
        "8,",
        "9,'=patient",
    ]
    assert Path("out.csv").stat().st_mode & 0o077 == 0


def test_a_folder_becomes_a_folder_and_counts_what_it_skips(cli, saved):
    write_files("notes", {"a.txt": "pt", "ward/b.txt": "pt", "scan.png": b"\0"})
    assert "which are not notes: 1" in cli("expand", "--model", saved, "notes", "--out", "expanded")[2]
    assert {f.as_posix(): f.read_text() for f in files_in(Path("expanded"))} == {
        "expanded/a.txt": "patient",
        "expanded/ward/b.txt": "patient",
    }


def test_the_input_is_never_overwritten(cli, saved):
    write_files("notes", {"a.txt": NOTE})
    os.link("notes/a.txt", "same.txt")
    for given_, out in (
        ("notes/a.txt",) * 2,
        ("notes",) * 2,
        ("notes", "notes/b.txt"),
        ("notes", "."),
        ("same.txt", "notes/a.txt"),
    ):
        code, _, said = cli("expand", "--model", saved, given_, "--out", out, "--force")
        assert (code, "never overwritten" in said) == (2, True)
    assert [file.read_text() for file in files_in(Path("notes"))] == [NOTE]
    assert "--force" in cli("expand", "--model", saved, "--text", "pt", "--out", "same.txt")[2]


def test_training_replaces_only_what_it_saved():
    def train(out):
        bench.train("hybrid", out, corpus="sample", inventory=INVENTORY)

    for _ in range(2):
        train("model")
    for folder in (write_files("model", {"mine.txt": "pt"}), write_files("other", {"model.json": "{}"})):
        before = files_in(folder)
        with pytest.raises(UserError, match="something other than a saved model"):
            train(folder)
        assert files_in(folder) == before


def test_a_failed_run_leaves_no_output(cli, saved):
    write_files("in", {"notes.jsonl": '{"text": "pt"}\n{"text"'})
    code, _, said = cli("expand", "--model", saved, "in/notes.jsonl", "--out", "out.jsonl")
    assert (code, "line 2" in said, [path.name for path in Path().iterdir()]) == (2, True, ["in"])
    assert "bench train" in cli("expand", "--model", "in", "--text", "pt")[2]


def test_expanding_needs_no_cache_network_or_torch(saved):
    script = f"import bench, sys; bench.load({str(saved)!r}).expand('RA'); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True, env=os.environ | {"BENCH_CACHE": "absent"})
    assert not Path("absent").exists()


def test_the_spacy_component(saved, expander):
    nlp = spacy.blank("en")
    nlp.add_pipe("abbrbench", config={"model": str(saved)})
    for doc in (nlp(BREATHING), *nlp.pipe([BREATHING] * 2, n_process=2)):
        restored = Doc(nlp.vocab).from_bytes(doc.to_bytes())
        assert restored._.expanded == expander.expand(BREATHING)["text"]
        assert [(span.text, span.label_) for span in restored.spans["abbreviations"]] == [("RA", "room air")]


def test_a_temperature_recovers_the_true_probabilities():
    random = np.random.default_rng(0)
    chances = random.uniform(0.05, 0.95, 2000)
    timid = [tempered({"a": chance, "b": 1 - chance}, 3) for chance in chances]
    senses = np.where(random.random(2000) < chances, "a", "b")
    assert best_temperature(timid, senses) == pytest.approx(1 / 3, rel=0.2)


@given(st.lists(st.tuples(st.integers(0, 999), st.booleans()), min_size=1))
def test_calibration_error_agrees_with_scikit_learn(rows):
    confidences, right = np.array([(n + 0.5) / 1000 for n, _ in rows]), [ok for _, ok in rows]
    accuracy, confidence = calibration_curve(np.array(right, dtype=int), confidences, n_bins=10, pos_label=1)
    sizes = np.histogram(confidences, 10, (0, 1))[0]
    expected = np.average(np.abs(accuracy - confidence), weights=sizes[sizes > 0])
    assert calibration_error(confidences, right) == pytest.approx(expected)


def test_a_trained_folder_of_format_1_still_expands():
    expansion = bench.load(ROOT / "tests/stored/trained1", threshold=0.6).expand(f"Pt: {BREATHING}")
    assert expansion["text"] == f"Patient: {BREATHING}".replace("RA", "room air")
