import contextlib
import os
import subprocess
import sys
import time

import psutil


def run_python(*arguments, **environment):
    """Run Python to its end. Returns the peak resident megabytes of it and its workers together."""
    command, peak = [sys.executable, *map(str, arguments)], 0
    with psutil.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(
                    peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
                )
            time.sleep(0.1)
    assert process.returncode == 0
    return round(peak / 1e6)
