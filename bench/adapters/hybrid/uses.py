"""The corpus's own uses of abbreviations, and the long forms that their documents give them."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from bench.adapters.hybrid.reading import Reader, Windows
from bench.data.detection import Detector
from bench.data.mining.definitions import defined_long_forms
from bench.progress import tracked
from bench.supervision.corpus import Corpus

_USES_IN_A_DOCUMENT, _USES_OF_AN_ABBREVIATION = 3, 900
_DOCUMENTS_FOR_OTHERS, _USES_OF_ANOTHER = 5000, 2


@dataclass
class Uses:
    """An item in each list for each document."""

    documents: list[int] = field(default_factory=list)
    long_forms: list[str | None] = field(default_factory=list)
    windows: list[Windows] = field(default_factory=list)
    total: int = 0


def find_uses(
    corpus: Corpus, limit: int, detector: Detector, wanted: set[str], reader: Reader
) -> tuple[dict[str, Uses], list[Windows]]:
    """The uses of the `wanted` abbreviations in up to `limit` documents, and a few of every other one."""
    uses, others, seen = {short: Uses() for short in wanted}, [], Counter[str]()
    chosen = corpus.sample(limit)
    for number, index in enumerate(tracked(chosen, "Finding uses of the abbreviations", len(chosen))):
        text = corpus.store.document(index).text
        spans: dict[str, list[tuple[int, int]]] = {}
        bracketed = set()
        for start, end, short, _ in detector.known(text):
            if short in wanted and uses[short].total < _USES_OF_AN_ABBREVIATION:
                if text[start - 1 : start] == "(" and text[end : end + 1] == ")":
                    bracketed.add(short)
                else:
                    spans.setdefault(short, []).append((start, end))
        if number < _DOCUMENTS_FOR_OTHERS:
            rare = []
            for start, end, *_ in detector.candidates(text):
                seen[text[start:end]] += 1
                rare += [(start, end)] * (
                    seen[text[start:end]] <= _USES_OF_ANOTHER and text[start - 1] != "("
                )
            others += [reader.windows([(text, rare)])] if rare else []
        if not spans:
            continue
        defined = defined_long_forms(text) if bracketed & spans.keys() else set()
        spread = sorted(
            (span, short)
            for short, its in spans.items()
            for span in its[:: -(-len(its) // _USES_IN_A_DOCUMENT)]
        )
        windows, shorts = (
            reader.windows([(text, [span for span, _ in spread])]),
            np.array([s for _, s in spread]),
        )
        for short in spans:
            long_forms = [long for defining, long in defined if defining == short]
            uses[short].documents.append(index)
            uses[short].long_forms.append(long_forms[0] if len(long_forms) == 1 else None)
            uses[short].windows.append(windows[shorts == short])
            uses[short].total += len(uses[short].windows[-1])
    return uses, others
