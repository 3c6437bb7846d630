"""Joining inventories that name one sense differently."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from bench.data.inventories.senses import make_inventory, sense_key
from bench.data.mining.long_forms import has_initials
from bench.data.mining.variants import group_variants
from bench.data.ontologies.ontology import Ontology
from bench.records import Inventory, Sense


def merged(inventories: Sequence[Inventory], ontology: Ontology) -> Inventory:
    """A sense joins the first earlier one with its name, or with a variant of one of its spellings.

    The senses of the first inventory to list an abbreviation are never joined to one another.
    """
    concept_of = ontology.concepts_of(
        s
        for inventory in inventories
        for senses in inventory.values()
        for sense in senses
        for s in sense.spellings
    )

    def renamed(short: str) -> Iterator[Sense]:
        first, *later = (inventory[short] for inventory in inventories if short in inventory)
        senses = [*first, *(sense for senses in later for sense in senses)]
        spellings = list(dict.fromkeys(s for sense in senses for s in sense.spellings))
        groups = {s: group[0] for group in group_variants(short, spellings, concept_of, {}) for s in group}
        for spelling in filter(partial(has_initials, short), spellings):
            # "Left anterior descending artery" adds nothing to "left anterior descending".
            groups |= {s: groups[spelling] for s in spellings if s.rpartition(" ")[0] == spelling}
        names: dict[str, str] = {}
        for place, sense in enumerate(senses):
            keys = [f"#{sense_key(sense.name)}", *(groups[spelling] for spelling in sense.spellings)]
            earlier = [names[key] for key in keys if key in names and place >= len(first)]
            name = earlier[0] if earlier else sense.name
            yield replace(
                sense,
                name=name,
                spellings=tuple(
                    s for s in sense.spellings if place < len(first) or names.get(groups[s], name) == name
                ),
            )
            for key in keys:
                names.setdefault(key, name)

    shorts = {short for inventory in inventories for short in inventory}
    return make_inventory((short, sense) for short in shorts for sense in renamed(short))
