"""The sample job runs outside the checkout, from a wheel and from a git URL."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import QUICK, ROOT


def call(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_runs_the_sample(route, tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "results"))
    if route == "wheel":
        call(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", source)
        (package,) = Path("dist").glob("*.whl")
    else:
        git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "test", "--no-gpg-sign"]):
            call(*git, *step)
        package = f"git+{source.as_uri()}"
    call(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--target=site",
        package,
    )
    shutil.rmtree(source)

    installed = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    cards = call(sys.executable, "-c", "import bench.cards; print(bench.cards.CARDS)", env=installed)
    assert Path(cards.strip()) == tmp_path / "site/bench/_cards"
    settings = [f"--set={name}={value}" for name, value in QUICK.items()]
    output = call(
        "site/bin/bench",
        "run",
        "--model=cnn_relatives_hp",
        "--dataset=sample",
        "--json",
        *settings,
        env=installed,
    )
    assert json.loads(output)["n_mentions"] == 161
