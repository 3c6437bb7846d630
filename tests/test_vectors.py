import math
from pathlib import Path

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import save_facebook_model

from bench.errors import UserError
from tests.helpers import CORPUS, read_jsonl, write_corpus


def test_ontology_phrases_are_joined_and_embedded_as_one_token(resources_of):
    vectors = resources_of().vectors
    assert "rheumatoid_arthritis" in vectors.words
    assert np.array_equal(
        vectors.embed_phrases(["rheumatoid arthritis"]), vectors.embed(["rheumatoid_arthritis"])
    )
    assert np.allclose(
        vectors.embed_phrases(["unseen words"])[0], vectors.embed(["unseen", "words"]).mean(axis=0)
    )
    assert np.array_equal(vectors.embed(["120"]), vectors.embed(["7"]))


@pytest.mark.parametrize("trainer", ["gensim", "fasttext"])
def test_a_name_in_one_note_reaches_no_vocabulary(resources_of, trainer):
    pytest.importorskip(trainer)
    texts = [note["text"] for note in read_jsonl(CORPUS)] + ["Quillfeather was seen. " * 20]
    resources = resources_of(corpus=write_corpus("corpus.jsonl", texts), settings={"vector_trainer": trainer})
    assert "quillfeather" not in resources.vectors.words
    assert resources.vectors.embed(["quillfeather"]).any()
    assert resources.idf.weights(["quillfeather"]) == resources.idf.weights(["neverwritten"])


def test_idf(resources_of):
    corpus = write_corpus("corpus.jsonl", ["the cat 1", "the cat cat 22", "the cat 3", "the dog 4", "the"])
    expected = [math.log(6 / 5), math.log(6 / 3), math.log(6 / 4), math.log(6 / 3)]
    assert resources_of(corpus=corpus).idf.weights(["the", "cat", "57", "dog"]) == pytest.approx(expected)


@pytest.mark.parametrize("header", ["3 2\n", ""])
def test_a_users_text_vectors(resources_of, header):
    Path("words.vec").write_text(f"{header}Heart 1 2\nheart 9 9\nt2 3 4\n")
    vectors = resources_of(settings={"vectors": "words.vec"}).vectors
    assert vectors.embed(["heart", "t2", "unknown"]).tolist() == [[1, 2], [3, 4], [0, 0]]


def test_a_users_fasttext_model_composes_unknown_words_as_gensim_does(resources_of):
    model = FastText([["heart", "valve", "café"]] * 20, vector_size=8, bucket=500, workers=1)
    save_facebook_model(model, "model.bin")
    words = ["heart", "valves", "caféine"]
    assert np.allclose(
        resources_of(settings={"vectors": "model.bin"}).vectors.embed(words), model.wv[words], atol=1e-6
    )


@pytest.mark.parametrize(
    "content", [b"", b"these are not vectors\n", b"5 3\nheart 1 2 3\n", b"\x80\x04\x95 pickle"]
)
def test_other_files_are_not_taken_for_vectors(resources_of, content):
    Path("words.vec").write_bytes(content)
    with pytest.raises(UserError, match="cannot be read as word vectors"):
        _ = resources_of(settings={"vectors": "words.vec"}).vectors
