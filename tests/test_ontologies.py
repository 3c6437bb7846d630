import gzip
from pathlib import Path

import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.data.ontologies import mesh, obo
from bench.data.ontologies.ontology import Concept, Ontology
from bench.data.sources import OntologySource, load_ontology
from bench.errors import UserError
from tests.helpers import SHARED, archive, needs_real_data, write_files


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
    ontology = Ontology.combine(Concept(id_, [], above) for id_, above in parents.items())
    assert ontology.lowest_common_ancestors("a", "b") == {"p", "q"}
    assert ontology.lowest_common_ancestors("a", "p") == {"p"}
    assert ontology.lowest_common_ancestors("x", "y") == {"x"}
    assert ontology.lowest_common_ancestors("a", "x") == set()


@needs_real_data
def test_real_mesh():
    (record,) = mesh.read(SHARED / "samples/mesh_xml2006sample.xml")
    assert (record.id, set(record.terms)) == ("D000001", {"Calcimycin"})
    ontology = Ontology.combine(mesh.read(SHARED / "mirror/desc2024.gz"))
    assert len(ontology) == 30_764
    concept = ontology.concepts_of(["joint diseases", "rheumatoid arthritis"])
    assert concept["joint diseases"] in ontology.ancestors(concept["rheumatoid arthritis"])


@needs_real_data
@pytest.mark.parametrize(("name", "term"), [("symp", "back pain"), ("maxo-base", "physical therapy")])
def test_real_obo(name, term):
    ontology = Ontology.combine(obo.read(SHARED / f"ontologies/{name}.obo.gz"))
    assert len(ontology.ancestors(ontology.concepts_of([term])[term])) > 2


@given(st.sets(st.tuples(st.sampled_from("abcdefg"), st.sampled_from("abcdefg")), min_size=1))
def test_only_links_on_a_cycle_are_dropped_and_no_cycle_is_left(links):
    ontology = Ontology.combine(Concept(child, [], [parent]) for child, parent in sorted(links))
    before = networkx.DiGraph(links)
    after = networkx.DiGraph((id_, parent) for id_ in before for parent in ontology.concept(id_).parents)
    assert networkx.is_directed_acyclic_graph(after)
    assert set(after.edges) <= links
    assert all(networkx.has_path(before, parent, child) for child, parent in links - set(after.edges))
    assert all(ontology.ancestors(id_) == networkx.descendants(after, id_) | {id_} for id_ in after)


def name_row(cui, name, language="ENG", suppress="N"):
    return f"{cui}|{language}|P|L1|PF|S1|Y|A1||||MSH|MH|D1|{name}|0|{suppress}||\n"


def link_row(first, relation, second, suppress="N"):
    return f"{first}|A1|AUI|{relation}|{second}|A2|AUI||R1||MSH|MSH||N|{suppress}||\n"


NAMES = "".join(
    [
        name_row("C1", "Heart"),
        name_row("C1", "Cœur", "FRE"),
        name_row("C2", '"Right" atrium'),
        name_row("C2", "NA"),
        name_row("C2", "Old name", suppress="O"),
        name_row("C3", "Ménière's disease"),
    ]
).encode()
LINKS = "".join(
    link_row(*row.split())
    for row in ["C2 PAR C1", "C1 CHD C2", "C2 PAR C2", "C2 CHD C3", "C2 PAR C3", "C1 RO C3", "C1 PAR C9 E"]
).encode()
WHOLE = {"2024AA/META/MRCONSO.RRF": NAMES, "2024AA/META/MRREL.RRF": LINKS, "2024AA/META/MRSTY.RRF": b"x"}
CUT = {
    "META/MRCONSO.RRF.aa.gz": gzip.compress(NAMES[:70]),
    "META/MRCONSO.RRF.ab.gz": gzip.compress(NAMES[70:]),
    "META/MRREL.RRF.aa.gz": gzip.compress(LINKS.replace(b"\n", b"\r\n").strip()),
}


@pytest.mark.parametrize(
    ("files", "given_path"),
    [
        (WHOLE, "."),
        (WHOLE, "2024AA/META/MRCONSO.RRF"),
        (WHOLE | {"2024AA/META/MRCONSO.RRF.aa.gz": b"left over"}, "2024AA"),
        (CUT, "META"),
        (
            {"umls-2024AA-metathesaurus-full.zip": archive(WHOLE, ".zip")},
            "umls-2024AA-metathesaurus-full.zip",
        ),
        ({"2024aa-1-meta.nlm": archive(CUT, ".nlm"), "mmsys.zip": b"not read"}, "."),
    ],
)
def test_umls_as_it_is_downloaded(files, given_path):
    path = write_files("release", files) / given_path
    ontology = load_ontology([OntologySource(path, all_terms=False)])
    assert [ontology.concept(id_) for id_ in ("C1", "C2", "C3", "C9")] == [
        Concept("C1", ["heart"], []),
        Concept("C2", ["na", "right atrium"], ["C1"]),
        Concept("C3", ["meniere disease"], ["C2"]),
        None,
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"MRCONSO.RRF": NAMES}, "has no MRREL.RRF"),
        ({"notes.txt": "words"}, "has no MRCONSO.RRF"),
        ({"MRCONSO.RRF": NAMES + b"C4|ENG|P", "MRREL.RRF": LINKS}, "MRCONSO line 7: 3 fields"),
        (WHOLE | {"2023AB/META/MRCONSO.RRF": NAMES}, "more than one UMLS release"),
    ],
)
def test_an_incomplete_umls_is_refused(files, message):
    with pytest.raises(UserError, match=message):
        load_ontology([OntologySource(write_files("release", files), all_terms=False)])


def test_ontologies_combine():
    Path("a.obo").write_text(
        "ontology: a\n\n[Term]\nid: A:1\nname: auricle\nis_a: C2\n\n[Term]\nid: C1\nname: cor\n"
    )
    sources = [OntologySource(path, all_terms=False) for path in ("a.obo", write_files("release", WHOLE))]
    ontology = load_ontology(sources)
    assert ontology.ancestors("A:1") == {"A:1", "C2", "C1"}
    assert ontology.concepts_of(["cor", "heart", "lung"]) == {"cor": "C1", "heart": "C1"}
