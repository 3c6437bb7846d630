"""Which models meet which datasets: as given, or for a paper's table or an open board."""

from typing import NamedTuple

from bench.errors import UserError, suggest
from bench.records import Track


class Grid(NamedTuple):
    models: list[str]
    datasets: list[str]
    track: Track | None
    preset: str | None = None
    """Of the models' settings."""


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
    "open_distant": [Grid([*_BASELINES, *_CNNS, *_CLINICALBERT, "hybrid"], _OPEN, "distant")],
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
                "hybrid",
            ],
            _OPEN,
            "supervised",
        )
    ],
}


def grids_of(models: list[str], datasets: list[str], preset: str | None, track: Track | None) -> list[Grid]:
    """Models or datasets that are given with a preset narrow it."""
    if preset is None:
        grids = [Grid(list(dict.fromkeys(models)), list(dict.fromkeys(datasets)), track)]
    elif preset in PRESETS:
        grids = [
            grid._replace(
                models=[model for model in grid.models if model in models or not models],
                datasets=[dataset for dataset in grid.datasets if dataset in datasets or not datasets],
                track=track or grid.track,
            )
            for grid in PRESETS[preset]
        ]
    else:
        raise UserError(f'There is no sweep named "{preset}". {suggest(preset, PRESETS)}')
    if not (grids := [grid for grid in grids if grid.models and grid.datasets]):
        raise UserError(
            f"The sweep is empty. Give --model and --dataset, or a --preset: {', '.join(PRESETS)}."
        )
    return grids
