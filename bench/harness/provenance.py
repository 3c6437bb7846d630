"""Which code made a result."""

import inspect
import platform
import re
from importlib import metadata
from pathlib import Path
from uuid import uuid4

from bench.digests import code_digest, digest, file_digest


def package_versions() -> dict[str, str]:
    required = (line for line in metadata.requires("abbrbench") or [] if "extra ==" not in line)
    names = ["abbrbench", *(re.split(r"[^\w.-]", line)[0] for line in required)]
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in names}


def adapter_digest(adapter: type) -> str:
    """Of this package and, for a user's model, of the files that define its classes.

    A class with no file, as in a notebook, could have changed in any way, so its runs are never reused.
    """
    sources = []
    for ancestor in adapter.__mro__:
        if ancestor.__module__.partition(".")[0] not in ("bench", "abc", "builtins"):
            try:
                sources.append(file_digest(Path(inspect.getfile(ancestor))))
            except (TypeError, OSError):
                sources.append(uuid4().hex)
    return digest(code_digest(), adapter.__qualname__, sources)
