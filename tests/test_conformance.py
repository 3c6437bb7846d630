import json
import pickle
from pathlib import Path

import pytest

import bench
from bench.adapters.majority import Majority
from bench.errors import UserError
from bench.registry import model_cards
from tests.helpers import QUICK, ROOT, marked, write_corpus, write_files

FEW = {"rows_per_sense": 12, "vector_epochs": QUICK["vector_epochs"]}


def settings_for(name, encoder):
    network = {"encoder": encoder, "epochs": 1}
    by_kind = {
        "cnn": QUICK,
        "crf": FEW | {"iterations": 10},
        "bilstm": FEW | {"epochs": 1},
        "vote": FEW | {"member_settings": network},
        "token": FEW | network,
        "text": FEW | network,
        "clinicalbert": FEW | network | {"head_epochs": 5},
    }
    return by_kind.get(name.partition("_")[0], {})


def failures(outcomes):
    return {name: problem for name, problem in outcomes.items() if problem}


@pytest.mark.parametrize("name", model_cards())
def test_every_model_conforms(name, encoder):
    assert failures(bench.check(name, settings_for(name, encoder))) == {}


@pytest.mark.parametrize(
    ("name", "settings"),
    [("clinicalbert_relatives", {"fine_tune": True}), ("finley", {"classifier": "logistic"})],
)
def test_other_forms_conform(name, settings, encoder):
    assert failures(bench.check(name, settings_for(name, encoder) | settings)) == {}


def test_a_faulty_model_fails_its_checks(cli):
    @bench.register_model("faulty")
    class Faulty(bench.Model):
        def fit(self, labelled, resources):
            self.notes, self.inventory = [note.text for note in labelled], resources.inventory

        def predict(self, documents):
            mentions = [mention for document in documents for mention in document.mentions]
            return [{self.inventory[m.abbreviation][place % 2].name: 1} for place, m in enumerate(mentions)]

        def save(self, folder):
            (folder / "notes").write_bytes(pickle.dumps(self.notes))

    failed = {name.removeprefix("supervised: ") for name in failures(bench.check("faulty"))}
    assert {"copes with odd documents", "loads as it was saved", "saves no pickle"} < failed
    assert {"saves no name from a note", "distant: answers alike in any order"} < failed
    assert "repeats with the same seed" not in failed
    assert (cli("check", "faulty")[0], cli("check", "majority")[0]) == (1, 0)


def test_a_saved_model_is_private_versioned_and_replaces_nothing_else(resources_of):
    model = Majority(bench.Settings())
    model.fit([], resources_of())
    for _ in range(2):
        bench.save_model("majority", model, "saved")
    assert Path("saved").stat().st_mode & 0o077 == 0
    with pytest.raises(UserError, match="something other than a saved model"):
        bench.save_model("majority", model, write_files("notes", {"a.txt": "mine"}))
    with pytest.raises(UserError, match="not a whole saved model"):
        bench.load_model("notes")
    manifest = Path("saved/model.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    with pytest.raises(UserError, match="Upgrade"):
        bench.load_model("saved")


@pytest.mark.parametrize(
    "name", ["crf", "bilstm", "token_minilm", "text_minilm", "clinicalbert_control", "vote"]
)
def test_with_nothing_to_train_on_there_is_no_answer(name, encoder):
    corpus = write_corpus("corpus.jsonl", ["No sense is spelled out here."])
    result = bench.run(name, "sample", track="distant", corpus=corpus, settings=settings_for(name, encoder))
    assert result.n_unanswered == result.n_mentions


def test_a_model_saved_in_format_1_still_answers():
    model = bench.load_model(ROOT / "tests/stored/model1")
    (answer,) = model.predict([marked("Saturation is 98% on {RA=?} today.").without_senses()])
    assert max(answer, key=answer.get) == "room air"
    assert [type(member).__name__ for member in model.members] == ["Majority", "BagOfWords", "Crf", "BiLstm"]
