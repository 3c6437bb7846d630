"""The default inventory: chart shorthands, the sense lists that we ship, and what a corpus defines."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bench.cache import cached
from bench.cards import bundled
from bench.data.inventories.files import read_inventory, write_inventory
from bench.data.inventories.synonyms import merged
from bench.data.mining.miner import count_definitions, hashed_documents, mined_inventory
from bench.data.sources import CorpusSource, OntologySource, load_ontology
from bench.digests import code_digest
from bench.records import Inventory, Sense

SHORTHANDS = "default/shorthands.tsv"
# In order of preference for a sense's name.
_SHIPPED = (
    SHORTHANDS,
    *(f"{name}/inventory.tsv" for name in ("mtsamples", "casereports", "casi")),
)
_MIN_DOCUMENTS, _LEAST_SHARE = 3, 0.08
_NAME_OR_UNIT = re.compile(r"[A-Z][a-z]+|[a-z]{1,2}[LB]|.*/[a-z]?L")


def build(corpora: Sequence[CorpusSource], ontologies: Sequence[OntologySource]) -> Inventory:
    shipped = [read_inventory(bundled(name)) for name in _SHIPPED]

    def write(folder: Path) -> None:
        ontology = load_ontology(ontologies)
        defined = count_definitions(hashed_documents(corpora, "Finding definitions"))
        mined = _fit_for_notes(mined_inventory(defined, ontology, _MIN_DOCUMENTS), defined)
        write_inventory(merged(shipped[0], [*shipped[1:], mined], ontology), folder / "inventory.tsv")

    inputs = [shipped, [c.digest for c in corpora], [o.digest for o in ontologies], code_digest()]
    return read_inventory(cached("inventories", inputs, write) / "inventory.tsv")


def read(path: None) -> Inventory:
    """With the default corpus and ontology."""
    return build([CorpusSource("multiclinsum")], [OntologySource("mesh", all_terms=False)])


def _fit_for_notes(mined: Inventory, defined: dict[str, Counter[str]]) -> Inventory:
    """Commonest sense first, without authors' slips, and without the forms that notes use otherwise."""

    def is_misleading(short: str) -> bool:
        # "PVCs" and "PET/CT" are found by their parts, "Amy" is a name, and units are best left alone.
        parts = [short.removesuffix("s")] if short[-1] == "s" else short.split("/")
        is_made_of_others = parts != [short] and all(part in mined for part in parts)
        return is_made_of_others or bool(_NAME_OR_UNIT.fullmatch(short))

    def senses(short: str) -> tuple[Sense, ...]:
        documents = defined[short]
        counts = {sense: sum(documents[s] for s in sense.spellings) for sense in mined[short]}
        ranked = sorted(counts, key=counts.__getitem__, reverse=True)
        # What one note alone writes could hold a name, and the inventory is saved with the model.
        return tuple(
            replace(sense, spellings=tuple(s for s in sense.spellings if documents[s] > 1))
            for sense in ranked
            if counts[sense] >= _LEAST_SHARE * counts[ranked[0]] and documents[sense.name] > 1
        )

    return {short: senses(short) for short in mined if not is_misleading(short)}
