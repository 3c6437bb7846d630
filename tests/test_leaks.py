"""No test document or gold label reaches training, and no note text reaches a result."""

import random
import stat

import pytest

import bench
from bench.records import mentions_of
from tests.helpers import (
    CORPUS,
    INVENTORY,
    NOTES,
    ONTOLOGY,
    QUICK,
    answers,
    filler,
    read_jsonl,
    write_jsonl,
    write_labelled,
)

FILES = {"corpus": CORPUS, "ontology": ONTOLOGY, "inventory": INVENTORY}


def spelled(note):
    """The note with its answers written in: the worst thing that a corpus could hold."""
    return f"{note['text']} {' '.join(mention['sense'] for mention in note['mentions'])}"


@pytest.mark.parametrize("track", ["distant", "supervised"])
@pytest.mark.parametrize(("model", "settings"), [("cnn_relatives_hp", QUICK), ("hybrid", {})])
def test_planting_test_notes_in_the_corpus_changes_nothing(track, model, settings):
    notes = [note | {"patient": "p1"} if index == 0 else note for index, note in enumerate(read_jsonl(NOTES))]
    write_jsonl("notes.jsonl", notes)
    planted = [{"text": note["text"].upper()} for note in notes]
    planted += [{"text": f"{filler(index, 200)} {spelled(note)}"} for index, note in enumerate(notes)]
    planted += [{"text": "An earlier visit for rheumatoid arthritis.", "patient": "p1"}]
    dirty_corpus = write_jsonl("dirty.jsonl", planted + read_jsonl(CORPUS))

    clean, dirty = (
        bench.run(model, "notes.jsonl", track=track, settings=settings, **FILES | {"corpus": corpus})
        for corpus in (CORPUS, dirty_corpus)
    )
    assert dirty.counts["corpus documents withheld"] == len(planted)
    assert dirty.digests["vectors"] == clean.digests["vectors"]
    assert dirty.folds == clean.folds
    assert answers(dirty) == answers(clean)


@pytest.mark.parametrize("model", ["majority", "svm", "cnn_relatives_hp", "hybrid"])
def test_shuffling_the_gold_labels_changes_no_distant_prediction(model):
    notes, by_abbreviation = read_jsonl(NOTES), {}
    for note in notes:
        for mention in note["mentions"]:
            by_abbreviation.setdefault(note["text"][mention["start"] : mention["end"]], []).append(mention)
    for mentions in by_abbreviation.values():
        senses = random.Random(0).sample([mention["sense"] for mention in mentions], len(mentions))
        for mention, sense in zip(mentions, senses, strict=True):
            mention["sense"] = sense

    # Without an inventory file the candidates come from the labels, so their order must not tell either.
    true, shuffled = (
        bench.run(model, path, settings=QUICK if "cnn" in model else {}, corpus=CORPUS, ontology=ONTOLOGY)
        for path in (NOTES, write_jsonl("shuffled.jsonl", notes))
    )
    assert answers(shuffled) == answers(true)
    assert [p.gold for p in shuffled.predictions()] != [p.gold for p in true.predictions()]


@pytest.mark.parametrize("track", ["distant", "supervised"])
def test_a_model_sees_no_test_label_patient_or_near_copy(track):
    texts = [f"{filler(n % 12)} {{RA={'room air' if n % 2 else 'right atrium'}}} {n}" for n in range(24)]
    notes = write_labelled(
        "notes.jsonl", texts, patients=[f"p{n % 12 // 2}" if n < 12 else None for n in range(24)]
    )
    folds = []

    @bench.register_model("spy")
    class Spy(bench.Model):
        def fit(self, labelled, resources):
            self.seen = [*labelled, *resources.sample("swr"), *resources.corpus]
            assert bool(labelled) == (track == "supervised")

        def predict(self, documents):
            folds.append((self.seen, documents))
            return [{} for _ in mentions_of(documents)]

    result = bench.run("spy", notes, track=track, corpus=[CORPUS, notes])
    assert sorted(int(document.id) for _, test in folds for document in test) == list(range(24))
    for seen, test in folds:
        assert {mention.sense for _, mention in mentions_of(test)} == {None}
        assert not {document.text[:40] for document in seen} & {document.text[:40] for document in test}
        assert {document.patient for document in seen} & {document.patient for document in test} <= {None}
    assert len({prediction.group for prediction in result.predictions()}) == 6
    assert (result.n_unanswered, result.metrics["micro_accuracy"]) == (24, 0)


def test_the_text_that_a_test_document_was_rewritten_from_is_withheld(resources_of):
    original = bench.Document("1", read_jsonl(CORPUS)[0]["text"])

    @bench.register_dataset("rewritten")
    def rewritten(path):
        return bench.Dataset(
            [bench.Document("1", "RA", (bench.Mention(0, 2, "RA", "a"),))], originals=[original]
        )

    texts = [document.text for document in resources_of("rewritten", corpus=CORPUS).corpus]
    assert len(texts) == 599
    assert original.text not in texts


def test_results_hold_no_note_text_or_paths_and_the_cache_is_private(empty_cache, tmp_path, capsys):
    notes = [
        note | {"text": f"{note['text']} Quillfeather", "patient": f"MRN{n}"}
        for n, note in enumerate(read_jsonl(NOTES))
    ]
    path = write_jsonl(tmp_path / "notes.jsonl", notes)
    result = bench.run("cnn_relatives_hp", path, track="supervised", settings=QUICK, **FILES)
    saved = "".join(file.read_text() for file in result.path.iterdir()) + "".join(capsys.readouterr())
    for secret in ("quillfeather", "mrn1", str(tmp_path), str(CORPUS.parent), notes[0]["text"][:20]):
        assert secret.lower() not in saved.lower()
    assert {stat.S_IMODE(folder.stat().st_mode) for folder in [empty_cache, *empty_cache.iterdir()]} == {
        0o700
    }
    suffixes = {file.suffix for file in empty_cache.rglob("*") if file.is_file()}
    assert suffixes <= {".arrow", ".bin", ".json", ".lock", ".npy", ".safetensors", ".txt"}
