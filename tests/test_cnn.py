from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import bench
from bench.adapters.cnn import search, training
from bench.adapters.cnn.features import Features, featurise
from bench.adapters.cnn.model import Cnn
from bench.adapters.cnn.network import Batch, sense_scores
from bench.adapters.cnn.pooling import gathered_max, max_over_time
from bench.adapters.cnn.pretraining import concept_embeddings
from bench.adapters.cnn.settings import CnnSettings
from bench.data.words import Vocabulary
from bench.machine import choose_device
from bench.records import mentions_of
from bench.supervision.contexts import Contexts
from bench.supervision.samplers import Layout
from benchmarks.plain import PlainNetwork, inputs, plain_search
from tests.helpers import QUICK, marked, write_labelled

CPU = torch.device("cpu")


def make_problem(validated_senses=(0, 1), seeds=(0,), **settings):
    """Two senses with a relative each, and noisy features that lean towards the label."""
    random = np.random.default_rng(0)
    source = np.repeat(np.arange(4), 60)
    sense, own = source // 2, source % 2 == 0
    local = (random.integers(0, 25, (240, 6)) + 15 * sense[:, None]).astype(np.int32)
    local[::5, :2] = -1
    global_context = random.normal(0.3 * sense[:, None], 1, (240, 12)).astype(np.float32)
    features = Features(random.normal(size=(40, 12)).astype(np.float32), local, global_context)
    validation = own & (np.arange(240) % 3 == 0) & np.isin(sense, validated_senses)
    layout = Layout(2, source, sense, own, validation, np.array([0.001, 1.0, 0.001, 1.5]))
    defaults = {
        "sampler": "relatives",
        "global_context": True,
        "rows_per_sense": 80,
        "trials": 4,
        "epochs": 25,
    }
    return search.Problem(features, layout, {}, list(seeds), CnnSettings(**defaults | settings))


@given(
    st.lists(st.lists(st.integers(-1, 6), min_size=4, max_size=4), min_size=1, max_size=9), st.integers(1, 40)
)
def test_the_compiled_pooling_agrees_with_pytorchs(local, n_filters):
    local, generator = torch.tensor(local, dtype=torch.int32), torch.Generator().manual_seed(0)
    filtered = torch.randn(7, n_filters, generator=generator, requires_grad=True)
    upstream = torch.randn(len(local), n_filters, generator=generator)
    compiled, gathered = max_over_time(filtered, local), gathered_max(filtered, local)
    assert torch.equal(compiled, gathered)
    torch.testing.assert_close(
        *(torch.autograd.grad(pooled, filtered, upstream) for pooled in (compiled, gathered))
    )


@pytest.mark.parametrize(("precision", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 2e-2)])
def test_the_network_is_the_papers(precision, tolerance):
    problem, rows = make_problem(), np.arange(0, 240, 3)
    weights = {name: value + 0.02 for name, value in problem.initial_weights(0).items()}
    found = sense_scores(weights, Batch.of(problem.features.take(rows), CPU, precision))
    torch.testing.assert_close(
        found, PlainNetwork(weights)(*inputs(problem, rows)[0]), atol=tolerance, rtol=0
    )


def test_the_exact_search_finds_what_the_plain_procedure_finds():
    problem = make_problem(exact=True, trials=12, epochs=15)
    loss, weights = plain_search(problem)
    fit = search.solve(problem, CPU).fit
    assert fit.validation_loss == pytest.approx(loss, rel=1e-3)
    torch.testing.assert_close(fit.weights, weights, atol=5e-3, rtol=0)


def test_only_the_exact_search_runs_every_epoch_of_every_trial(monkeypatch):
    losses, loss = [], training.Examples.loss
    monkeypatch.setattr(training.Examples, "loss", lambda *args: losses.append(1) or loss(*args))
    search.solve(make_problem(exact=True, trials=10, epochs=60), CPU)
    assert len(losses) == 2 * 10 * 60
    losses.clear()
    search.solve(make_problem(trials=10, epochs=60), CPU)
    assert len(losses) < 2 * 10 * 60


@pytest.mark.parametrize("validated_senses", [(0,), ()])
def test_senses_without_validation_rows_are_still_learnt(validated_senses):
    problem = make_problem(validated_senses)
    solution = search.solve(problem, CPU)
    said = sense_scores(solution.fit.weights, Batch.of(problem.features, CPU, torch.float32)).argmax(dim=1)
    assert (said.numpy() == problem.layout.sense).mean() > 0.9
    assert 0.5 <= solution.temperature <= 2


def test_several_seeds_keep_the_median_search():
    problem = make_problem(seeds=range(5), trials=2)
    losses = [search.solve(replace(problem, seeds=[seed]), CPU).fit.validation_loss for seed in range(5)]
    assert len(set(losses)) == 5
    assert search.solve(problem, CPU).fit.validation_loss == np.median(losses)


def test_features_leave_out_the_abbreviation_and_weight_by_idf(resources_of):
    resources = resources_of()
    documents = [marked("She was stable on {RA=x} today"), marked("{RA=x}")]
    contexts = Contexts.around(mentions_of(documents), 40, Vocabulary())
    words, local, global_context = featurise(contexts, 3, resources.vectors, resources.idf)
    around = ["she", "was", "stable", "on", "today"]
    embedded = resources.vectors.embed(around)
    assert np.array_equal(words[local[0, :4]], embedded[1:])
    assert (local[0, 4:].tolist(), local[1].tolist()) == ([-1] * 2, [-1] * 6)
    assert np.allclose(global_context[0], np.average(embedded, 0, resources.idf.weights(around)), atol=1e-6)
    assert not global_context[1].any()


def test_a_concepts_embedding_sums_its_ancestors():
    raw = torch.tensor([[1.0], [10.0], [100.0]])
    summed = concept_embeddings(raw, torch.tensor([0, 0, 1, 0, 1, 2]), torch.tensor([0, 1, 3, 6]))
    assert summed.flatten().tolist() == [1, 11, 111]


def test_pretrained_weights_transfer_and_already_tell_senses_apart(resources_of):
    resources = resources_of(settings={"vector_epochs": 40})
    model = Cnn(CnnSettings(pretrain=True, global_context=True))
    model.prepare(resources)
    correct = []
    for abbreviation in ("RA", "PT", "PE", "BM", "CVA", "PCP"):
        problem = model.problem(abbreviation, resources)
        scores = sense_scores(problem.initial_weights(0), Batch.of(problem.features, CPU, torch.float32))
        correct += (scores.argmax(dim=1).numpy() == problem.layout.sense).tolist()
    assert np.mean(correct) > 0.8


def test_a_dataset_with_nothing_to_pretrain_on_still_runs():
    notes = write_labelled("notes.jsonl", ["Has {ZZ=zzq}.", "Had {ZZ=qqz} once."])
    options = {"corpus": "sample_corpus", "ontology": "sample_ontology"}
    result = bench.run("cnn_relatives_hp", notes, settings=QUICK | {"pretrain_radius": 0}, **options)
    assert result.n_unanswered == 0


@pytest.mark.parametrize(
    ("gpus", "mps", "expected"), [(1, True, "cuda"), (0, True, "mps"), (0, False, "cpu")]
)
def test_device_choice(monkeypatch, gpus, mps, expected):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert choose_device("auto").type == expected
    with pytest.raises(bench.UserError, match="finds no cuda:1 device"):
        choose_device("cuda:1")


@pytest.mark.skipif(choose_device("auto") == CPU, reason="no accelerator")
def test_an_accelerator_fits_as_the_cpu_does():
    problem = make_problem(exact=True)
    on_device, on_cpu = (search.solve(problem, device).fit for device in (choose_device("auto"), CPU))
    assert on_device.validation_loss == pytest.approx(on_cpu.validation_loss, rel=0.02)
