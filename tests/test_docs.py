import re
import shlex
import subprocess
import sys
from pathlib import Path

from bench.expansion.records import FoundMention
from bench.harness.results import Prediction, Result, TaggedDocument
from bench.registry import adapter_of, data_cards, model_cards
from bench.report.boards.entries import saved_runs
from benchmarks.boards import ENCODERS
from tests.helpers import ROOT


def undocumented(page, names):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return [name for name in names if f"`{name}`" not in text]


def test_every_model_setting_and_stored_field_is_documented():
    settings = {
        name for card in model_cards().values() for name in adapter_of(card).settings_class.model_fields
    }
    assert undocumented("data.md", [name for name in data_cards() if not name.startswith("sample_")]) == []
    assert undocumented("hybrid.md", undocumented("usage.md", [*model_cards(), *settings])) == []
    assert undocumented("expanding.md", FoundMention.__annotations__) == []
    assert (
        undocumented(
            "results.md", [*Result.model_fields, *Prediction.model_fields, *TaggedDocument.model_fields]
        )
        == []
    )


def output_of_example(page):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    Path("example.py").write_text(example)
    return subprocess.check_output([sys.executable, "example.py"], text=True)


def test_the_python_examples_run():
    assert float(output_of_example("docs/usage.md").split()[0]) > 0.5
    assert output_of_example("docs/expanding.md") == "Patient complains of nausea, vomiting and diarrhea.\n"


def test_the_readme_expands_a_note_offline_as_it_says(cli):
    lines = (ROOT / "README.md").read_text(encoding="utf-8").splitlines()
    first = next(number for number, line in enumerate(lines) if "bench train --corpus sample" in line)
    train, expand = (shlex.split(line, comments=True)[1:] for line in lines[first : first + 2])
    assert cli(*train)[0] == 0
    assert cli(*expand)[1] == lines[first + 2].removeprefix("# ") + "\n"


def test_the_stored_runs_open_and_give_the_figures_in_the_docs():
    text = (ROOT / "docs/methods.md").read_text(encoding="utf-8")
    runs = saved_runs(ROOT / "benchmarks/results")
    runs += [
        run
        for run in saved_runs(ROOT / "leaderboards/results")
        if run.result.track == "supervised" and run.result.model in ENCODERS[run.result.dataset]
        if run.result.changed_settings or run.result.dataset == "mtsamples"
    ]
    assert len(runs) == 20
    for run in runs:
        rows = [line for line in text.splitlines() if line.startswith(f"| `{run.result.model}`")]
        assert any(f"{100 * run.outcomes.score()['weighted_f1']:.1f}" in row for row in rows)
