"""The runs on the published boards: python -m benchmarks.boards, on a machine that does nothing else.

The encoders' caps let each run end in minutes on two cores, and the boards show them.
"""

import bench
from bench.sweeps.grids import PRESETS

RESULTS = "leaderboards/results"
SHORT = {"max_pieces": 48}
FROZEN = {"encoder": "sentence-transformers/all-MiniLM-L6-v2", "rows_per_sense": 200}


def small_models(rows_per_sense):
    cap = {"rows_per_sense": rows_per_sense}
    return {"svm": cap, "text_minilm": cap, "token_minilm": cap | SHORT, "crf": cap, "bilstm": cap}


ENCODERS = {
    "mtsamples": {
        **small_models(600),
        "text_distilbert": {},
        "token_distilbert": SHORT,
        "vote": {"members": "token_minilm,text_minilm", "member_settings": SHORT},
    },
    "casereports": small_models(10),
}


def cells():
    for dataset, seeds in (("mtsamples", [0, 1, 2]), ("casereports", [0])):
        for model in PRESETS["open_distant"][0].models:
            is_frozen = model.startswith("clinicalbert")
            for seed in [0] if is_frozen else seeds:
                yield model, dataset, "distant", seed, FROZEN if is_frozen else {}
        for model in ("majority", "svm", "finley", "cnn_control_global", "cnn_relatives_hp", "hybrid"):
            yield model, dataset, "supervised", 0, {}
        for model, settings in ENCODERS[dataset].items():
            yield model, dataset, "supervised", 0, settings


if __name__ == "__main__":
    for model, dataset, track, seed, settings in cells():
        bench.run(model, dataset, track=track, seed=seed, settings=settings, results=RESULTS)
    bench.leaderboard(RESULTS)
