import csv
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bench
from bench.data import labelled_table
from bench.errors import UserError
from bench.records import Mention
from tests.helpers import CORPUS, NOTES, answers, read_jsonl


def write(path, rows, **dialect):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)
    return Path(path)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_table_scores_as_the_same_notes_in_json_lines_do(separator):
    rows = [
        (n["id"], n["text"], m["start"], m["end"], m["sense"])
        for n in read_jsonl(NOTES)
        for m in n["mentions"]
    ]
    table = write(
        "notes.txt", [["Export"], [], ["ID", "Text", "Start", "End", "Sense"], *rows], delimiter=separator
    )
    from_table, from_json = (bench.run("svm", path, corpus=CORPUS) for path in (table, NOTES))
    assert answers(from_table) == answers(from_json)


def test_an_abbreviation_alone_places_the_mention_and_repeats_are_counted():
    rows = [
        ["NA low, not DNA or na; Pt well", *label]
        for label in (["NA", "None"], ["PT", "patient"], ["NA", "none"])
    ]
    dataset = labelled_table.read(write("notes.csv", [["text", "abbreviation", "sense"], *rows]))
    assert [d.mentions for d in dataset.documents] == [
        (Mention(0, 2, "NA", "None"), Mention(23, 25, "PT", "patient"))
    ]
    assert dataset.counts == {"rows read": 3, "repeated rows": 1}


@given(st.text(' a,"é😀\n', max_size=12), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_offsets_survive_spaces_quotes_and_line_breaks(
    tmp_path_factory, before, line_break, counted_as_saved
):
    saved = f"{before} ".replace("\n", line_break)
    start = len(saved) if counted_as_saved else len(before) + 1
    rows = [
        ["start", "end", "abbreviation", "text", "sense"],
        [start, start + 2, "XY", f"{saved}XY{line_break}.", "s"],
    ]
    (document,) = labelled_table.read(write(tmp_path_factory.getbasetemp() / "offsets.csv", rows)).documents
    assert document.text[: document.mentions[0].end] == f"{saved}XY"


def test_a_later_line_break_moves_no_offset():
    path = write("notes.csv", [["text", "start", "end", "sense"], ["on RA\r\nnow", 3, 5, "room air"]])
    assert labelled_table.read(path).documents[0].mentions == (Mention(3, 5, "RA", "room air"),)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["2", "RA or RA", "", "", "RA", "x"], 'has "RA" 2 times'),
        (["2", "a TRAM", "", "", "RA", "x"], 'has "RA" 0 times'),
        (["2", "on RA", "", "", "", "x"], "Give start and end, or abbreviation"),
        (["2", "on RA", "3", "", "", "x"], "end: Field required"),
        (["2", "on RA", "3", "5", "", ""], "sense: Field required"),
        (["2", "on RA", "0", "2", "RA", "x"], 'cover "on", not "RA"'),
        (["2", "a\r\nb\r\nc\r\nof RA", "9", "11", "", "x"], "Windows line breaks"),
        (["1", "big RA", "", "", "RA", "x"], "line 2 has this id with another text"),
        (["1", "on RA", "3", "5", "", "right atrium"], 'labels this mention "room air"'),
    ],
)
def test_a_bad_row_is_reported_with_its_line(row, message):
    rows = [
        ["id", "text", "start", "end", "abbreviation", "sense"],
        ["1", "on RA", "", "", "RA", "room air"],
        row,
    ]
    with pytest.raises(UserError, match=f"notes.csv, line 3: .*{message}"):
        labelled_table.read(write("notes.csv", rows))
