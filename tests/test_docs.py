import re
import subprocess
import sys
from pathlib import Path

from bench.harness.results import Prediction, Result, TaggedDocument
from bench.registry import adapter_of, data_cards, model_cards
from bench.report.boards.entries import saved_runs
from tests.helpers import ROOT


def undocumented(page, names):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return [name for name in names if f"`{name}`" not in text]


def test_every_model_setting_and_stored_field_is_documented():
    settings = {
        name for card in model_cards().values() for name in adapter_of(card).settings_class.model_fields
    }
    assert undocumented("data.md", [name for name in data_cards() if not name.startswith("sample_")]) == []
    assert undocumented("usage.md", [*model_cards(), *settings]) == []
    assert (
        undocumented(
            "results.md", [*Result.model_fields, *Prediction.model_fields, *TaggedDocument.model_fields]
        )
        == []
    )


def test_the_python_example_runs():
    (example,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/usage.md").read_text(encoding="utf-8"), re.DOTALL
    )
    Path("example.py").write_text(example)
    accuracy = subprocess.check_output([sys.executable, "example.py"], text=True).split()[0]
    assert float(accuracy) > 0.5


def test_the_stored_runs_open_and_give_the_figures_in_the_docs():
    text = (ROOT / "docs/methods.md").read_text(encoding="utf-8")
    runs = saved_runs(ROOT / "benchmarks/results")
    assert len(runs) == 22
    for run in runs:
        rows = [line for line in text.splitlines() if line.startswith(f"| `{run.result.model}`")]
        assert any(f"{100 * run.outcomes.score()['weighted_f1']:.1f}" in row for row in rows)
