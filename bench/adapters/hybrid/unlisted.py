"""How likely an abbreviation is to mean something that the inventory lacks, before any context is read."""

from collections.abc import Collection

from bench.cards import bundled
from bench.data.inventories.default import SHORTHANDS
from bench.data.inventories.files import read_inventory
from bench.data.inventories.senses import sense_key
from bench.records import Inventory

# The shorter an abbreviation, the more senses it has.
_LOG_ODDS = {1: 1.0, 2: -1.3, 3: -2.2}
UNLIKELY = -4.5


def log_odds_of_none(inventory: Inventory, ordinary: Collection[str]) -> dict[str, float]:
    """For the abbreviations that need a classifier. Lone senses of shorthands and long acronyms need none."""
    shorthands, odds = read_inventory(bundled(SHORTHANDS)), {}
    for short, senses in inventory.items():
        letters = 2 if short.lower() in ordinary else sum(map(str.isalnum, short))
        if senses[1:] or (short.isalnum() and not short.islower() and letters <= 3):
            usual = {sense_key(sense.name) for sense in shorthands.get(short, ())}
            has_the_usual = letters > 2 and usual and usual <= {sense_key(sense.name) for sense in senses}
            odds[short] = UNLIKELY if has_the_usual else _LOG_ODDS.get(letters, UNLIKELY)
    return odds
