import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.data import files
from bench.data.inventories.files import read_inventory
from bench.data.labelled import users
from bench.data.sources import CorpusSource
from bench.errors import UserError
from bench.records import Mention, Sense
from tests.helpers import write_jsonl

CLEAN = "abbreviation,sense,spellings\nNA,sodium,serum sodium|natrium\nMD,Ménière's disease,\nNA,None,\n"
EXPECTED = {
    "MD": (Sense("Ménière's disease", ("meniere disease",)),),
    "NA": (Sense("None", ("none",)), Sense("sodium", ("natrium", "serum sodium", "sodium"))),
}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace(",", ";").encode(),
        CLEAN.replace(",", " , ").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\n,,\n\n").encode(),
        CLEAN.replace("abbreviation,sense", '"Abbreviation","SENSE"').encode(),
        f"Ward senses, 2026\n\n{CLEAN}".encode(),
        (CLEAN + CLEAN.replace("sodium,", "Sodium ,")).encode(),
    ],
)
def test_an_inventory_reads_the_same_however_it_was_saved(content):
    Path("senses.csv").write_bytes(content)
    assert read_inventory(Path("senses.csv")) == EXPECTED


def test_valid_utf8_is_never_taken_for_another_encoding():
    Path("senses.csv").write_text(f"{CLEAN}NA,暴饺啡错,\n", encoding="utf-8")
    assert read_inventory(Path("senses.csv"))["MD"] == EXPECTED["MD"]


def test_abbreviations_keep_their_case_and_descriptions_are_not_searched():
    Path("s.tsv").write_text(
        "abbreviation\tsense\tspellings\tConcept ID\nAC\t(drug) AC\twith codeine\tD1\nac\tac\n"
    )
    assert read_inventory(Path("s.tsv")) == {
        "AC": (Sense("(drug) AC", ("with codeine",), "D1"),),
        "ac": (Sense("ac", ()),),
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("first,second\nRA,room air\n", "no header row with the columns abbreviation and sense"),
        ("abbreviation,sense\nRA,room air\nRA,\n", "line 3: the sense is empty"),
        ("abbreviation,sense\nCDI,clean, dry, intact\n", "line 2: more cells than the header"),
        ('abbreviation,sense\nRA,"room air\nRA,right atrium\n', "line 2: .*quotation marks"),
        ("abbreviation,sense,Sense\nRA,a,b\n", 'two columns are named "sense"'),
        ("abbreviation,sense\n", "no senses"),
        ("PK\3\4\0\0 a workbook", "not a text file"),
    ],
)
def test_a_bad_inventory_names_its_fault(content, message):
    Path("senses.csv").write_text(content)
    with pytest.raises(UserError, match=message):
        read_inventory(Path("senses.csv"))


def test_labelled_notes_as_people_save_them():
    note = {
        "ID": 7,
        "Text": "On RA.",
        "mentions": [{"Start": "3", "end": 5.0, "sense": " room air"}],
        "ward": 2,
    }
    content = f'\ufeff{json.dumps(note)}\r\n\r\n{{"text": null, "mentions": []}}\r\n'
    Path("notes.jsonl.gz").write_bytes(gzip.compress(content.encode()))
    dataset = users.read(Path("notes.jsonl.gz"))
    assert [(d.id, d.mentions) for d in dataset.documents] == [("7", (Mention(3, 5, "RA", "room air"),))]
    assert dataset.counts == {"notes read": 2, "notes without mentions": 1}


@given(st.text(), st.text(), st.booleans())
def test_offsets_count_characters(tmp_path_factory, before, after, escaped):
    start = len(before) + 1
    note = {
        "text": f"{before} RA {after}",
        "mentions": [{"start": start, "end": start + 2, "sense": "room air"}],
    }
    path = tmp_path_factory.getbasetemp() / "offsets.jsonl"
    path.write_text(json.dumps(note, ensure_ascii=escaped), encoding="utf-8")
    (document,) = users.read(path).documents
    assert (document.text, document.mentions[0].abbreviation) == (note["text"], "RA")


@pytest.mark.parametrize(
    ("mentions", "message"),
    [
        ([{"start": 5, "end": 6, "sense": "x"}], 'cover "R", which is not a whole word.*end is exclusive'),
        ([{"start": 4, "end": 7, "sense": "x"}], 'cover " RA"'),
        ([{"start": 2, "end": 4, "sense": "x", "abbreviation": "RA"}], 'cover "th", not "RA"'),
        ([{"start": 5, "end": 99, "sense": "x"}], "no span of a 11-character text"),
        ([{"start": 5, "end": 7, "sense": " "}], "mentions.0.sense"),
        ([{"start": 5, "end": 7, "sense": "x"}, {"start": 5, "end": 7, "sense": "y"}], "overlap"),
    ],
)
def test_a_bad_mention_is_reported_with_its_line(mentions, message):
    path = write_jsonl(
        "notes.jsonl", [{"text": "", "mentions": []}, {"text": "with RA now", "mentions": mentions}]
    )
    with pytest.raises(UserError, match=f"notes.jsonl, line 2: .*{message}"):
        users.read(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"text": "a"}\n{"text": "Jane Roe', "line 2: not JSON"),
        (b'"Jane Roe"', "line 1: not a JSON object"),
        (b'["Jane Roe"]', "item 1: not a JSON object"),
        (b'{"text": {"body": "Jane Roe"}}', "line 1: the text is a dict"),
        (b'{"text": "a"}\n{"body": "Jane Roe"}', "line 2: each row needs text"),
        (b'{"note": "Jane Roe"}', "no header row with the column text.*fields are note.*::text=COLUMN"),
    ],
)
def test_a_bad_corpus_is_refused_without_quoting_it(content, message):
    Path("corpus.jsonl").write_bytes(content)
    with pytest.raises(UserError, match=message) as error:
        list(CorpusSource("corpus.jsonl").documents())
    assert "Jane" not in str(error.value)


def test_an_overlong_line_is_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_NOTE_CHARACTERS", 50)
    with pytest.raises(UserError, match="the limit is 50 characters"):
        list(CorpusSource(write_jsonl("corpus.jsonl", [{"text": "word " * 20}])).documents())


def test_two_notes_cannot_share_an_id():
    with pytest.raises(UserError, match=r"line 2: .* also on line 1"):
        users.read(write_jsonl("notes.jsonl", [{"id": 1, "text": "", "mentions": []}] * 2))


def test_a_large_file_is_streamed_and_must_be_utf8(monkeypatch):
    monkeypatch.setattr(files, "_STREAMED_MEGABYTES", 1)
    content = "text\r\n" + '"café\r\nau lait"\r\n' * 100_000
    Path("corpus.csv").write_bytes(content.encode("utf-8-sig"))
    assert [d.text for d in CorpusSource("corpus.csv").documents()] == ["café\r\nau lait"] * 100_000
    Path("corpus.csv").write_bytes(content.encode("cp1252"))
    with pytest.raises(UserError, match="not UTF-8 text, as a file of over 1 MB must be"):
        list(CorpusSource("corpus.csv").documents())
