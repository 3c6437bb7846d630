from pathlib import Path

import pytest

import bench
from bench.data.inventories.files import read_inventory
from bench.data.mining.definitions import defined_long_forms
from bench.data.mining.variants import group_variants
from bench.errors import UserError
from tests.helpers import filler, write_corpus, write_files


@pytest.mark.parametrize(
    ("text", "long_form"),
    [
        ("The right\natrium (RA) was big", "right atrium"),
        ("reduced posterior parietal perfusion (PPP)", "posterior parietal perfusion"),
        ("an abnormal electrocardiogram (ECG)", "electrocardiogram"),
        ("poor quality of life (QoL)", "quality of life"),
        ("his head, eyes, ears, nose and throat (HEENT)", "head eyes ears nose and throat"),
        ("two white blood cells (WBCs)", "white blood cells"),
        ("acute rise in alanine aminotransferase (ALT)", "alanine aminotransferase"),
        ("treated with 5-fluorouracil (5-FU)", "5 fluorouracil"),
        ("as others showed (Smith 2019) in patients (n = 12) with fever (Fig1)", None),
        ("it was red. Arthritis (RA) followed", None),
        ("the left ventricle (RA)", None),
        ("by [**Mary Doe (MD) 12**]", None),
    ],
)
def test_long_forms(text, long_form):
    assert [found for _, found in defined_long_forms(text)] == ([long_form] if long_form else [])


def initials(pair):
    return "".join(word[0] for word in pair.partition("/")[0].split()).upper()


@pytest.mark.parametrize(
    "pair",
    [
        "right atrial/right atrium",
        "left ventricle/left ventricular",
        "coronary arteries/coronary artery",
        "caesarean section/cesarean section",
        "antero posterior/anteroposterior",
        "intra aortic balloon/intraaortic balloon",
        "computed tomography/computerised tomographic scan",
        "portal vein/portal venous",
        "quality of life/quality life",
        "wilms tumour/wilms tumors",
        "veno venous/venovenous",
        "left main/left main coronary artery",
        "multidetector computed tomography/multi detector ct",
    ],
)
def test_variants_are_one_sense(pair):
    assert len(group_variants(initials(pair), pair.split("/"), {}, {"ct": "computed tomography"})) == 1


@pytest.mark.parametrize(
    "pair",
    [
        "renal artery/radial artery",
        "portal vein/popliteal vein",
        "nephritic syndrome/nephrotic syndrome",
        "hypothyroidism/hyperthyroidism",
        "ureteral stricture/urethral stricture",
        "rheumatoid arthritis/rheumatoid arteritis",
        "abductor pollicis/adductor pollicis",
        "intracranial artery/internal carotid artery",
        "creatine clearance/creatinine clearance",
        "hepatitis a/hepatitis b",
        "coronary artery/coronary artery aneurysm",
        "cell lymphoma/cell non hodgkin lymphoma",
    ],
)
def test_look_alikes_stay_apart(pair):
    assert len(group_variants(initials(pair), pair.split("/"), {}, {"ct": "computed tomography"})) == 2


def test_an_ontology_joins_synonyms_and_with_them_their_variants():
    spellings = ["cancer antigens", "coronary artery", "carbohydrate antigen", "cancer antigen"]
    concepts = {"carbohydrate antigen": "1", "cancer antigen": "1", "coronary artery": "2"}
    assert group_variants("CA", spellings, concepts, {}) == [
        [spellings[n] for n in (0, 2, 3)],
        ["coronary artery"],
    ]


def test_a_mined_test_set_runs_and_its_notes_stay_out_of_training(cli):
    senses = {"right atrium": "dilated", "right atrial": "dilated", "renal artery": "stented"}
    texts = [f"n{n} {sense} (RA): {cue} RA." for n in range(3) for sense, cue in senses.items()]
    texts += [f"{filler(n)} {cue} {sense}" for n in range(4) for sense, cue in senses.items()]
    texts += ["A rare allergy (RA) or RA.", *(f"{filler(n)} blood pressure (BP) and BP" for n in range(5, 9))]
    texts += [f"{filler(n)} showed subarachnoid hemorrhage (SAH)" for n in range(10, 13)]
    texts += [f"{filler(n)} a subarachnoid hemorrhage (SAH)" for n in range(13, 17)]
    corpus = write_files("notes", {f"Jane Roe {n}.txt": text for n, text in enumerate(texts)})
    assert cli("mine", "--corpus", corpus, "--no-synonyms", "--out", "mined")[0] == 0
    inventory = read_inventory(Path("mined/inventory.tsv"))
    assert {short: [sense.spellings for sense in found] for short, found in inventory.items()} == {
        "BP": [("blood pressure",)],
        "RA": [("renal artery",), ("right atrial", "right atrium")],
        "SAH": [("subarachnoid hemorrhage",)],
    }
    result = bench.run("svm", "mined/test.jsonl", inventory="mined/inventory.tsv", corpus=corpus)
    assert (result.n_mentions, result.counts["corpus documents withheld"]) == (9, 9)
    assert result.metrics["micro_accuracy"] == 1
    assert "Jane" not in (result.path / "predictions.jsonl").read_text()
    assert Path("mined/test.jsonl").stat().st_mode & 0o077 == 0
    with pytest.raises(UserError, match="--force"):
        bench.mine(corpus, "mined", ontology=())


def test_a_corpus_with_no_definitions_says_so():
    with pytest.raises(UserError, match="No sense is defined"):
        bench.mine(write_corpus("corpus.jsonl", ["right atrium (RA)"] * 5), "mined", ontology=())


def test_a_rare_slip_is_dropped_and_a_reviewed_inventory_makes_its_own_test_set():
    forms = {
        "digital subtraction angiography": 60,
        "digital substraction angiography": 3,
        "donor specific antibody": 3,
    }
    texts = [f"n{n} {form} (DSA) and DSA" for form, count in forms.items() for n in range(count)]
    assert bench.mine(write_corpus("corpus.jsonl", texts), "mined", ontology=())["senses"] == 2
    reviewed = Path("mined/inventory.tsv")
    reviewed.write_text(reviewed.read_text() + "DSA\tdigital substraction angiography\n")
    assert bench.mine("corpus.jsonl", "mined", inventory=reviewed, force=True)["test mentions"] == 56
    assert "substraction" in reviewed.read_text()
