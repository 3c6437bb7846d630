"""MTSamples notes, with this project's model-labelled mentions."""

import warnings
from pathlib import Path

import rdata

from bench.cards import bundled
from bench.data.inventories.files import read_inventory
from bench.data.tables import Columns, read_table
from bench.errors import UserError, file_error
from bench.records import Dataset, Document, Mention


def read(path: Path) -> Dataset:
    texts = read_column(path, "transcription")
    labels = bundled("mtsamples/mentions.tsv")
    mentions: dict[str, list[Mention]] = {}
    for line, row in read_table(
        labels, Columns(("note_id", "start", "end", "abbreviation", "sense", "part"))
    ):
        mention = Mention(int(row["start"]), int(row["end"]), row["abbreviation"], row["sense"], row["part"])
        if texts.get(row["note_id"], "")[mention.start : mention.end] != mention.abbreviation:
            problem = f"this mention is not in {path}. Use the copy that `bench fetch mtsamples` gets."
            raise file_error(labels, line, problem)
        mentions.setdefault(row["note_id"], []).append(mention)
    documents = [
        Document(id_, texts[id_], tuple(sorted(found, key=lambda mention: mention.start)))
        for id_, found in mentions.items()
    ]
    counts = {"notes read": len(texts), "notes without mentions": len(texts) - len(documents)}
    return Dataset(documents, read_inventory(bundled("mtsamples/inventory.tsv")), counts=counts)


def read_column(path: Path, name: str) -> dict[str, str]:
    """By note id."""
    try:
        with warnings.catch_warnings(action="ignore"):
            table = rdata.read_rda(path)["mtsamples"]
        return dict(zip(map(str, table["note_id"]), table[name].astype(object).fillna(""), strict=True))
    except Exception as error:  # rdata has no error type of its own.
        raise UserError(f"{path} is not mtsamples.rda. `bench fetch mtsamples` gets it.") from error
