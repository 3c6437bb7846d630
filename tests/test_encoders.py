import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel

import bench
from bench.adapters.neural.encoders import Encoder
from bench.adapters.neural.network import Batch, Network, Row
from bench.adapters.neural.settings import TextSettings
from bench.adapters.neural.text import TextClassifier
from bench.adapters.neural.training import Predictor
from bench.errors import UserError
from bench.machine import half_precision
from tests.checkpoints import POSITIONS, write_checkpoint
from tests.helpers import answers, filler, marked, write_labelled

FAST = {"epochs": 1, "rows_per_sense": 5}


@pytest.mark.parametrize("quirk", [{"model_type": False}, {"weights": "pytorch_model.bin"}])
def test_an_old_layout_loads_the_same_weights(quirk, encoder):
    assert Encoder(write_checkpoint("old", **quirk)).digest == Encoder(encoder).digest


def test_bin_weights_run_no_code():
    class Payload:
        def __reduce__(self):
            return Path.touch, (Path("ran").resolve(),)

    torch.save({"a": Payload()}, write_checkpoint("bad", weights="pytorch_model.bin") / "pytorch_model.bin")
    with pytest.raises(UserError, match="cannot be loaded"):
        Encoder("bad")
    assert not Path("ran").exists()


def test_weights_that_do_not_fit_are_refused():
    torch.save(
        {"a": torch.ones(1)}, write_checkpoint("other", weights="pytorch_model.bin") / "pytorch_model.bin"
    )
    with pytest.raises(UserError, match="cannot be loaded"):
        Encoder("other")


@pytest.mark.parametrize("claimed", [None, {"do_lower_case": True}, {"do_lower_case": False}])
@pytest.mark.parametrize("cased", [False, True])
def test_the_vocabulary_decides_the_casing(cased, claimed):
    encoder = Encoder(write_checkpoint("tiny", cased=cased, tokenizer=claimed))
    encoder.save(Path("saved"))
    for loaded in (encoder, Encoder("saved", with_weights=False)):
        upper, lower = loaded.pieces(["RA", "ra"])
        assert (upper != lower) == cased
        assert loaded.tokenizer.unk_token_id not in upper


@pytest.mark.parametrize("model", ["token_scibert", "text_scibert"])
def test_no_stated_length_and_long_notes_lose_no_mention(model, encoder):
    assert Encoder(encoder).max_pieces == POSITIONS
    texts = [f"{{RA=room air}} {filler(n, 300)} {{RA=right atrium}}" for n in range(3)]
    result = bench.run(model, write_labelled("notes.jsonl", texts), settings=FAST | {"encoder": encoder})
    assert (result.n_mentions, result.n_unanswered) == (6, 0)


@pytest.mark.parametrize("model", ["token_biobert", "clinicalbert_relatives", "vote"])
def test_a_missing_encoder_is_the_first_error(cli, empty_cache, model):
    members = ["--set", "members=svm,text_msbert"] * (model == "vote")
    code, _, errors = cli("run", "--model", model, "--dataset", "casi", *members)
    assert code == 2
    assert errors.startswith("Error: The encoder")
    assert "--set encoder=FOLDER" in errors


def test_a_result_names_its_encoder_and_is_not_reused_for_other_weights(monkeypatch, encoder, cli):
    settings = FAST | {"encoder": str(write_checkpoint("mine").resolve())}
    first = bench.run("text_biobert", "sample", settings=settings)
    assert (first.settings["encoder"], "encoder" in first.changed_settings) == ("mine", True)
    assert (
        "encoder=mine"
        in cli(
            "run",
            "--model=text_biobert",
            "--dataset=sample",
            *(f"--set={k}={v}" for k, v in settings.items()),
        )[1]
    )
    write_checkpoint("mine", seed=1)
    assert answers(bench.run("text_biobert", "sample", settings=settings)) != answers(first)
    shutil.copytree(encoder, "mirror/dmis-lab/biobert-v1.1")
    monkeypatch.setenv("BENCH_MIRROR", "mirror")
    assert answers(bench.run("text_biobert", "sample", settings=FAST)) == answers(first)


def test_two_mentions_in_one_window_are_different_inputs(encoder):
    model = TextClassifier(TextSettings(encoder=encoder, window=20))
    first, second = model.rows([marked("{RA=a} or {RA=b}")])
    assert first != second
    (row,) = model.rows([marked("x y z " * 9 + "{RA=a}" + " x" * 30)])
    assert model.encoder.tokenizer.decode(row.ids).split()[19:25] == ["y", "z", "[SEP]", "ra", "[SEP]", "x"]


@pytest.mark.parametrize(("native", "expected"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bfloat16_is_never_emulated(monkeypatch, native, expected):
    monkeypatch.setattr("bench.machine.has_native_bfloat16", lambda: native)
    monkeypatch.setattr("torch.cuda.get_device_capability", lambda _: (8 if native else 7, 0))
    assert half_precision(torch.device("cpu")) == expected
    assert half_precision(torch.device("cuda")) == (torch.bfloat16 if native else torch.float16)


def test_frozen_features_are_cached(monkeypatch, encoder):
    settings = {"encoder": encoder, "rows_per_sense": 5, "head_epochs": 3}
    bench.run("clinicalbert_control", "sample", settings=settings)
    calls, encode = [], Predictor.__call__
    monkeypatch.setattr(
        Predictor, "__call__", lambda self, rows: calls.append(len(rows)) or encode(self, rows)
    )
    bench.run("clinicalbert_control", "sample", settings=settings | {"hidden_size": 9})
    assert calls == [161], "only the test mentions are encoded"


@pytest.mark.parametrize("kind", ["bert", "distilbert", "electra", "roberta", "albert"])
def test_the_shortcuts_change_no_output_or_gradient(kind):
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": 50}
    body = AutoModel.from_config(AutoConfig.for_model(kind, intermediate_size=32, **sizes)).eval()
    network, rows = Network(body, torch.nn.Linear(16, 3), 0), [Row([5, 6, 7, 8], [0, 2, 2]), Row([9, 5], [1])]
    plain = torch.cat([network.head(body(torch.tensor([row.ids]))[0][0, row.positions]) for row in rows])
    quick = network(Batch.of(rows, 0, torch.device("cpu")))
    weights = body.get_input_embeddings().weight
    assert torch.allclose(quick, plain, atol=1e-5)
    assert torch.allclose(*(torch.autograd.grad(out.sum(), weights)[0] for out in (quick, plain)), atol=1e-3)
    assert np.allclose(np.vstack(Predictor(network, TextSettings())(rows)), plain.detach(), atol=0.05)
