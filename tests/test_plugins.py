import os
import re
import subprocess
import sys
from pathlib import Path

from tests.helpers import CORPUS, NOTES, ROOT, write_files

(EXAMPLE,) = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/plugins.md").read_text(encoding="utf-8"), re.DOTALL
)


def test_the_guides_example_is_short_conforms_and_learns(cli):
    Path("overlap.py").write_text(EXAMPLE)
    assert len(EXAMPLE.splitlines()) < 30
    assert cli("check", "overlap", "--plugin", "overlap.py")[0] == 0
    output = cli("run", "--model", "overlap", "--dataset", "sample", "--json")[1]
    assert float(re.search(r'"macro_accuracy":([\d.]+)', output)[1]) > 0.5


def test_cards_are_plugins_and_a_broken_one_spares_the_rest(cli):
    files = {
        "narrow.toml": 'extends = "svm"\n[settings]\nwindow = 3\n',
        "ward.toml": 'kind = "dataset"\nreader = "bench.data.labelled.users:read"\n',
        "bad.py": "import no_such_module",
        "worse.toml": "adapter = ",
        "lost.toml": 'adapter = "no_such_module:Model"',
    }
    plugins = [f"--plugin={write_files('.', files) / name}" for name in files]
    code, output, errors = cli(
        "run", "--model=narrow", "--dataset=ward", "--data", NOTES, "--corpus", CORPUS, "--json", *plugins
    )
    assert (code, '"window":3' in output) == (0, True)
    assert re.search(r'"bad.py" is broken.*no_such_module.*\n.*"worse.toml" is broken', errors)
    assert "cannot be imported" in cli("run", "--model=lost", "--dataset=sample")[2]
    assert "Did you mean narrow" in cli("check", "narow")[2]


def test_an_installed_packages_model_reaches_a_board():
    project = """
        [build-system]
        requires = ["hatchling"]
        build-backend = "hatchling.build"
        [project]
        name = "overlap"
        version = "1"
        [project.entry-points."abbrbench.plugins"]
        broken = "overlap_missing"
        overlap = "overlap"
    """
    package = write_files("package", {"pyproject.toml": project, "overlap/__init__.py": EXAMPLE}).resolve()
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target=site", package], check=True, capture_output=True)

    def bench(*arguments):
        environment = os.environ | {"PYTHONPATH": str(Path("site").resolve())}
        command = [sys.executable, "-m", "bench", *arguments]
        return subprocess.run(command, env=environment, check=True, capture_output=True, text=True)

    swept = bench("sweep", "--model=overlap", "--dataset", NOTES, "--track=supervised")
    assert 'The plug-in "broken" is broken' in swept.stderr
    bench("leaderboard", "--no-figures")
    assert "| ● | overlap |" in Path("leaderboards/notes.jsonl.md").read_text(encoding="utf-8")
