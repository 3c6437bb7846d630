import datetime
import json
from pathlib import Path

import openpyxl
import pyarrow.json
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bench
from bench.data.labelled import users
from bench.errors import UserError
from bench.records import Mention
from tests.helpers import CORPUS, NOTES, answers, read_jsonl, write_jsonl, write_table


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_table_scores_as_the_same_notes_in_json_lines_do(separator):
    rows = [
        (n["id"], n["text"], m["start"], m["end"], m["sense"])
        for n in read_jsonl(NOTES)
        for m in n["mentions"]
    ]
    table = write_table(
        "notes.txt", [["Export"], [], ["ID", "Text", "Start", "End", "Sense"], *rows], delimiter=separator
    )
    from_table, from_json = (bench.run("svm", path, corpus=CORPUS) for path in (table, NOTES))
    assert answers(from_table) == answers(from_json)


def test_an_abbreviation_alone_places_the_mention_and_repeats_are_counted():
    rows = [
        ["NA low, not DNA or na; Pt well", *label]
        for label in (["NA", "None"], ["PT", "patient"], ["NA", "none"])
    ]
    dataset = users.read(write_table("notes.csv", [["text", "abbreviation", "sense"], *rows]))
    assert [d.mentions for d in dataset.documents] == [
        (Mention(0, 2, "NA", "None"), Mention(23, 25, "PT", "patient"))
    ]
    assert dataset.counts == {"rows read": 3, "repeated rows": 1}


@given(st.text(' a,"é😀\n', max_size=12), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_offsets_survive_spaces_quotes_and_line_breaks(
    tmp_path_factory, before, line_break, counted_as_saved
):
    saved = f"{before} ".replace("\n", line_break)
    other_break = "\n" if line_break == "\r\n" else "\r\n"
    start = len(saved if counted_as_saved else f"{before} ".replace("\n", other_break))
    rows = [
        ["start", "end", "abbreviation", "text", "sense"],
        [start, start + 2, "XY", f"{saved}XY{line_break}.", "s"],
    ]
    (document,) = users.read(write_table(tmp_path_factory.getbasetemp() / "offsets.csv", rows)).documents
    assert document.text[: document.mentions[0].end] == f"{saved}XY"


def test_a_later_line_break_moves_no_offset():
    path = write_table("notes.csv", [["text", "start", "end", "sense"], ["on RA\r\nnow", 3, 5, "room air"]])
    assert users.read(path).documents[0].mentions == (Mention(3, 5, "RA", "room air"),)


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
        users.read(write_table("notes.csv", rows))


FORMATS = ["csv", "csv.gz", "xlsx", "parquet", "jsonl"]


@pytest.mark.parametrize("ending", FORMATS)
def test_every_format_keeps_text_as_text(ending):
    words = ["NA", "NULL", "None", "1E3", "nan", "TRUE"]
    rows = [[7, f" é😀\n{word} low", 4.0, 4 + len(word), word, word] for word in words]
    header = ["Patient ID", "Note Text", "start", "end", "Acronym", "Expansion"]
    documents = users.read(write_table(f"notes.{ending}", [header, *rows])).documents
    assert [(d.text, d.patient, d.mentions) for d in documents] == [
        (row[1], "7", (Mention(4, row[3], row[4], row[4]),)) for row in rows
    ]


@pytest.mark.parametrize(("ending", "place"), [("xlsx", "row 3"), ("parquet", "row 2"), ("jsonl", "line 2")])
def test_every_format_reports_a_bad_rows_place(ending, place):
    rows = [["text", "abbreviation", "sense"], ["on RA", "RA", "x"], ["RA or RA", "RA", "x"]]
    with pytest.raises(UserError, match=f'notes.{ending}, {place}: the text has "RA" 2 times'):
        users.read(write_table(f"notes.{ending}", rows))


def test_parquet_may_hold_a_list_of_mentions():
    pyarrow.parquet.write_table(pyarrow.json.read_json(NOTES), "notes.parquet")
    assert users.read(Path("notes.parquet")) == users.read(NOTES)


def test_a_workbooks_sheets_are_all_read_or_reported(capsys):
    workbook = openpyxl.Workbook()
    workbook.active.append(["How to label"])
    for name in ("Ward 1", "Ward 2"):
        sheet = workbook.create_sheet(name)
        for row in ([name], [], [None, "text", "abbreviation", "sense"], [], [None, f"{name} RA", "RA", "x"]):
            sheet.append(row)
    workbook.save("notes.xlsx")
    documents = users.read(Path("notes.xlsx")).documents
    assert [document.id for document in documents] == ['sheet "Ward 1", row 5', 'sheet "Ward 2", row 5']
    assert 'sheet "Sheet" have no header' in capsys.readouterr().err


def test_a_workbooks_escaped_line_breaks_move_no_offset():
    rows = [["text", "start", "end", "abbreviation", "sense"], ["a_x000D_\nb RA", 5, 7, "RA", "x"]]
    (document,) = users.read(write_table("notes.xlsx", rows)).documents
    assert (document.text, document.mentions[0].start) == ("a\r\nb RA", 5)


def test_an_abbreviation_that_a_spreadsheet_made_a_date_is_refused():
    rows = [["text", "abbreviation", "sense"], ["low SEP1", datetime.date(2026, 9, 1), "x"]]
    with pytest.raises(UserError, match="row 2: the abbreviation is a date"):
        users.read(write_table("notes.xlsx", rows))


@pytest.mark.parametrize("ending", ["xlsx", "parquet"])
def test_a_damaged_file_names_its_format(ending):
    path = write_table(f"notes.{ending}", [["text", "abbreviation", "sense"], ["on RA", "RA", "x"]])
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(UserError, match="cannot be read as a"):
        users.read(path)


def test_senses_that_differ_in_case_or_outer_spaces_are_one():
    rows = [
        {"text": f"{n} RA", "abbreviation": "RA", "sense": s}
        for n, s in enumerate(["Room air", " room AIR "])
    ]
    assert bench.describe(write_jsonl("notes.jsonl", rows), search_corpus=False).senses == {
        "RA": {"Room air": 2}
    }


def test_a_cell_merged_down_belongs_to_each_row():
    workbook = openpyxl.Workbook()
    for row in (
        ["patient", "text", "abbreviation", "sense"],
        ["p1", "a RA", "RA", "x"],
        [None, "b RA", "RA", "x"],
    ):
        workbook.active.append(row)
    workbook.active.merge_cells("A2:A3")
    workbook.save("notes.xlsx")
    assert [document.patient for document in users.read(Path("notes.xlsx")).documents] == ["p1", "p1"]


def test_a_json_array_reads_as_its_lines_do():
    Path("notes.json").write_text(json.dumps(read_jsonl(NOTES), indent=2), encoding="utf-16")
    assert users.read(Path("notes.json")) == users.read(NOTES)


def test_an_abbreviation_typed_in_lower_case_joins_the_others():
    rows = [["a RA", "RA"], ["b RA", "ra"], ["c Ca", "CA"], ["d Ca", "Ca"], ["e PT", "pt"], ["f pt", "pt"]]
    dataset = users.read(
        write_table("notes.csv", [["text", "abbreviation", "sense"], *([*row, "x"] for row in rows)])
    )
    assert [d.mentions[0].abbreviation for d in dataset.documents] == ["RA", "RA", "CA", "Ca", "pt", "pt"]


def test_a_patient_is_one_however_a_spreadsheet_wrote_the_id():
    rows = [
        [f"w{n} RA", "RA", "x", patient] for n, patient in enumerate(["007", "7.0", "7", "p8", "P8", "70"])
    ]
    path = write_table("notes.csv", [["text", "abbreviation", "sense", "MRN"], *rows])
    assert bench.describe(path, search_corpus=False).groups == 3


@pytest.mark.parametrize("ending", FORMATS)
def test_windows_line_breaks_move_no_offset_in_any_format(ending):
    text = "é😀\r\nof\r\n\r\nRA"
    rows = [["text", "start", "end", "sense"], [text, len(text) - 2, len(text), "x"]]
    rows = [[*row, extra] for row, extra in zip(rows, ["abbreviation", "RA"], strict=True)]
    (document,) = users.read(write_table(f"notes.{ending}", rows)).documents
    assert document.text[document.mentions[0].start :] == "RA"


def test_a_note_id_column_does_not_join_a_notes_sentences():
    rows = [["note_id", "text", "abbreviation", "sense"]]
    rows += [["7", "98% on RA", "RA", "room air"], ["7", "A dilated RA", "RA", "right atrium"]]
    assert len(users.read(write_table("sentences.csv", rows)).documents) == 2
