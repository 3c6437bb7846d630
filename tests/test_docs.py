import re
import subprocess
import sys
from pathlib import Path

from bench.adapters.bag_of_words import BagOfWordsSettings
from bench.adapters.cnn.settings import CnnSettings
from bench.harness.results import Prediction, Result
from bench.registry import model_cards
from tests.helpers import ROOT


def undocumented(page, names):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return [name for name in names if f"`{name}`" not in text]


def test_every_model_setting_and_stored_field_is_documented():
    settings = [*CnnSettings.model_fields, *BagOfWordsSettings.model_fields]
    assert undocumented("usage.md", [*model_cards(), *settings]) == []
    assert undocumented("results.md", [*Result.model_fields, *Prediction.model_fields]) == []


def test_the_python_example_runs():
    (example,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/usage.md").read_text(encoding="utf-8"), re.DOTALL
    )
    Path("example.py").write_text(example)
    accuracy = subprocess.check_output([sys.executable, "example.py"], text=True).split()[0]
    assert float(accuracy) > 0.5
