import csv
from pathlib import Path

import pytest

import bench
from bench.data.inventories.files import read_inventory, write_inventory
from bench.errors import UserError
from bench.records import Sense
from tests.helpers import INVENTORY, SHARED, needs_real_data, write_table

MERGED = {
    "NA": (
        Sense("hemolytic anemia", ("haemolytic anaemia", "hemolytic anemia")),
        Sense("sodium", ("sodium",)),
    )
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "LRABR",
            "E0000048|NA|acronym|E0000001|hemolytic anemia|\n"
            "E0000048|NA|acronym|E0000001|haemolytic anaemia|\nE0000049|NA|abbreviation||sodium|\n",
        ),
        (
            "Metainventory_Version1.0.0.csv",
            "GroupID|RecordID|SF|SFUI|NormSF|LF|LFUI|NormLF|Source|Modified\n"
            "G1|R1|NA|S1|na|hemolytic anemia|L1|x|UMLS|\nG1|R2|NA|S1|na|haemolytic anaemia|L2|x|ADAM|\n"
            "G2|R3|NA|S1|na|sodium|L3|x|UMLS|modified\n",
        ),
    ],
)
def test_a_published_group_of_long_forms_is_one_sense(name, content):
    Path(name).write_text(content)
    assert read_inventory(Path(name)) == MERGED


@pytest.mark.parametrize("ending", ["xlsx", "parquet", "jsonl"])
def test_an_inventory_in_any_table_format(ending):
    rows = [
        ["Short Form", "Meaning", "Spellings"],
        ["NA", "hemolytic anemia", "haemolytic anaemia"],
        ["NA", "sodium", None],
    ]
    assert read_inventory(write_table(f"senses.{ending}", rows)) == MERGED


def test_a_written_inventory_reads_back_and_runs_no_formula():
    inventory = {"+dP/dt": (Sense("=cmd()", ("cmd",), "@1"),), "'=": (Sense('a "b", c', ("a b c",)),)}
    write_inventory(inventory, Path("out.csv"))
    assert read_inventory(Path("out.csv")) == inventory
    assert not [
        cell
        for row in csv.reader(Path("out.csv").read_text().splitlines())
        for cell in row
        if cell.startswith(tuple("=+-@"))
    ]


def test_the_papers_filter(cli):
    Path("a.obo").write_text(
        'ontology: a\n\n[Term]\nid: A:1\nname: right atrium\nsynonym: "right auricle" EXACT []\n\n'
        "[Term]\nid: A:2\nname: rheumatoid arthritis\n\n[Term]\nid: A:3\nname: physical therapy\n"
    )
    Path("more.csv").write_text("abbreviation,sense\nRA,right auricle\n")
    command = ["inventory", INVENTORY, "more.csv", "--ontology", "a.obo", "--ambiguous", "--out", "kept.tsv"]
    assert cli(*command)[0] == 0
    (short, (arthritis, atrium)), *others = read_inventory(Path("kept.tsv")).items()
    assert (short, others, arthritis.concept_id, atrium.concept_id) == ("RA", [], "A:2", "A:1")
    assert "right auricle" in atrium.spellings
    assert "--force" in cli(*command)[2]
    with pytest.raises(UserError, match="cannot be written"):
        bench.build_inventory(INVENTORY, "kept.xlsx")


@needs_real_data
def test_real_adam(monkeypatch, tmp_path):
    (tmp_path / "valid_adam.txt").symlink_to(SHARED / "samples/medal_valid_adam.tsv")
    monkeypatch.setenv("BENCH_MIRROR", str(tmp_path))
    abbreviations, senses = bench.build_inventory("adam", "adam.tsv")["read"]
    assert abbreviations == 5886
    assert 23_900 < senses <= 24_005
    assert read_inventory(Path("adam.tsv")) == read_inventory(tmp_path / "valid_adam.txt")
