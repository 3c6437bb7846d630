"""The default inventory: chart shorthands, the sense lists that we ship, and what a corpus defines."""

from collections.abc import Sequence
from pathlib import Path

from bench.cache import cached
from bench.cards import bundled
from bench.data.inventories.files import read_inventory, write_inventory
from bench.data.inventories.synonyms import merged
from bench.data.mining.miner import count_definitions, hashed_documents, mined_inventory
from bench.data.sources import CorpusSource, OntologySource, load_ontology
from bench.digests import code_digest
from bench.records import Inventory

# In order of preference for a sense's name.
_SHIPPED = (
    "default/shorthands.tsv",
    *(f"{name}/inventory.tsv" for name in ("mtsamples", "casereports", "casi")),
)
_MIN_DOCUMENTS = 3


def build(corpora: Sequence[CorpusSource], ontologies: Sequence[OntologySource]) -> Inventory:
    shipped = [read_inventory(bundled(name)) for name in _SHIPPED]

    def write(folder: Path) -> None:
        ontology = load_ontology(ontologies)
        defined = count_definitions(hashed_documents(corpora, "Finding definitions"))
        mined = _singular(mined_inventory(defined, ontology, _MIN_DOCUMENTS))
        write_inventory(merged([*shipped, mined], ontology), folder / "inventory.tsv")

    inputs = [shipped, [c.digest for c in corpora], [o.digest for o in ontologies], code_digest()]
    return read_inventory(cached("inventories", inputs, write) / "inventory.tsv")


def read(path: None) -> Inventory:
    """With the default corpus and ontology."""
    return build([CorpusSource("multiclinsum")], [OntologySource("mesh", all_terms=False)])


def _singular(mined: Inventory) -> Inventory:
    """ "PVCs" is found as the plural of "PVC", which has more senses and more text."""
    return {
        short: senses for short, senses in mined.items() if not (short[-1] == "s" and short[:-1] in mined)
    }
