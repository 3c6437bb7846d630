"""MeDAL (Wen, Lu and Reddy), streamed, with Cevik et al.'s sample and filters."""

import heapq
import re
from collections import Counter
from pathlib import Path
from sys import intern

from bench.data.labelled.filters import Funnel, keep_early_mentions, keep_most_frequent, label_counts, thin
from bench.data.tables import Columns, read_table
from bench.digests import stable_hash
from bench.errors import file_error
from bench.records import Dataset, Document, Mention

WHOLE_FILE_ROWS = 14_393_619
SAMPLE_ROWS = 288_080
"""The paper's 2% of the whole file."""

_COLUMNS = Columns(("text", "location", "label"))
_LOCATIONS = re.compile(r"\d{1,9}(\|\d{1,9})*")


def read(path: Path, abbreviations: int, labels: int) -> Dataset:
    counts: Counter[str] = Counter()
    sample = _sample(path, counts)
    rows = [_document(key, *sample.pop(key), counts) for key in sorted(sample)]
    funnel = Funnel("sampled", [row for row in rows if row.mentions], counts)
    keep_most_frequent(funnel, label_counts(funnel.rows), abbreviations, labels)
    keep_early_mentions(funnel)
    thin(funnel)
    return funnel.dataset(None, partial=counts["rows read"] != WHOLE_FILE_ROWS)


def _sample(path: Path, counts: Counter[str]) -> dict[int, tuple[str, list[str]]]:
    """The abstracts whose texts have the highest hashes, each with its rows' "locations<tab>labels".

    One layout has a row for each abstract and the other for each mention. Both give the same sample.
    """
    sample: dict[int, tuple[str, list[str]]] = {}
    lowest_first: list[int] = []
    n_rows = 0
    for place, row in read_table(path, _COLUMNS):
        n_rows += 1
        locations, labels = row["location"], row["label"]
        if not _LOCATIONS.fullmatch(locations) or locations.count("|") != labels.count("|"):
            raise file_error(path, place, 'LOCATION needs a word number for each LABEL, with "|" between.')
        key = stable_hash(row["text"])
        if key not in sample:
            if len(sample) < SAMPLE_ROWS:
                heapq.heappush(lowest_first, key)
            elif key > lowest_first[0]:
                del sample[heapq.heapreplace(lowest_first, key)]
            else:
                continue
            sample[key] = (row["text"], [])
        sample[key][1].append(f"{locations}\t{labels}")
    n_sampled = sum(len(rows) for _, rows in sample.values())
    counts["rows read"] = n_rows
    counts["rows outside the sample"] = n_rows - n_sampled
    counts["rows joined to their abstract's first"] = n_sampled - len(sample)
    return sample


def _document(key: int, text: str, rows: list[str], counts: Counter[str]) -> Document:
    senses: dict[int, list[str]] = {}
    for row in rows:
        for number, label in zip(*(cell.split("|") for cell in row.split("\t", 1)), strict=True):
            senses.setdefault(int(number), []).append(label.strip())
    mentions = []
    for location, labels in sorted(senses.items()):
        rest = text.split(maxsplit=location)[location:]
        if not rest or not all(labels) or len(set(labels)) > 1:
            counts["mentions outside their text, or without one label"] += len(labels)
            continue
        start, word = len(text) - len(rest[0]), rest[0].split(maxsplit=1)[0]
        mentions.append(Mention(start, start + len(word), intern(word), intern(labels[0])))
        counts["repeated mentions"] += len(labels) - 1
    counts["rows left with no mention"] += not mentions
    return Document(f"{key:016x}", text, tuple(mentions))
