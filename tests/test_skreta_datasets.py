from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bench
from bench.data.inventories.files import read_inventory
from bench.data.labelled import i2b2
from bench.data.rewriting import spelled_out, substitute
from bench.errors import UserError
from bench.harness.benchmark import Benchmark
from bench.harness.materials import Materials
from bench.records import Mention, mentions_of
from tests.helpers import (
    CORPUS,
    INVENTORY,
    NOTES,
    archive,
    filler,
    read_jsonl,
    write_corpus,
    write_files,
    write_mimic3,
)

TEXTS = [row["text"] for row in read_jsonl(CORPUS)]


def load(dataset, **options):
    return Benchmark.load(Materials.of(dataset, **options))


@pytest.fixture
def mimic():
    notes = [(number % 50, None, f"[**Name8 (MD) 12**]\n{text}") for number, text in enumerate(TEXTS)]
    return write_mimic3("NOTEEVENTS.csv.gz", notes)


def test_mimic_rs_holds_out_a_fifth_of_the_patients_and_trains_on_the_rest(mimic, resources_of):
    benchmark = load("mimic_rs", data=mimic, inventory=INVENTORY)
    tested = {document.patient for document in benchmark.documents}
    trained = {
        document.patient for document in resources_of("mimic_rs", data=mimic, inventory=INVENTORY).corpus
    }
    assert (len(tested), len(trained), tested & trained) == (10, 40, set())
    senses = {(short, s.name): s for short, senses in benchmark.inventory.items() for s in senses}
    for document, mention in mentions_of(benchmark.documents):
        assert document.text[mention.start : mention.end] == mention.abbreviation
        assert not spelled_out(document.text, senses[mention.abbreviation, mention.sense].spellings, "")
    for fold in benchmark.folds("supervised"):
        assert {d.patient for d in fold.labelled}.isdisjoint(d.patient for d in fold.test)


@pytest.mark.parametrize("inventory", [None, INVENTORY])
def test_mimic_rs_runs_with_casis_inventory_or_any_other(mimic, inventory):
    result = bench.run("svm", "mimic_rs", data=mimic, inventory=inventory)
    assert (result.partial, result.corpus) == (True, ["NOTEEVENTS.csv.gz"])
    assert result.metrics["micro_accuracy"] > 0.6


def test_i2b2_rs_tests_on_every_note_and_trains_on_another_corpus():
    notes = read_jsonl(NOTES)
    spelled = {
        f"{n}-01.xml": f"<deIdi2b2><TEXT><![CDATA[{t[: m['start']]}{m['sense']}{t[m['end'] :]}]]></TEXT>"
        for n, (t, m) in enumerate((note["text"], note["mentions"][0]) for note in notes)
    }
    folder = write_files("i2b2", {"training-PHI-Gold-Set1.tar.gz": archive(spelled)})
    result = bench.run("svm", "i2b2_rs", data=folder, corpus=CORPUS, inventory=INVENTORY)
    assert result.counts["notes held out"] == len(notes)
    assert result.n_mentions > 0.9 * len(notes)
    assert result.metrics["micro_accuracy"] > 0.6


def test_a_short_note_with_no_patient_leaves_the_corpus_too(resources_of):
    texts = [f"w{n} {sense} x{n}" for n in range(20) for sense in ("room air", "right atrium")]
    corpus = write_corpus("corpus.jsonl", texts)
    tested = {
        d.text.replace("RA", m.sense) for d, m in mentions_of(load("corpus_rs", corpus=corpus).documents)
    }
    trained = {document.text for document in resources_of("corpus_rs", corpus=corpus).corpus}
    assert (len(tested), trained) == (8, set(texts) - tested)


def test_shared_and_nested_spellings_make_no_wrong_label():
    Path("senses.csv").write_text(
        "abbreviation,sense,spellings\nPT,prothrombin,clotting\nPT,prothrombin time,clotting\n"
        "RA,room air,\nRA,right atrium,\n"
    )
    texts = [
        f"{filler(n)} {words}"
        for n, words in enumerate(["prothrombin time", "prothrombin low", "clotting", "room air"])
    ]
    benchmark = load("i2b2_rs", data=write_corpus("notes.jsonl", texts), inventory="senses.csv")
    assert [(d.text[m.start :], m.sense) for d, m in mentions_of(benchmark.documents)] == [
        ("PT low", "prothrombin"),
        ("PT", "prothrombin time"),
    ]
    assert benchmark.counts["abbreviations with under two senses in them"] == 1
    with pytest.raises(UserError, match="two senses of none"):
        load("i2b2_rs", data=write_corpus("notes.jsonl", texts[2:]), inventory="senses.csv")


WORDS = st.lists(st.sampled_from(["é😀", "x,", "room\r\nair", "room air (RA)", "-"]), max_size=12).map(
    " ".join
)


@given(WORDS, WORDS, st.integers(1, 5))
def test_a_passage_never_shows_even_part_of_its_answer(before, after, words):
    target = Mention(len(before) + 1, len(before) + 5, "XY", "room air")
    text, (mention,), original = substitute(f"{before} Room air {after}", target, ["room air"], words)
    assert text[mention.start : mention.end] == "XY"
    assert not {"room", "air", "(ra)"} & set(text.lower().split())
    assert "Room air" in original
    assert len(text.split()) <= 2 * words + 1


LINES = "room air|sats fine on today|sats fine on|fine on|today|\nright atrium||||is big|\n"


@pytest.mark.parametrize("name", ["ra.txt", "RA_test.txt", "i2b2_labelled.txt", "test.txt"])
def test_the_authors_line_format(name):
    dataset = i2b2.read(write_files("lines", {name: LINES}), None)
    assert [(d.text, d.text[m.start : m.end], m.sense) for d, m in mentions_of(dataset.documents)] == [
        ("sats fine on RA today", "RA", "room air"),
        ("RA is big", "RA", "right atrium"),
    ]


def test_training_lines_of_relatives_are_counted_and_an_unknown_abbreviation_is_asked_for():
    lines = "zinc oxide|0.0|zinc oxide|a b|a|a|b|\nzinc oxide|1.25|calamine|a b|a|a|b|\n"
    dataset = i2b2.read(write_files("lines", {"ZnO.txt": lines}), None)
    assert ([d.text for d in dataset.documents], dataset.counts["rows of a related concept"]) == (
        ["a ZnO b"],
        1,
    )
    with pytest.raises(UserError, match=r'line 1: which abbreviation stands for "zinc oxide".*--inventory'):
        i2b2.read(write_files(".", {"test.txt": lines}) / "test.txt", read_inventory(INVENTORY))


def test_i2b2_runs_from_either_format():
    Path("labelled.txt").write_text(LINES)
    assert bench.run("svm", "i2b2", data="labelled.txt", corpus=CORPUS).n_mentions == 2
    assert bench.run("svm", "i2b2", data=NOTES, corpus=CORPUS).n_mentions == 161
