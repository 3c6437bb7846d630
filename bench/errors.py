"""The one error that users are meant to see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

from pydantic import ValidationError


class UserError(Exception):
    """A mistake in what the user gave. The command prints it and exits 2, with no traceback."""


def file_error(path: Path, place: int | str, problem: str) -> UserError:
    """`place` is a line's number, or words such as "row 3"."""
    return UserError(f"{path}, {'line ' * isinstance(place, int)}{place}: {problem}")


@contextmanager
def blaming(path: Path, place: int | str) -> Iterator[None]:
    """Report a `ValueError` as the fault of this place in a file."""
    try:
        yield
    except ValueError as error:
        problem = f"{explain(error)}." if isinstance(error, ValidationError) else str(error)
        raise file_error(path, place, problem) from None


def suggest(name: str, known: Iterable[str]) -> str:
    """The known names that `name` resembles, or else all of them."""
    choices = sorted(known)
    close = get_close_matches(name.lower(), choices)
    return f"Did you mean {' or '.join(close)}?" if close else f"Choose from {', '.join(choices)}."


def explain(error: ValidationError) -> str:
    """Field names and causes, without the values, which may be note text."""
    return "; ".join(
        f"{'.'.join(map(str, issue['loc']))}: {issue['msg']}".removeprefix(": ") for issue in error.errors()
    )
