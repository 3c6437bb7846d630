import json
import re
from pathlib import Path

import pytest

import bench
from bench.report.dataset_plots import commonest_ngrams
from tests.helpers import casi_row, write_corpus, write_labelled


def test_the_figures_of_a_small_file():
    texts = ["on {RA=room air}"] * 2 + ["a {RA=room air}", "a {RA=right atrium}", "the {PT=$x_{ patient$}"]
    corpus = write_corpus("corpus.jsonl", ["Sats fine on room air."])
    described = bench.describe(write_labelled("notes.jsonl", texts), corpus=corpus, plots="plots")
    assert described.senses["RA"] == {"right atrium": 1, "room air": 3}
    assert (described.majority_micro, described.majority_macro) == pytest.approx((4 / 5, 7 / 8))
    assert (described.repeated_mentions, described.conflicting_mentions) == (2, 2)
    assert (described.groups, described.largest_group) == (3, 2)
    assert (
        described.single_group_senses
        == described.unspelled_senses
        == [("PT", "$x_{ patient$"), ("RA", "right atrium")]
    )
    assert [path.read_bytes()[1:4] for path in described.plots] == [b"PNG"] * 3


def test_counts_stand_beside_the_papers(cli):
    Path("casi.txt").write_text("\n".join(casi_row("NA", "sodium", f"{n} ") for n in range(6)))
    command = ["describe", "umn", "--data", "casi.txt", "--no-search-corpus"]
    code, output, _ = cli(*command)
    assert (code, output.splitlines()[0]) == (0, "umn (partial)")
    assert re.search(r"labels of 5 rows or more +6 +6 +1 +1 *\n +in the paper +35,518 +72 +203", output)
    assert json.loads(cli(*command, "--json")[1])["steps"]["scored"]["rows"] == 6


def test_ngrams_skip_stop_words_digits_and_what_few_patients_share():
    texts = ["Jane Roe, Jane Roe has chest pain"] * 4 + [
        "pain in the chest pain 2 mg",
        "chest pain 2 mg [**x**] y",
    ]
    assert commonest_ngrams(texts, [0, 0, 0, 0, 4, 5]) == ([("chest pain", 6)], [])
