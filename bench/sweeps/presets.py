"""The sweeps behind each paper's tables and the open boards."""

from typing import NamedTuple

from bench.records import Track


class Grid(NamedTuple):
    models: list[str]
    datasets: list[str]
    track: Track | None
    preset: str | None = None
    """Of the models' settings, for those that have it."""


_BASELINES = ["majority", "svm", "finley"]
_CNNS = [
    f"cnn_{sampler}{context}" for context in ("", "_global") for sampler in ("control", "swr", "relatives")
]
_CNNS += ["cnn_relatives_hp"]
_CLINICALBERT = ["clinicalbert_control", "clinicalbert_relatives"]
_ENCODERS = ["distilbert", "biobert", "bluebert", "msbert", "scibert"]
_TOKEN, _TEXT = ([f"{kind}_{encoder}" for encoder in _ENCODERS] for kind in ("token", "text"))
_OPEN = ["mtsamples", "casereports"]


def _cevik(models: list[str], suffix: str) -> list[Grid]:
    return [
        Grid(models, [f"umn{suffix}"], "supervised", "paper"),
        Grid(models, [f"medal{suffix}"], "supervised", "paper_medal"),
    ]


PRESETS = {
    "skreta": [
        Grid([*_CNNS, "finley"], ["casi", "i2b2", "i2b2_rs", "mimic_rs"], "distant"),
        Grid(_CLINICALBERT, ["casi", "i2b2"], "distant"),
    ],
    "cevik_table6": _cevik(["bilstm", *_TOKEN], ""),
    "cevik_table7": _cevik(_TEXT, ""),
    "cevik_table8": _cevik(["crf", *_TOKEN], "40"),
    "cevik_table9": _cevik(_TEXT, ""),
    "open_distant": [Grid([*_BASELINES, *_CNNS, *_CLINICALBERT], _OPEN, "distant")],
    "open_supervised": [
        Grid(
            [
                *_BASELINES,
                "cnn_control_global",
                "cnn_relatives_hp",
                "crf",
                "bilstm",
                "token_minilm",
                "text_minilm",
            ],
            _OPEN,
            "supervised",
        )
    ],
}
