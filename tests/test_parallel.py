import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from bench import parallel

SCRIPT = """
import os, pathlib, time
from bench import parallel

def job(index):
    if index > 1:
        pathlib.Path(f"{os.getpid()}.worker").touch()
        time.sleep(60)

parallel._SECONDS_WORTH_WORKERS = 0
list(parallel.run_all(job, ((index,) for index in range(9)), 9, workers=2))
"""


def eventually(condition):
    for _ in range(300):
        if condition():
            return True
        time.sleep(0.1)
    return False


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_workers_end_when_the_run_is_killed():
    with subprocess.Popen([sys.executable, "-c", SCRIPT]) as process:
        started = eventually(lambda: len(list(Path().glob("*.worker"))) == 2)
        process.kill()
    assert started
    assert eventually(lambda: all(is_gone(int(path.stem)) for path in Path().glob("*.worker")))


def test_an_error_in_a_worker_reaches_the_caller(monkeypatch):
    monkeypatch.setattr(parallel, "_SECONDS_WORTH_WORKERS", 0)
    with pytest.raises(ZeroDivisionError):
        list(parallel.run_all(divmod, iter([(1, 1), (1, 1), (1, 1), (1, 0)]), 4, workers=2))
