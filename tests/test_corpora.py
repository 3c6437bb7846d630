import gzip
import os
from pathlib import Path

import pytest

import bench
from bench.data.sources import CorpusSource
from bench.data.words import phrase
from bench.errors import UserError
from tests.helpers import (
    CORPUS,
    NOTES,
    answers,
    archive,
    read_jsonl,
    write_corpus,
    write_files,
    write_mimic3,
    write_table,
)


def read(name):
    source = CorpusSource(name)
    return [(note.text.strip(), note.patient) for note in source.documents()], source.skipped


NOTE = 'Seen by [**Name8 (MD) 12**], "well".\n\nOn room\nair.'


def test_mimic3_as_a_file_a_release_or_a_name(monkeypatch):
    folder = write_files(
        "mimic", {"PATIENTS.csv.gz": gzip.compress(b"ROW_ID,SUBJECT_ID\n1,7\n"), "LICENSE.txt": "."}
    )
    path = write_mimic3(folder / "NOTEEVENTS.csv.gz", [(7, None, NOTE), (8, 1, "Wrong patient.")])
    monkeypatch.setenv("BENCH_MIRROR", str(folder))
    assert read(path) == read("mimic3") == ([(NOTE, "7")], {"notes marked as errors": 1})
    assert read(folder) == (
        [(NOTE, "7")],
        {"notes marked as errors": 1, "tables with no text column": 1, "files that are not notes": 1},
    )
    assert CorpusSource(path).name == "NOTEEVENTS.csv.gz"


def test_mimic4_reads_both_tables_and_no_details(monkeypatch):
    header = ["note_id", "subject_id", "hadm_id", "note_type", "note_seq", "charttime", "storetime", "text"]
    Path("note").mkdir()
    for name, text in (("discharge", "Name: ___\nHome."), ("radiology", "Clear lungs.")):
        write_table(f"note/{name}.csv.gz", [header, ["7-DS-1", 7, "", "DS", 1, "2150-01-02", "", text]])
        write_table(
            f"note/{name}_detail.csv.gz", [["note_id", "field_name", "field_value"], ["7-DS-1", "a", "b"]]
        )
    monkeypatch.setenv("BENCH_MIRROR", "note")
    assert read("note")[0] == read("mimic4")[0] == [("Name: ___\nHome.", "7"), ("Clear lungs.", "7")]


@pytest.mark.parametrize(
    "tag", ["[**Name8 (MD) 12**]", "___", "_%#NAME#%_", "**NAME[AAA M. BBB]", "**INSTITUTION"]
)
def test_a_deidentification_mark_is_one_placeholder(tag):
    assert phrase(f"by {tag}, on **RA** **PLACE**") == "by deidentified on ra place"


I2B2 = {
    "smokers.zip": archive(
        {
            "smokers.xml": '<ROOT><RECORD ID="1"><SMOKING STATUS="UNKNOWN"></SMOKING>'
            "<TEXT>\nA &amp; E\n</TEXT></RECORD>"
            '<RECORD ID="2"><TEXT>By <PHI TYPE="NAME">Doe<PHI TYPE="NAME"> , BP < 90</TEXT></RECORD></ROOT>'
        },
        ".zip",
    ),
    "obesity_patient_records_test.xml": '<root><docs><doc id="3"><text>Obese.</text></doc></docs></root>',
    "obesity_standoff_test.xml": '<diseaseset><doc id="3" judgment="Y"/></diseaseset>',
    "train.2009.tar.gz": archive({"train/11995": "Takes aspirin.", "train/._11995": b"\0\5"}),
    "train.2010.tar.gz": archive(
        {"txt/a.txt": "Takes aspirin .", "concept/a.con": "c=", "a.txt.chains": "c="}
    ),
    "2012/1.xml": "<ClinicalNarrativeTemporalAnnotation><TEXT><![CDATA[\nI & D &amp; <b>\n]]></TEXT><TAGS/>",
    "2012/1.xml.txt": "I & D &amp; <b>",
    "gold.2014.tar.gz": archive(
        {"set/220-01.xml": '<deIdi2b2><TEXT><![CDATA[Diabetic.]]></TEXT><TAGS><AGE text="7"/>'}
    ),
}


@pytest.mark.parametrize("packed", [False, True])
def test_every_i2b2_release_as_it_is_downloaded(packed):
    files = {"all.zip": archive(I2B2, ".zip")} if packed else I2B2
    notes, skipped = read(write_files("i2b2", files))
    assert dict(notes) == {
        "I & D &amp; <b>": None,
        "Diabetic.": "i2b2 220",
        "Obese.": None,
        "A & E": None,
        "By Doe , BP < 90": None,
        "Takes aspirin.": None,
    }
    assert (len(notes), skipped) == (6, {"files that are not notes": 3, "repeated notes": 2})


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "jsonl"])
def test_a_users_table_with_its_own_headings(ending):
    path = write_table(f"notes.{ending}", [["Who", "Report Body"], [7, "Well, on RA."]])
    assert read(f"{path}::text=report body,patient=WHO")[0] == [("Well, on RA.", "7")]
    with pytest.raises(UserError, match="::text=COLUMN"):
        read(path)
    with pytest.raises(UserError, match="columns report_body and whom"):
        read(f"{path}::text=report_body,patient=whom")


def test_text_files_in_any_usual_encoding():
    files = {
        f"{encoding}.txt": f"Café {encoding}".encode(encoding)
        for encoding in ("cp1252", "utf-16", "utf-8-sig")
    }
    notes, skipped = read(
        write_files("notes", files | {"scan.pdf": b"%PDF", "core": b"\0\1", ".DS_Store": b"x"})
    )
    assert [text for text, _ in notes] == ["Café cp1252", "Café utf-16", "Café utf-8-sig"]
    assert skipped == {"files that are not notes": 2}


def test_a_fault_inside_an_archive_is_placed_and_leaves_no_copy(empty_cache):
    Path("notes.zip").write_bytes(
        archive({"../a.txt": "Fine.", "export/notes.csv": 'id,text\n1,"open'}, ".zip")
    )
    with pytest.raises(UserError, match=r"notes.zip/export/notes.csv, line 2"):
        read("notes.zip")
    assert list((empty_cache / "unpacked").iterdir()) == []
    Path("cut.tar.gz").write_bytes(archive({"a.txt": os.urandom(9000).hex()})[:5000])
    with pytest.raises(UserError, match="cannot be read as an archive"):
        read("cut.tar.gz")


@pytest.fixture
def offline_hub(monkeypatch, tmp_path):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "hub")


def test_a_hugging_face_dataset(offline_hub):
    write_files("repository", {"train.csv": "abstract\nOne.\nTwo.\n", "test.csv": "abstract\nThree.\n"})
    assert read("hf:repository::text=abstract,split=test")[0] == [("Three.", None)]
    assert len(read("hf:repository::text=abstract")[0]) == 3
    with pytest.raises(UserError, match=r"no split .tran.*train"):
        read("hf:repository::split=tran")
    with pytest.raises(UserError, match="cannot be loaded"):
        read("hf:nobody/nothing")


def test_pmc_patients_from_the_hub_or_its_file(offline_hub):
    folder = write_files(
        "zhengyun21/PMC-Patients", {"PMC-Patients.csv": "patient_id,patient_uid,patient\n0,71-1,A man.\n"}
    )
    # The library reads a local folder of the hub's name in its place.
    assert read("pmc_patients")[0] == read(folder / "PMC-Patients.csv")[0] == [("A man.", "71-1")]


def test_corpora_in_several_formats_train_as_one_file_does():
    texts = [row["text"] for row in read_jsonl(CORPUS)]
    parts = [
        write_table("a.parquet", [["text"], *zip(texts[:100], strict=True)]),
        write_files("b", {f"{n:03}.txt": text for n, text in enumerate(texts[100:200])} | {"x.pdf": "%"}),
        write_corpus("c.jsonl", texts[200:]),
    ]
    combined, single = (bench.run("svm", NOTES, corpus=corpus) for corpus in (parts, CORPUS))
    assert answers(combined) == answers(single)
    assert combined.counts["corpus files that are not notes"] == 1


def test_a_changed_folder_is_read_again():
    folder = write_files("notes", {"a.txt": "one"})
    before = CorpusSource(folder).digest
    assert CorpusSource(write_files(folder, {"a.txt": "two"})).digest != before


def test_a_large_file_is_hashed_once_until_it_is_written(monkeypatch):
    monkeypatch.setattr("bench.cache._BYTES_WORTH_REMEMBERING", 0)
    monkeypatch.setattr("bench.cache._CLOCK_STEP", -1)
    path = write_corpus("corpus.jsonl", ["one"])
    first, times = CorpusSource(path).digest, path.stat()
    with monkeypatch.context() as patched:
        patched.delattr("bench.cache.file_digest")
        assert CorpusSource(path).digest == first
    write_corpus(path, ["two"])
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert CorpusSource(path).digest != first


def test_a_folder_without_notes_says_what_it_skipped():
    with pytest.raises(UserError, match=r"holds no text\. Skipped: 1 files that are not notes"):
        bench.run("svm", NOTES, corpus=write_files("scans", {"a.pdf": "%"}))
