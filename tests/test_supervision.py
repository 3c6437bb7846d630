from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from bench.data.words import Vocabulary
from bench.records import mentions_of
from bench.supervision import scan, store
from bench.supervision.contexts import Contexts
from bench.supervision.hierarchy import build_hierarchy
from bench.supervision.samplers import Layout, draw, sampling_weights
from tests.helpers import filler, write_corpus, write_jsonl, write_labelled


@pytest.fixture
def resources_for(resources_of):
    """Resources over the given corpus, with RA and PT as the inventory."""
    Path("senses.csv").write_text(
        "abbreviation,sense,spellings\nRA,right atrium,right atrial|right atrial chamber\nRA,room air,\n"
        "PT,prothrombin,\nPT,prothrombin time,\n"
    )
    notes = write_labelled("notes.jsonl", ["Stable on {RA=room air} with a long {PT=prothrombin time}."])

    def build(texts, **settings):
        corpus = write_jsonl(
            "corpus.jsonl", (text if isinstance(text, dict) else {"text": text} for text in texts)
        )
        return resources_of(notes, settings, corpus=corpus, inventory="senses.csv")

    return build


def sides(contexts):
    rows = zip(contexts.word_lists(), contexts.before, strict=True)
    return [(" ".join(words[:before]), " ".join(words[before:])) for words, before in rows]


def test_a_row_hides_every_spelling_of_its_sense(resources_for):
    resources = resources_for(["The right\natrium (RA) is big and right atrial pressure high on room air."])
    pool = resources.pool("RA", "control", validation=False)
    assert sorted(zip(pool.layout.sense, sides(pool.contexts(40)), strict=True)) == [
        (0, ("the", "is big and ra pressure high on room air")),
        (0, ("the ra is big and", "pressure high on room air")),
        (1, ("the right atrium ra is big and right atrial pressure high on", "")),
    ]


def test_a_spelling_cut_by_the_window_is_hidden_too(resources_for):
    pool = resources_for(["right atrium and right atrial chamber"]).pool("RA", "control", validation=False)
    assert sorted(sides(pool.contexts(2))) == [("", "and ra"), ("ra and", "")]


PIECES = [
    "right atrium",
    "right atrial",
    "right atrial chamber",
    "room air",
    "right",
    "(RA)",
    "big",
    "now. The",
]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.lists(st.sampled_from(PIECES), min_size=1, max_size=25).map(" ".join), min_size=1, max_size=4
    ),
    st.sampled_from([1, 3, 8, "note"]),
)
def test_rows_as_tokens_and_as_documents_agree(resources_for, texts, window):
    pool = resources_for(texts).pool("RA", "control", validation=False)
    documents = pool.documents(np.arange(len(pool.layout.sense)), "note")
    assert [document.text[m.start : m.end] for document, m in mentions_of(documents)] == ["RA"] * len(
        documents
    )
    from_text = sides(Contexts.around(mentions_of(documents), window, Vocabulary()))
    for (left, right), (text_left, text_right) in zip(sides(pool.contexts(window)), from_text, strict=True):
        # Where spellings crowd a wide window, hiding them may leave it short.
        assert text_left.endswith(left) and text_right.startswith(right)
        assert (left, right) == (text_left, text_right) or window in (3, 8)


def test_a_spelling_inside_another_senses_is_not_a_row(resources_for):
    resources = resources_for(["The prothrombin time was long.", "A prothrombin gene variant."])
    sample = [(d.text, d.mentions[0].sense) for d in resources.sample("control")]
    assert sample == [("A PT gene variant.", "prothrombin"), ("The PT was long.", "prothrombin time")]
    assert resources.counts("PT") == [1, 1]


def test_rows_are_distinct_and_capped_however_the_corpus_is_ordered_or_chunked(resources_for, monkeypatch):
    texts = [f"{filler(n, 3)} room air {filler(n, 12)} copy {copy}" for n in range(30) for copy in range(2)]

    def openings(texts, **settings):
        return sorted(
            document.text.split()[0] for document in resources_for(texts, **settings).sample("control")
        )

    assert len(openings(texts)) == 30
    capped = openings(texts, rows_per_term=10)
    monkeypatch.setattr(store, "_CHUNK_TOKENS", 40)
    monkeypatch.setattr(scan, "_OCCURRENCES_AT_ONCE", 7)
    assert len(set(capped)) == 10
    assert openings(["", *texts[::-1], ""], rows_per_term=10) == capped


def test_validation_never_divides_a_patient_or_near_copies(resources_for):
    notes = [{"text": f"p{n % 25} {filler(n)} room air", "patient": n % 25} for n in range(100)]
    notes += [{"text": f"c{n % 25} {filler(f'c{n % 25}', 200)} {filler(n, 12)} room air"} for n in range(100)]
    pool = resources_for(notes).pool("RA", "control", validation=True)
    owners = np.array(
        [document.text.split()[0] for document in pool.documents(np.arange(len(pool.layout.sense)), "note")]
    )
    validation, training = set(owners[pool.layout.validation]), set(owners[~pool.layout.validation])
    assert not validation & training
    assert 3 <= len(validation) <= 18
    assert 22 <= len(training) <= 38


@pytest.mark.parametrize("seed", range(6))
def test_a_sense_with_one_row_trains_on_it(resources_of, seed):
    notes = write_labelled("notes.jsonl", ["Stable on {RA=room air}.", "A big {RA=right atrium}."])
    corpus = write_corpus("corpus.jsonl", ["She breathes room air.", "Clot in the right atrium."])
    layout = resources_of(notes, corpus=corpus, seed=seed).pool("RA", "control", validation=True).layout
    assert (layout.sense.tolist(), layout.validation.any()) == ([0, 1], False)


def test_sampling_weights_are_equation_1():
    distances = np.array([0.001, 1.5, 2.0, 900.0])
    assert sampling_weights(distances, 0.5) == pytest.approx(softmax(-distances / 0.5))
    assert sampling_weights(distances + 5000, 0.5) == pytest.approx(softmax(-distances / 0.5))


def test_each_sampler_draws_what_the_paper_says():
    # Sense 0 has rows, validation rows and a relative; sense 1 has two rows; sense 2 only a relative.
    source = np.repeat([0, 1, 2, 3], [1000, 50, 2, 5])
    sense, own = np.array([0, 0, 1, 2])[source], np.array([True, False, True, False])[source]
    layout = Layout(3, source, sense, own, np.arange(len(source)) < 200, np.array([0.001, 1.0, 0.001, 2.0]))
    control, swr, relatives = (
        draw(layout, name, 2.0, 600, seed=1) for name in ("control", "swr", "relatives")
    )
    assert (Counter(source[control]), len(set(control))) == ({0: 600, 2: 2}, 602)
    assert Counter(source[swr]) == {0: 600, 2: 600}
    assert Counter(sense[relatives]) == {0: 600, 1: 600, 2: 600}
    assert (source[relatives] == 1).sum() / 600 == pytest.approx(1 / (1 + np.exp(0.999 / 2)), abs=0.05)
    assert not layout.validation[np.concatenate([control, swr, relatives])].any()


def test_every_sense_gets_relatives_and_no_term_has_two_labels(resources_of):
    resources = resources_of()
    for abbreviation, senses in resources.inventory.items():
        terms = [term for relatives in resources.relatives[abbreviation] for term, _ in relatives]
        assert len(set(terms)) == len(terms) == 10 * len(senses)
        assert set(terms) <= set(resources.knowledge.term_scan.counts)
        assert not set(terms) & {spelling for sense in senses for spelling in sense.spellings}
        layout = resources.pool(abbreviation, "relatives", validation=True).layout
        assert layout.own[layout.validation].all()


def test_a_sense_that_is_never_spelled_out_is_sampled_only_by_relatives(resources_of):
    resources = resources_of(settings={"rows_per_sense": 20})
    drawn = {
        name: Counter(d.mentions[0].sense for d in resources.sample(name)) for name in ("swr", "relatives")
    }
    assert (drawn["swr"]["in vitro fertilization"], drawn["swr"]["room air"]) == (0, 20)
    assert list(drawn["relatives"].values()) == [20] * 23


def test_supervised_rows_are_the_labelled_ones(resources_of):
    resources = resources_of(track="supervised", settings={"rows_per_sense": 20})
    assert all(document.id.startswith("n") for document in resources.sample("swr"))
    assert len(resources.sample("swr")) == 20 * 23
    assert resources.knowledge.used == {}, "the corpus is not even opened"
    assert any(not document.id.startswith("n") for document in resources.sample("relatives"))


def test_the_hierarchy_links_senses_to_neighbours_by_their_lowest_common_ancestors(resources_of):
    knowledge = resources_of().knowledge
    ontology, space = knowledge.ontology, knowledge.term_space
    senses = {sense.name: sense for sense in knowledge.senses}
    known, unknown = senses["mitral stenosis"], senses["room air"]

    alone = build_hierarchy([senses["morphine sulfate"]], ontology, space, radius=0, max_neighbours=5)
    assert alone.concepts == [senses["morphine sulfate"].concept_id]

    hierarchy = build_hierarchy([known, unknown], ontology, space, radius=99, max_neighbours=30)
    for term, _ in space.nearest(known, 30):
        neighbour = ontology.concepts_of([term])[term]
        assert {neighbour, *ontology.lowest_common_ancestors(known.concept_id, neighbour)} <= set(
            hierarchy.concepts
        )

    def above(sense):
        return {hierarchy.concepts[index] for index in hierarchy.ancestors[hierarchy.concept_of_sense[sense]]}

    assert above(known) == ontology.ancestors(known.concept_id) & set(hierarchy.concepts)
    assert ontology.concepts_of(space.terms)[space.nearest(unknown, 1)[0].term] in above(unknown)
