import json
import re
from pathlib import Path

import pytest

from bench.cards import bundled
from bench.records import Document, Mention

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared" / "data"
needs_real_data = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/data is absent")

NOTES, CORPUS, INVENTORY, ONTOLOGY = (
    bundled(f"sample/{name}") for name in ("notes.jsonl", "corpus.jsonl", "inventory.tsv", "ontology.obo")
)
QUICK = {"vector_epochs": 5, "epochs": 12, "trials": 2, "rows_per_sense": 60, "workers": 1}


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def write_jsonl(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return Path(path)


def write_corpus(path, texts):
    return write_jsonl(path, ({"text": text} for text in texts))


def marked(text, id_="note", patient=None):
    """A document from text in which `{RA=room air}` marks a mention."""
    mentions = []
    while mark := re.search(r"\{(.+?)=(.+?)\}", text):
        mentions.append(Mention(mark.start(), mark.start() + len(mark[1]), mark[1], mark[2]))
        text = text[: mark.start()] + mark[1] + text[mark.end() :]
    return Document(id_, text, tuple(mentions), patient)


def write_labelled(path, texts, patients=None):
    documents = [marked(text, str(n), patients and patients[n]) for n, text in enumerate(texts)]
    rows = [
        {
            "id": document.id,
            "text": document.text,
            "patient": document.patient,
            "mentions": [{"start": m.start, "end": m.end, "sense": m.sense} for m in document.mentions],
        }
        for document in documents
    ]
    return write_jsonl(path, rows)


def filler(number, words=30):
    """Words that no other number's filler has."""
    return " ".join(f"w{number}x{position}" for position in range(words))


def answers(result):
    return [(p.document, p.start, p.predicted, p.probabilities) for p in result.predictions()]
