"""The runs behind the comparison in docs/methods.md, with caps that let each end in minutes on two cores.

python -m benchmarks.findings FOLDER [DATASET…], where FOLDER holds casi_cva.txt and medal_style.csv.gz.
"""

import sys
from pathlib import Path

import bench
from bench.data.labelled import medal

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SHORT = {"max_pieces": 48}
FROZEN = {"encoder": MINILM, "rows_per_sense": 200}


def small_models(rows_per_sense):
    cap = {"rows_per_sense": rows_per_sense}
    return {"svm": cap, "text_minilm": cap, "token_minilm": cap | SHORT, "crf": cap, "bilstm": cap}


RUNS = {
    "casi": {"text_distilbert": {}, "token_distilbert": {}},
    "mtsamples": {
        **small_models(600),
        "text_distilbert": {},
        "token_distilbert": SHORT,
        "clinicalbert_control": FROZEN,
        "clinicalbert_relatives": FROZEN,
        "vote": {"members": "token_minilm,text_minilm", "member_settings": SHORT},
    },
    "medal_style40": small_models(30),
    "casereports": small_models(10),
}


@bench.register_dataset("medal_style40", description="MeDAL's recipe and 40-label cut, on trial reports")
def medal_style40(path):
    return medal.read(path, abbreviations=12, labels=40)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    files = {"casi": folder / "casi_cva.txt", "medal_style40": folder / "medal_style.csv.gz"}
    for dataset in sys.argv[2:] or RUNS:
        for model, settings in RUNS[dataset].items():
            track = "distant" if model.startswith("clinicalbert") else "supervised"
            result = bench.run(
                model,
                dataset,
                data=files.get(dataset),
                track=track,
                settings=settings,
                results="benchmarks/results",
            )
            print(
                dataset,
                model,
                f"{100 * result.metrics['micro_accuracy']:.1f}",
                f"{result.timings.fit:.0f} s",
                flush=True,
            )
