import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.data.detection import Casing, Detector
from bench.data.inventories.senses import make_inventory, make_sense
from bench.data.inventories.synonyms import are_alike, merged
from bench.data.ontologies.ontology import Ontology
from bench.expansion.defined import defined_in

SHORTS = "pt c/o CP n/v n/v/d ASA b.i.d. i.d. i.v. IT US OR ALL CT PVC CHF COPD CHOP C3 C4 w/"
SHORTS += " HbA1c H&P PT INR pt/inr"
CASING = Casing.of(
    ["All of the head, history and shop. COPD and CHOP, with the illness all."] * 3, SHORTS.split()
)
DETECTOR = Detector(SHORTS.split(), CASING)


def inventory(*rows):
    return make_inventory((short, make_sense(short, name, spellings)) for short, name, *spellings in rows)


def found(text):
    return [text[start:end] + ("" if short else "?") for start, end, short, _ in DETECTOR.find(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pt c/o CP, denies n/v/d; takes ASA b.i.d.", "Pt c/o CP n/v/d ASA b.i.d."),
        ("IT WAS US OR THEM", ""),
        ("IT\nWAS  US\u00a0OR\r\nTHEM", ""),
        ("give it to us or her", ""),
        ("It is done. Or not. Us too.", ""),
        ("Taken to the OR after a US.", "OR US"),
        ("CT OF THE HEAD", "CT"),
        ("HISTORY OF ALL THE ILLNESS", ""),
        ("PVCs, PVC's and the U.S. view", "PVCs PVC's U.S."),
        ("bid, BID, B.I.D. and b.i.d", "bid BID B.I.D. b.i.d"),
        ("chf and copd, but chop the all", "chf copd"),
        ("stage iv, C3-C4, w/pain, HBA1C, H&P", "C3 C4 w/ HBA1C H&P"),
        ("PT/INR or pt/inr", "PT INR pt/inr"),
        ("the QRZX, q.i.d. and x/y/z, e.g. at 9 a.m. for type III", "QRZX? q.i.d.? x/y/z?"),
        ("symptom, CPU1, éCP, CPé", "CPU1?"),
        ("see http://x.org/CT/pt, CP@x.org and CT.pdf, then CT", "CT"),
        ("[**Name CT**] and _%#MD#%_ 😀 CP", "CP"),
    ],
)
def test_what_is_found(text, expected):
    assert found(text) == expected.split()


@given(
    st.lists(st.sampled_from([*SHORTS.split(), *" \n.,/(é😀s'", "\r\n", "word", "ZQ", "[**CT**]"])).map(
        "".join
    )
)
def test_spans_are_in_order_apart_and_cover_their_abbreviation(text):
    reach = 0
    for start, end, short, plural in DETECTOR.find(text):
        assert reach <= start < end <= len(text)
        reach = end
        if short:
            letters = [letter for letter in text[start:end].lower() if letter.isalnum()]
            assert letters == [letter for letter in short.lower() + "s" * plural if letter.isalnum()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The right atrium (RA) is large.", {"RA": "right atrium"}),
        ("The RA (right atrium) is large.", {"RA": "right atrium"}),
        ("Right atrial (RA) pressure", {"RA": "right atrium"}),
        ("He takes aspirin (ASA).", {"ASA": "acetylsalicylic acid"}),
        ("The radial artery (RA) is patent.", {"RA": "radial artery"}),
        ("We saw posterior parietal perfusion (PPP).", {"PPP": "posterior parietal perfusion"}),
        ("PPP (posterior parietal perfusion) fell.", {"PPP": "posterior parietal perfusion"}),
        ("As in RA (Smith 2019), and in RA (n = 12).", {}),
        ("Room air [RA], body mass index (BMI; kg/m2)", {"RA": "room air", "BMI": "body mass index"}),
        ("A CT (chest) and a contrast (CT).", {}),
        ("RA (really not at all)", {}),
        ("Red eye. ALLERGIES: sulfa (RAS)", {}),
    ],
)
def test_what_is_defined(text, expected):
    senses = inventory(
        ("RA", "right atrium"),
        ("RA", "room air"),
        ("ASA", "acetylsalicylic acid", "aspirin"),
        ("CT", "computed tomography"),
    )
    assert {text[start:end]: sense for start, end, sense in defined_in(text, senses)} == expected


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("left anterior descending", "left anterior descending artery", True),
        ("endoscopic ultrasound", "endoscopic ultrasonography", True),
        ("exam under anesthesia", "examination under anaesthesia", True),
        ("middle cerebral artery", "middle colic artery", False),
        ("nephritic syndrome", "nephrotic syndrome", False),
        ("st elevation infarction", "non st elevation infarction", False),
    ],
)
def test_which_phrases_are_alike(one, other, alike):
    assert are_alike(one, other) == are_alike(other, one) == alike


def test_merging_keeps_the_first_inventorys_senses_and_names():
    first = inventory(("PT", "prothrombin"), ("PT", "prothrombin time"), ("PE", "pulmonary embolus"))
    later = inventory(("PE", "pulmonary embolism"), ("PE", "pleural effusion"), ("PT", "Prothrombin Time"))
    joined = merged(first, [later], Ontology.combine([]))
    assert joined["PT"] == first["PT"]
    assert {sense.name: sense.spellings for sense in joined["PE"]} == {
        "pleural effusion": ("pleural effusion",),
        "pulmonary embolus": ("pulmonary embolism", "pulmonary embolus"),
    }
