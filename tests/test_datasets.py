from collections import Counter
from pathlib import Path

import pytest

from bench.cards import bundled
from bench.data.inventories.files import read_inventory
from bench.data.inventories.senses import make_inventory, make_sense
from bench.data.labelled import casereports, casi, mtsamples
from bench.data.rewriting import spelled_out
from bench.errors import UserError
from bench.records import Document, mentions_of
from tests.helpers import SHARED, casi_labels, casi_row, filler, needs_real_data


def read_casi(rows, encoding="cp1252"):
    Path("casi.txt").write_bytes("\r\n".join(rows).encode(encoding))
    return casi.read(Path("casi.txt"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig"])
def test_casi_offsets_find_the_abbreviation(encoding):
    rows = [
        casi_row("NA", "sodium", "NA meeting, café\u2019s 37° | low ", "(NA),"),
        casi_row("CA", "cancer", "", "Ca."),
    ]
    first, second = read_casi(rows, encoding).documents
    assert first.text[: first.mentions[0].end] == "NA meeting, café\u2019s 37° | low (NA"
    assert (second.mentions[0].abbreviation, second.text[: second.mentions[0].end]) == ("CA", "Ca")


def test_casi_counts_every_row_that_it_drops():
    dropped = ["GENERAL ENGLISH", "UNSURED SENSE", "NAME", "MISTAKE:abduction", "atrioventricular:AV", "ra"]
    rows = [casi_row("RA", sense, f"{n} ") for n, sense in enumerate(dropped)]
    rows += [casi_row("RA", "room air", "on ")] * 2 + [
        casi_row("ITP", "idiopathic thrombocytopenic purpura", "")
    ]
    rows += [casi_row("RA", "room air", "the "), casi_row("RA", "right atrium", "the ")]
    dataset = read_casi([*rows, "RA|room air|RA|0|1||on oxygen"])
    assert dataset.counts == {
        "rows read": 12,
        "rows whose text lacks the abbreviation": 1,
        "rows that are not senses": 4,
        "rows that misspell another abbreviation": 1,
        "rows whose sense is the abbreviation": 1,
        "rows of one-sense abbreviations": 1,
        "rows that repeat another": 1,
        "rows repeated with conflicting senses": 2,
    }
    assert len(dataset.documents) == 1
    assert dataset.partial
    assert len(dataset.inventory["RA"]) == 4, "a part of the file has the whole file's candidates"


def test_casi_refuses_other_rows():
    with pytest.raises(UserError, match="line 2: not a CASI row"):
        read_casi([casi_row("RA", "room air", "on "), "<p>Moved</p>"])


def test_every_casi_sense_has_something_to_search_for():
    inventory = read_inventory(bundled("casi/inventory.tsv"))
    assert (len(inventory), sum(map(len, inventory.values()))) == (72, 288)
    assert all(sense.spellings for senses in inventory.values() for sense in senses)


@needs_real_data
def test_a_file_with_casis_labels_is_whole_and_filters_to_the_known_counts():
    dataset = read_casi([casi_row(*label, f"row {n} ") for n, label in enumerate(casi_labels())])
    assert not dataset.partial
    assert len(dataset.documents) == 35_329
    assert len({mention.abbreviation for _, mention in mentions_of(dataset.documents)}) == 72


@needs_real_data
def test_real_casi_rows():
    rows = casi.read_rows(SHARED / "samples/casi_cva.txt")
    assert {row.text[m.start : m.end] for row, m in mentions_of(rows)} == {"CVA"}
    assert Counter(m.sense for _, m in mentions_of(rows)) == {
        "cerebrovascular accident": 278,
        "costovertebral angle": 222,
    }


@needs_real_data
def test_real_mtsamples():
    dataset = mtsamples.read(SHARED / "mirror/mtsamples.rda")
    assert Counter(m.part for _, m in mentions_of(dataset.documents)) == {"dev": 221, "test": 418}
    assert (len(dataset.inventory), sum(map(len, dataset.inventory.values()))) == (40, 109)


RA = make_inventory(
    [
        ("RA", make_sense("RA", "right atrium", ["right atrial"])),
        ("RA", make_sense("RA", "rheumatoid arthritis")),
    ]
)


def test_case_reports_label_later_uses_and_hide_the_sense():
    text = "On RA first. The right\natrium (RA) was big; right atrial flow rose. The RA-wall, not RAD."
    (document,) = casereports.build([Document("1", text)], RA).documents
    assert document.text == "On RA first. The RA was big; RA flow rose. The RA-wall, not RAD."
    assert [(document.text[m.start :][:7], m.sense) for m in document.mentions] == [
        ("RA-wall", "right atrium")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "The right atrium (RA) was big.",
        "The radial artery (RA) was small, so the RA was left.",
        "The right atrium (RA) and rheumatoid arthritis (RA). The RA was big.",
        "The right atrium (RA) and the radial artery (RA). The RA was big.",
    ],
)
def test_case_reports_skip_what_is_unused_unknown_or_defined_twice(text):
    assert casereports.build([Document("1", text)], RA).documents == []


def test_case_reports_are_capped_whatever_their_order():
    reports = [Document(str(n), f"{filler(n)} right atrium (RA)" + " and RA" * 5) for n in range(70)]
    dataset = casereports.build(reports, RA)
    assert [len(document.mentions) for document in dataset.documents] == [3] * 50
    assert casereports.build(reports[::-1], RA) == dataset


@needs_real_data
def test_real_case_reports():
    dataset = casereports.read(SHARED / "mirror/multiclinsum.tar.gz")
    mentions = list(mentions_of(dataset.documents))
    assert (len(dataset.documents), len(mentions)) == (2038, 3981)
    assert 0.3 < sum(m.part == "dev" for _, m in mentions) / len(mentions) < 0.37
    senses = {(short, sense.name): sense for short, senses in dataset.inventory.items() for sense in senses}
    for document, mention in mentions:
        assert document.text[mention.start : mention.end] == mention.abbreviation
        assert not spelled_out(document.text, senses[mention.abbreviation, mention.sense].spellings, "")
