"""The runs in docs/methods.md that are on no board, with caps that let each end in minutes on two cores.

python -m benchmarks.findings FOLDER [DATASET…], where FOLDER holds casi_cva.txt and medal_style.csv.gz.
"""

import sys
from pathlib import Path

import bench
from bench.data.labelled import medal
from benchmarks.boards import small_models

RUNS = {"casi": {"text_distilbert": {}, "token_distilbert": {}}, "medal_style40": small_models(30)}


@bench.register_dataset("medal_style40", description="MeDAL's recipe and 40-label cut, on trial reports")
def medal_style40(path):
    return medal.read(path, abbreviations=12, labels=40)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    files = {"casi": folder / "casi_cva.txt", "medal_style40": folder / "medal_style.csv.gz"}
    for dataset in sys.argv[2:] or RUNS:
        for model, settings in RUNS[dataset].items():
            result = bench.run(
                model,
                dataset,
                data=files[dataset],
                track="supervised",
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
