"""`bench mine`: an inventory and a test set from the definitions in any corpus."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from difflib import get_close_matches
from pathlib import Path

from bench.cache import write_atomically
from bench.data.files import output_folder
from bench.data.inventories.files import write_inventory
from bench.data.inventories.senses import ambiguous, make_inventory, make_sense
from bench.data.labelled import casereports
from bench.data.mining.definitions import defined_long_forms
from bench.data.mining.variants import group_variants
from bench.data.ontologies.ontology import Ontology
from bench.data.sources import CorpusSource, Names, OntologySource, listed, load_inventory, load_ontology
from bench.digests import stable_hash
from bench.errors import UserError
from bench.progress import tracked
from bench.records import Dataset, Document, Inventory, Size

INVENTORY_FILE, TEST_FILE = "inventory.tsv", "test.jsonl"

# A sense this much rarer than one spelled almost alike is taken for a slip. It is dropped, never joined.
_MISSPELLING_RARITY, _MISSPELLING_SIMILARITY = 20, 0.9


def mine(
    corpus: Names,
    out: str | Path,
    *,
    inventory: str | Path | None = None,
    ontology: Names = "mesh",
    min_documents: int = 3,
    force: bool = False,
) -> dict[str, int]:
    """Write the two files in `out`, and return the counts. `ontology` joins synonyms, and may be empty.

    Given an `inventory`, such as a mined one that has been reviewed, only the test set is written.
    """
    corpora = [CorpusSource(name) for name in listed(corpus)]
    ontologies = [OntologySource(name, all_terms=False) for name in listed(ontology)]
    out = output_folder(out, [TEST_FILE] if inventory else [INVENTORY_FILE, TEST_FILE], force)

    if inventory:
        senses = load_inventory(inventory)
    else:
        known = load_ontology(ontologies) if ontologies else Ontology.combine([])
        senses = mined_inventory(
            count_definitions(hashed_documents(corpora, "Finding definitions")), known, min_documents
        )
        if not senses:
            raise UserError(
                f'No sense is defined as "long form (ABBR)" in {min_documents} documents. '
                "Give a larger corpus, or a lower --min-documents."
            )
        write_inventory(senses, out / INVENTORY_FILE)
    dataset = casereports.build(hashed_documents(corpora, "Choosing test mentions"), ambiguous(senses))
    _write_test_set(dataset, out / TEST_FILE)
    size = Size.of(dataset.documents)
    return {
        "documents read": dataset.counts["reports read"],
        **sum((source.skipped for source in corpora), Counter[str]()),
        "abbreviations": len(senses),
        "senses": sum(map(len, senses.values())),
        "ambiguous abbreviations": len(ambiguous(senses)),
        "test documents": size.rows,
        "test mentions": size.mentions,
    }


def hashed_documents(corpora: Sequence[CorpusSource], description: str) -> Iterator[Document]:
    """An id could be a file's name, and that a patient's, so a hash of the text takes its place."""
    for source in corpora:
        for document in tracked(source.documents(), description):
            yield replace(document, id=f"{stable_hash(document.text):016x}")


def count_definitions(documents: Iterable[Document]) -> dict[str, Counter[str]]:
    """For each abbreviation, how many distinct documents give it each long form."""
    found: dict[str, Counter[str]] = {}
    seen = set()
    for document in documents:
        if document.id not in seen and (defined := defined_long_forms(document.text)):
            seen.add(document.id)
            for abbreviation, spelling in defined:
                found.setdefault(abbreviation, Counter())[spelling] += 1
    return found


def mined_inventory(found: dict[str, Counter[str]], ontology: Ontology, min_documents: int) -> Inventory:
    """A sense is named by its commonest spelling."""
    found = {short: _without_overreach(counts) for short, counts in found.items()}
    commonest = sorted(
        (max(counts.values()), short, counts.most_common(1)[0][0]) for short, counts in found.items()
    )
    expansions = {short.lower(): spelling for _, short, spelling in commonest}
    concept_of = ontology.concepts_of(spelling for counts in found.values() for spelling in counts)

    def senses(short: str, counts: Counter[str]) -> Iterator[Sequence[str]]:
        groups = group_variants(short, list(counts), concept_of, expansions)
        sizes = {group[0]: sum(counts[spelling] for spelling in group) for group in groups}
        for group in groups:
            if (size := sizes[group[0]]) >= min_documents:
                far_commoner = [name for name in sizes if sizes[name] >= _MISSPELLING_RARITY * size]
                if not get_close_matches(group[0], far_commoner, cutoff=_MISSPELLING_SIMILARITY):
                    yield group

    return make_inventory(
        (short, make_sense(short, group[0], group, next(filter(None, map(concept_of.get, group)), "")))
        for short, counts in found.items()
        for group in senses(short, counts)
    )


def _without_overreach(counts: Counter[str]) -> Counter[str]:
    """Commonest first. "Showed subarachnoid hemorrhage (SAH)" counts for the commoner form that ends it."""
    kept: Counter[str] = Counter()
    for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], len(spelling), spelling)):
        kept[next((end for end in kept if spelling.endswith(f" {end}")), spelling)] += counts[spelling]
    return kept


def _write_test_set(dataset: Dataset, path: Path) -> None:
    """It is note text, so only its owner may read it."""
    originals = {document.id: document.text for document in dataset.originals}
    lines = (json.dumps(asdict(note) | {"original": originals[note.id]}) + "\n" for note in dataset.documents)
    write_atomically(path, "".join(lines).encode(), mode=0o600)
