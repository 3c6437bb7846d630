import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import bench
from bench.errors import UserError
from bench.registry import data_cards, model_cards
from bench.sweeps.grids import PRESETS
from tests.helpers import NOTES, QUICK, ROOT, answers, write_files

FRAGILE = """
import os
import bench
from bench.adapters.majority import Majority

@bench.register_model("fragile", track="supervised")
class Fragile(Majority):
    def fit(self, labelled, resources):
        if os.path.exists("broken"):
            os._exit(1) if resources.seed else 1 / 0
        super().fit(labelled, resources)
"""


def test_a_sweep_goes_past_failures_reports_them_and_later_does_only_what_is_left(cli):
    write_files(".", {"fragile.py": FRAGILE, "broken": ""})
    command = [
        "sweep",
        "--plugin",
        "fragile.py",
        "--model",
        "fragile",
        "--dataset",
        NOTES,
        "--seed",
        "0",
        "--seed",
        "1",
    ]
    code, output, _ = cli(*command, "--dataset", "i2b2", "--jobs", "2")
    assert code == 1
    assert re.fullmatch(
        "failed.*ZeroDivisionError.*\nfailed.*process died.*\n(unavailable.*never downloaded.*\n){2}", output
    )
    bench.leaderboard(figures=False)
    assert "| fragile | supervised | 1 | failed |" in Path("leaderboards/notes.jsonl.md").read_text()

    Path("broken").unlink()
    options = {"track": "supervised", "jobs": 0}
    assert [o.status for o in bench.sweep(["fragile"], [NOTES], **options)] == ["done"]
    outcomes = bench.sweep(
        ["fragile", "svm"], [NOTES], seeds=[0, 1], settings={"regularisation": 2}, **options
    )
    assert [outcome.status for outcome in outcomes] == ["skipped", "done", "done", "done"]
    assert bench.load_result(outcomes[2].detail).changed_settings == ["regularisation"]
    assert [page.dataset for page in bench.leaderboard(figures=False) if page.failures] == ["i2b2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["svn"], "datasets": ["sample"]}, "Did you mean svm"),
        ({"models": ["svm"], "datasets": ["sampel"]}, "Did you mean sample"),
        ({"models": ["svm"], "datasets": ["sample"], "settings": {"epochs": 1}}, 'setting "epochs"'),
        ({"models": ["svm"], "datasets": ["sample"], "data": {"casi": "x"}}, "not in the sweep"),
        ({"preset": "skretta"}, "Did you mean skreta"),
        ({}, "sweep is empty"),
    ],
)
def test_a_mistake_is_found_before_any_cell_runs(options, message):
    with pytest.raises(UserError, match=message):
        bench.sweep(**options)


def test_presets_name_cards_and_apply_the_papers_settings():
    for grid in (grid for grids in PRESETS.values() for grid in grids):
        assert set(grid.models) <= set(model_cards()) and set(grid.datasets) <= set(data_cards())
        assert all(grid.preset in (None, *model_cards()[model].presets) for model in grid.models)
    Path("medal.csv").write_text("TEXT,LOCATION,LABEL\n" + "".join(f"w{n} RA,1,s{n % 2}\n" for n in range(9)))
    (outcome,) = bench.sweep(
        ["crf"], ["medal40"], preset="cevik_table8", data={"medal40": "medal.csv"}, jobs=0
    )
    assert bench.load_result(outcome.detail).settings["content_words"] == 115


def test_two_runs_at_once_share_an_empty_cache(empty_cache):
    command = [
        sys.executable,
        "-m",
        "bench",
        "run",
        "--model=svm",
        "--dataset=sample",
        "--set=sampler=relatives",
    ]
    runs = [subprocess.Popen([*command, f"--results={name}"]) for name in ("a", "b")]
    assert [run.wait() for run in runs] == [0, 0]
    first, second = (bench.load_result(next(Path(name).glob("*/*"))) for name in ("a", "b"))
    assert answers(first) == answers(second)


def test_a_cluster_that_loses_a_worker_gives_the_local_results(empty_cache):
    from distributed import Client, LocalCluster

    options = {"seeds": [0, 1], "track": "supervised", "settings": QUICK}
    arguments = ["cnn_relatives_global", "svm"], ["sample"]
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None, processes=True) as cluster,
        Client(cluster) as client,
    ):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1"]
        workers = [
            subprocess.Popen(command, cwd=ROOT, env=os.environ | {"OMP_NUM_THREADS": "1"}) for _ in range(2)
        ]

        def kill_one_mid_fit():
            while not list(empty_cache.glob("runs/*/fold*/*/*.safetensors")) and workers[1].poll() is None:
                time.sleep(0.02)
            workers[0].kill()

        try:
            client.wait_for_workers(2, timeout=60)
            threading.Thread(target=kill_one_mid_fit, daemon=True).start()
            spread = bench.sweep(*arguments, results="spread", scheduler=cluster.scheduler_address, **options)
            assert [worker.poll() is None for worker in workers] == [False, True]
        finally:
            for worker in workers:
                worker.kill()
    local = bench.sweep(*arguments, jobs=0, **options)

    def by_cell(outcomes):
        results = [bench.load_result(outcome.detail) for outcome in outcomes]
        return {
            (result.model, result.seed): (answers(result), result.folds, result.resumed) for result in results
        }

    assert by_cell(spread) == by_cell(local)


def test_blocks_leave_their_fold_nothing_to_fit(monkeypatch):
    from bench.harness.execution import Execution
    from bench.harness.request import Request

    def execution():
        return Execution(Request.of("cnn_control", "sample", overrides=QUICK), Path("results"))

    monkeypatch.setattr("bench.harness.execution._BLOCK_SIZE", 4)
    for block in range(len(execution().blocks())):
        execution().fit_block(0, block)
    monkeypatch.delattr("bench.adapters.cnn.model.solve")
    assert execution().result(spread=True).n_unanswered == 0
