import csv
import gzip
import io
import json
import re
import tarfile
import zipfile
from pathlib import Path

import openpyxl
import pyarrow.parquet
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


def write_table(path, rows, **dialect):
    """A header and rows, in the format that the name's ending asks for."""
    path, (header, *body) = Path(path), rows
    if path.suffix == ".xlsx":
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        workbook.save(path)
    elif path.suffix == ".parquet":
        pyarrow.parquet.write_table(
            pyarrow.Table.from_pylist([dict(zip(header, row, strict=True)) for row in body]), path
        )
    elif path.suffix == ".jsonl":
        write_jsonl(path, (dict(zip(header, row, strict=True)) for row in body))
    else:
        with (gzip.open if path.suffix == ".gz" else open)(path, "wt", newline="", encoding="utf-8") as file:
            csv.writer(file, **dialect).writerows(rows)
    return path


def archive(members, name=".tar.gz"):
    """The bytes of a zip or gzipped tar of these names and contents."""
    packed = io.BytesIO()
    contents = {
        member: data if isinstance(data, bytes) else data.encode() for member, data in members.items()
    }
    if name.endswith((".zip", ".nlm")):
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as file:
            for member, content in contents.items():
                file.writestr(member, content)
        return packed.getvalue()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for member, content in contents.items():
            entry = tarfile.TarInfo(member)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return gzip.compress(packed.getvalue())


def write_files(folder, files):
    for name, content in files.items():
        (path := Path(folder) / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


def casi_row(abbreviation, sense, before, surface=None, after=" today."):
    surface = surface or abbreviation
    offsets = f"{len(before)}|{len(before) + len(surface) - 1}"
    return f"{abbreviation}|{sense}|{surface}|{offsets}||{before}{surface}{after}"


def casi_labels():
    """The abbreviation and sense of each of the whole file's 37,500 rows."""
    with (SHARED / "samples/casi_sense_counts.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    labels = [(row["sf"], row["sense"]) for row in rows for _ in range(int(row["count"]))]
    return labels + [("ITP", "idiopathic thrombocytopenic purpura")] * 500


MIMIC3_HEADER = (
    "ROW_ID SUBJECT_ID HADM_ID CHARTDATE CHARTTIME STORETIME CATEGORY DESCRIPTION CGID ISERROR TEXT"
)


def write_mimic3(path, notes):
    """`notes` are a subject, an error mark and a text each."""
    rows = (
        [number, subject, None, "2150-01-02", None, None, "Physician ", "Report", None, error, text]
        for number, (subject, error, text) in enumerate(notes)
    )
    return write_table(path, [MIMIC3_HEADER.split(), *rows], quoting=csv.QUOTE_NONNUMERIC)
