"""The spaCy component: `nlp.add_pipe("abbrbench", config={"model": "FOLDER"})`."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from bench.expansion.expander import THRESHOLD, load

SPANS = "abbreviations"


class AbbreviationExpander:
    """Its results are plain data in `doc.user_data`, so a `Doc` can be serialised."""

    def __init__(self, model: str, threshold: float) -> None:
        self.expander = load(model, threshold=threshold)
        _add_extensions()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        _add_extensions()  # A worker process starts without them.
        docs, ahead = tee(docs)
        for doc, expansion in zip(docs, self.expander.expand_all(doc.text for doc in ahead), strict=True):
            doc._.expanded, doc._.abbreviation_mentions = expansion["text"], expansion["mentions"]
            spans: list[Span | None] = [
                doc.char_span(m["start"], m["end"], m["sense"] or "", alignment_mode="expand")
                for m in expansion["mentions"]
            ]
            doc.spans[SPANS] = [span for span in spans if span is not None]
            yield doc


def _add_extensions() -> None:
    for name in ("expanded", "abbreviation_mentions"):
        if not Doc.has_extension(name):
            Doc.set_extension(name, default=None)


@Language.factory("abbrbench", default_config={"threshold": THRESHOLD})
def make_expander(nlp: Any, name: str, model: str, threshold: float) -> AbbreviationExpander:
    return AbbreviationExpander(model, threshold)
