from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bench
from bench.data.content_words import condensed
from bench.data.inventories.files import read_inventory
from bench.data.labelled import filters, medal, umn
from bench.errors import UserError
from bench.records import Size, mentions_of
from tests.helpers import CORPUS, SHARED, casi_labels, casi_row, filler, marked, needs_real_data, write_table

HEADER = ["TEXT", "LOCATION", "LABEL"]


def read_medal(rows, header=HEADER, abbreviations=300, labels=1005):
    return medal.read(write_table("medal.csv", [header, *rows]), abbreviations, labels)


def labels_of(dataset):
    return Counter((m.abbreviation, m.sense) for _, m in mentions_of(dataset.documents))


@given(st.lists(st.tuples(st.text("aé😀", min_size=1), st.sampled_from([" ", "  ", "\n"])), max_size=6))
def test_a_location_counts_words(tmp_path_factory, words):
    before = "".join(word + space for word, space in words)
    path = write_table(
        tmp_path_factory.getbasetemp() / "m.csv", [HEADER, [f"{before}NA x", len(words), "null"]]
    )
    ((document, mention),) = mentions_of(medal.read(path, 1, 1).documents)
    assert (document.text[: mention.end], mention.abbreviation, mention.sense) == (
        f"{before}NA",
        "NA",
        "null",
    )


def test_both_layouts_give_one_sample_in_any_order(monkeypatch):
    monkeypatch.setattr(medal, "SAMPLE_ROWS", 10)
    texts = [f"RA and PT {n}" for n in range(50)]
    whole = read_medal([[text, "0|2", "room air|patient"] for text in texts])
    rows = [
        [n, text, *label] for label in ((2, "patient"), (0, "room air")) for n, text in enumerate(texts[::-1])
    ]
    split = read_medal(rows, ["ABSTRACT_ID", *HEADER])
    assert whole.documents == split.documents
    assert (whole.steps["sampled"], whole.partial) == (Size(10, 20, 2, 2), True)
    assert whole.counts == {"rows read": 50, "rows outside the sample": 40}
    assert split.counts["rows read"] == len(split.documents) + sum(split.counts.values()) - 100


def test_medal_counts_mentions_that_it_cannot_place_and_refuses_other_tables():
    dataset = read_medal([["on RA", "1|5", "room air|x"], ["a PT", "1|1", "patient|therapy"]])
    assert labels_of(dataset) == {("RA", "room air"): 1}
    assert dataset.counts["mentions outside their text, or without one label"] == 3
    with pytest.raises(UserError, match="line 2: LOCATION needs"):
        read_medal([["on RA", "1", "room air|x"]])


def test_the_most_frequent_labels_of_the_most_frequent_abbreviations_stay():
    rows = [[f"AA BB CC {n}", "0|1", f"a{n % 2}|b{min(n, 2)}"] for n in range(6)]
    rows += [[f"CC {n}", "0", "c"] for n in range(5)]
    dataset = read_medal(rows, abbreviations=2, labels=3)
    assert labels_of(dataset) == {("AA", "a0"): 3, ("AA", "a1"): 3, ("BB", "b2"): 4}
    assert dataset.counts["rows outside the most frequent labels"] == 5


def test_the_word_cut_counts_neither_stop_words_nor_punctuation():
    rows = [[f"{'the , ' * 50}{filler(n, words)} RA", 100 + words, "x"] for n, words in enumerate([110, 111])]
    (kept,) = read_medal(rows).documents
    assert kept.text == rows[0][0], "the text itself is the model's to cut"


def test_thinning_leaves_500_rows_and_every_row_with_a_rare_label():
    rows = [
        [f"AA BB {n}", "0|1", "common|rare"] if n < 30 else [f"AA {n}", "0", "common"] for n in range(900)
    ]
    assert labels_of(read_medal(rows)) == {("AA", "common"): filters.ROWS_TO_SPARE, ("BB", "rare"): 30}


def test_condensing_keeps_every_mention():
    document = condensed(
        marked("The (big) {OR=operating room}, for {US=ultrasound} of it: one's a, b c d."), 5
    )
    assert document.text == "big OR US ones b"
    assert [document.text[m.start : m.end] for m in document.mentions] == ["OR", "US"]
    assert condensed(marked("x y z {RA=room air} w"), 2).text == "x y z RA"


def test_a_models_preprocessing_changes_no_scored_mention():
    plain, cut = (
        bench.run("svm", "sample", track="supervised", settings=s) for s in ({}, {"content_words": 9})
    )
    assert [(p.document, p.start, p.gold) for p in plain.predictions()] == [
        (p.document, p.start, p.gold) for p in cut.predictions()
    ]
    assert [p.probabilities for p in plain.predictions()] != [p.probabilities for p in cut.predictions()]
    with pytest.raises(UserError, match="--track supervised"):
        bench.run("svm", "sample", settings={"content_words": 9})


def test_umn_keeps_misspellings_and_ranks_by_repeats():
    rows = [casi_row("AB", "atrioventricular:AV", f"{n} ") for n in range(6)]
    rows += [casi_row("NA", "sodium", f"{n} ", after=" or NA") for n in range(5)]
    rows += [casi_row("NA", sense, f"{n} ") for sense in ("rare", "NAME") for n in range(4)]
    Path("casi.txt").write_text("\n".join(rows))
    dataset = umn.read(Path("casi.txt"))
    assert labels_of(dataset) == {("AB", "atrioventricular:AV"): 6, ("NA", "sodium"): 5}
    assert dataset.inventory["AB"][0].spellings == ("atrioventricular",)
    assert labels_of(umn.read(Path("casi.txt"), 1, 40)) == {("NA", "sodium"): 5}


@needs_real_data
@pytest.mark.parametrize(
    ("name", "size"),
    [("casi", Size(35_329, 35_329, 72, 288)), ("umn", Size(36_721, 36_721, 75, 208)), ("umn40", None)],
)
def test_a_file_with_casis_labels_runs_whole(name, size):
    rows = [casi_row(*label, f"row w{n} ") for n, label in enumerate(casi_labels())]
    Path("casi.txt").write_text("\n".join(rows), encoding="cp1252")
    result = bench.run("svm", name, data="casi.txt", corpus=CORPUS)
    labels = {(p.abbreviation, p.gold) for p in result.predictions()}
    shorts = {short for short, _ in labels}
    assert not result.partial
    if size:
        assert (result.n_mentions, len(shorts), len(labels), "NA" in shorts) == (
            size.rows,
            size.abbreviations,
            size.labels,
            True,
        )
    else:
        assert (len(shorts), len(labels)) == (12, 26), "filler has no repeats, so those that lose no row lead"


@needs_real_data
def test_medals_own_sample_reads_the_same_in_both_layouts():
    first, second = (
        medal.read(SHARED / f"samples/medal_sample{n}.csv", 300, 1005) for n in ("", "_full_layout")
    )
    assert first.documents == second.documents
    assert (first.steps["sampled"].rows, first.steps["sampled"].mentions) == (76, 268)
    adam = read_inventory(SHARED / "samples/medal_valid_adam.tsv")
    assert all(m.sense in [s.name for s in adam[m.abbreviation]] for _, m in mentions_of(first.documents))


@needs_real_data
@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("umn", "casi_cva.txt"),
        ("umn40", "casi_cva.txt"),
        ("medal", "medal_sample.csv"),
        ("medal40", "medal_style.csv.gz"),
    ],
)
def test_real_samples_run_and_are_partial(name, file):
    result = bench.run("svm", name, data=SHARED / "samples" / file, track="supervised")
    assert result.partial
    assert result.metrics["micro_accuracy"] > (0.3 if name == "medal" else 0.8)


@pytest.mark.parametrize("name", ["medal", "medal40"])
def test_medal_runs_from_its_format(name):
    rows = [
        [f"{filler(n, 9)} {sense} RA", 11, sense] for n in range(9) for sense in ("room air", "right atrium")
    ]
    result = bench.run("svm", name, data=write_table("full_data.csv", [HEADER, *rows]), track="supervised")
    assert (result.partial, result.n_mentions, result.metrics["micro_accuracy"]) == (True, 18, 1)
