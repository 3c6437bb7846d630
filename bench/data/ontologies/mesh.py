"""MeSH descriptors, from NLM's XML."""

from pathlib import Path
from xml.etree import ElementTree

from bench.data.files import opened
from bench.data.ontologies.ontology import Concept
from bench.errors import UserError


def read(path: Path, all_terms: bool = False) -> list[Concept]:
    """Each descriptor, with its preferred concept's terms, under the owners of its parent tree numbers."""
    concepts = "ConceptList/Concept" + ("" if all_terms else "[@PreferredConceptYN='Y']")
    descriptors = []
    try:
        with opened(path) as file:
            for _, record in ElementTree.iterparse(file):
                if record.tag == "DescriptorRecord":
                    # Whole paths, because records nest the ids and names of other descriptors.
                    terms = _texts(record, "DescriptorName/String", f"{concepts}/TermList/Term/String")
                    numbers = _texts(record, "TreeNumberList/TreeNumber")
                    descriptors.append((record.findtext("DescriptorUI", ""), terms, numbers))
                    record.clear()
    except ElementTree.ParseError as error:
        raise UserError(f"{path} is not MeSH XML ({error}). Give NLM's descriptor file.") from error
    if not descriptors:
        raise UserError(
            f"{path} holds no MeSH descriptors. Give NLM's descriptor file, such as desc2024.xml."
        )
    owner = {number: id_ for id_, _, numbers in descriptors for number in numbers}
    return [
        Concept(id_, terms, [owner[above] for n in numbers if (above := n.rpartition(".")[0]) in owner])
        for id_, terms, numbers in descriptors
    ]


def _texts(record: ElementTree.Element, *paths: str) -> list[str]:
    return [element.text or "" for path in paths for element in record.iterfind(path)]
