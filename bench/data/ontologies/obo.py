"""Ontologies in the OBO format."""

import io
import re
from pathlib import Path

import obonet

from bench.data.files import read_text
from bench.data.ontologies.ontology import Concept
from bench.errors import UserError

_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')


def read(path: Path, all_terms: bool = False) -> list[Concept]:
    """Each term that is not obsolete, with its exact synonyms, under its `is_a` parents."""
    try:
        graph = obonet.read_obo(io.StringIO(read_text(path), newline=None))
    except (ValueError, KeyError) as error:
        raise UserError(f"{path} is not an OBO file: {error}") from error
    concepts = []
    for id_, tags in graph.nodes(data=True):
        if "name" in tags:
            synonyms = filter(None, map(_SYNONYM.match, tags.get("synonym", [])))
            terms = [synonym[1] for synonym in synonyms if all_terms or synonym[2] == "EXACT"]
            concepts.append(Concept(id_, [tags["name"], *terms], tags.get("is_a", [])))
    if not concepts:
        raise UserError(f"{path} holds no [Term] with a name. Give an OBO file.")
    return concepts
