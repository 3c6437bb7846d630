"""Joining inventories, and Skreta et al.'s filter on them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bench.data.inventories import default
from bench.data.inventories.files import write_inventory
from bench.data.inventories.senses import ambiguous, joined, make_inventory
from bench.data.inventories.synonyms import merged
from bench.data.ontologies.ontology import Ontology
from bench.data.sources import CorpusSource, Names, OntologySource, listed, load_inventory, load_ontology
from bench.errors import UserError
from bench.records import Inventory

DEFAULT = "default"


def build_inventory(
    sources: Names,
    out: str | Path,
    *,
    corpus: Names = "multiclinsum",
    ontology: Names = (),
    only_ambiguous: bool = False,
    force: bool = False,
) -> dict[str, tuple[int, int]]:
    """Save one table of the sources' senses. Returns the abbreviations and senses left after each step."""
    out = Path(out).expanduser()
    if out.suffix.lower() not in (".tsv", ".csv") or not out.parent.is_dir():
        raise UserError(f"{out} cannot be written. Give --out a .tsv or .csv name in a folder that exists.")
    if out.exists() and not force:
        raise UserError(f"{out} exists. Give another --out, or --force to replace it.")
    ontologies = [OntologySource(name, all_terms=False) for name in listed(ontology)]
    corpora = [CorpusSource(name) for name in listed(corpus)]
    inventory = load_inventories(
        sources, corpora, ontologies or [OntologySource(corpora[0].usual_ontology, all_terms=False)]
    )
    steps = {"read": inventory}
    if ontology:
        inventory = steps["in the ontology"] = known_to(load_ontology(ontologies), inventory)
    if only_ambiguous:
        inventory = steps["ambiguous"] = ambiguous(inventory)
    write_inventory(inventory, out)
    return {step: (len(left), sum(map(len, left.values()))) for step, left in steps.items()}


def load_inventories(
    sources: Names, corpora: Sequence[CorpusSource], ontologies: Sequence[OntologySource]
) -> Inventory:
    """`default` is built from these corpora. A sense that another source has too takes that one's name."""
    names = listed(sources)
    others = joined(load_inventory(name) for name in names if name != DEFAULT)
    if DEFAULT not in names:
        return others
    return merged(others, [default.build(corpora, ontologies)], load_ontology(ontologies))


def known_to(ontology: Ontology, inventory: Inventory) -> Inventory:
    """The senses that have a concept, by id or by spelling. Those of one concept become one sense."""
    concept_of = ontology.concepts_of(
        s for senses in inventory.values() for sense in senses for s in sense.spellings
    )
    names: dict[tuple[str, str], str] = {}
    entries = []
    for short, senses in inventory.items():
        for sense in senses:
            if concept := ontology.concept_of_sense(sense, concept_of):
                name = names.setdefault((short, concept), sense.name)
                entries.append((short, replace(sense, name=name, concept_id=concept)))
    return make_inventory(entries)
