from pathlib import Path

import pytest

from bench.data import mesh, obo
from bench.data.ontology import Concept, Ontology
from bench.errors import UserError
from tests.helpers import SHARED, needs_real_data


def descriptor(id_, name, numbers, narrower="Narrower"):
    return f"""<DescriptorRecord>
      <SeeRelatedList><DescriptorUI>OTHER</DescriptorUI><DescriptorName><String>Other</String></DescriptorName></SeeRelatedList>
      <DescriptorUI>{id_}</DescriptorUI><DescriptorName><String>{name}</String></DescriptorName>
      <TreeNumberList>{"".join(f"<TreeNumber>{number}</TreeNumber>" for number in numbers)}</TreeNumberList>
      <ConceptList>
        <Concept PreferredConceptYN="Y"><TermList><Term><String>{name}s</String></Term></TermList></Concept>
        <Concept PreferredConceptYN="N"><TermList><Term><String>{narrower}</String></Term></TermList>
        </Concept>
      </ConceptList></DescriptorRecord>"""


def test_mesh_reads_a_records_own_terms_and_tree():
    records = [descriptor("D1", "Heart", ["A1"]), descriptor("D2", "Valve", ["A1.2", "B9.9"], "Cusp")]
    Path("desc.xml").write_text(f"<DescriptorRecordSet>{''.join(records)}</DescriptorRecordSet>")
    assert mesh.read(Path("desc.xml"))[1] == Concept("D2", ["Valve", "Valves"], ["D1"])
    assert mesh.read(Path("desc.xml"), all_terms=True)[1].terms == ["Valve", "Valves", "Cusp"]


def test_obo_reads_exact_synonyms_and_skips_obsolete_terms():
    Path("a.obo").write_text(
        'format-version: 1.2\nontology: a\n\n[Term]\nid: A:1\nname: backache\nsynonym: "back pain" EXACT []\n'
        'synonym: "pain" BROAD []\nis_a: B:9 ! elsewhere\n\n[Term]\nid: A:2\nname: old\nis_obsolete: true\n'
    )
    assert obo.read(Path("a.obo")) == [Concept("A:1", ["backache", "back pain"], ["B:9"])]


@pytest.mark.parametrize("reader", [mesh.read, obo.read])
@pytest.mark.parametrize("content", ["", "some words\n", "<a></a>"])
def test_other_files_are_refused(reader, content):
    Path("file").write_text(content)
    with pytest.raises(UserError, match="file"):
        reader(Path("file"))


def test_lowest_common_ancestors_with_two_parents_and_a_cycle():
    parents = {
        "root": [],
        "p": ["root"],
        "q": ["root"],
        "a": ["p", "q"],
        "b": ["p", "q"],
        "x": ["y"],
        "y": ["x"],
    }
    ontology = Ontology(Concept(id_, [], above) for id_, above in parents.items())
    assert ontology.lowest_common_ancestors("a", "b") == {"p", "q"}
    assert ontology.lowest_common_ancestors("a", "p") == {"p"}
    assert ontology.lowest_common_ancestors("x", "y") == {"x", "y"}
    assert ontology.lowest_common_ancestors("a", "x") == set()


@needs_real_data
def test_real_mesh():
    (record,) = mesh.read(SHARED / "samples/mesh_xml2006sample.xml")
    assert (record.id, set(record.terms)) == ("D000001", {"Calcimycin"})
    ontology = Ontology.combine(mesh.read(SHARED / "mirror/desc2024.gz"))
    assert len(ontology.concepts) == 30_764
    concept = ontology.concept_of_term
    assert concept["joint diseases"] in ontology.ancestors(concept["rheumatoid arthritis"])


@needs_real_data
@pytest.mark.parametrize(("name", "term"), [("symp", "back pain"), ("maxo-base", "physical therapy")])
def test_real_obo(name, term):
    ontology = Ontology.combine(obo.read(SHARED / f"ontologies/{name}.obo.gz"))
    assert len(ontology.ancestors(ontology.concept_of_term[term])) > 2
